"""`triage_request`, with the real encoder. The language model is scripted."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.triage import split
from flows.calibrate_triage import calibrate_triage
from flows.triage_request import triage_request
from handrail import DecisionError, InputError
from handrail.testing import ScriptedModel
from schemas.triage import Example, ModelCalibration, TriageSettings
from steps.triage import encoder, index
from steps.triage.examples import add_learned, read_examples, read_learned
from steps.triage.library import Library

PROJECT = Path(__file__).parents[2]
SAMPLES = read_examples(PROJECT / "samples" / "requests.jsonl")
PUBLIC = PROJECT.parent / "shared" / "data"
CLEAR = "when are you going to pay my invoice"
TWO_THINGS = "Pay our overdue invoice to our new bank account."


@pytest.fixture
def few(tmp_path, monkeypatch):
    """Too few examples to settle anything by, as a spreadsheet saves them."""
    rows = [f"{one.intent};{one.text}" for one in SAMPLES[::6]]
    (file := tmp_path / "few.csv").write_text("\n".join(["Intent;Text", *rows]))
    monkeypatch.setenv("HANDRAIL_TRIAGE_EXAMPLES", str(file))
    monkeypatch.setenv("HANDRAIL_TRIAGE_CACHE", str(tmp_path / "cache"))
    return file


def test_a_clear_request_is_settled_with_no_model_and_no_person(start):
    output = start().run(triage_request, CLEAR).output
    assert (output.intent, output.settled_by) == ("payment_status", "examples")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (TWO_THINGS, "No intent is far enough ahead"),
        ("Who won the football last night?", "may be out of scope"),
        (f"{CLEAR}. " * 40 + "Also, our bank has changed.", "too long"),
    ],
    ids=["doubtful", "out of scope", "long"],
)
def test_any_other_goes_to_a_person(start, text, reason):
    (task,) = start().run(triage_request, text).tasks
    assert reason in task.reason


def test_a_correction_must_be_a_known_intent_and_becomes_an_example(start):
    engine, text = start(), "Has the cheque for the scaffolding gone in the post?"
    (task,) = engine.run(triage_request, text).tasks
    with pytest.raises(DecisionError, match="They have: payment_status"):
        engine.approve(task.id, by="clerk", value=task.value | {"intent": "payment"})
    run = engine.approve(task.id, by="clerk", value=task.value | {"intent": "payment_status"})
    assert run.output.settled_by == "person"

    for later in (text.upper(), "Did you post the cheque for our scaffolding?"):
        output = engine.run(triage_request, later).output
        assert (output.intent, output.settled_by) == ("payment_status", "examples")


def test_a_decision_on_a_request_with_no_words_settles_no_other_such_request(start):
    engine = start()
    (task,) = engine.run(triage_request, "€€€ ???").tasks
    engine.approve(task.id, by="clerk", value=task.value | {"intent": "payment_status"})

    assert engine.run(triage_request, "€€€ ???").output.intent == "payment_status"
    assert engine.run(triage_request, "👍").status == "waiting"


def test_what_a_person_called_out_of_scope_still_goes_to_a_person(start):
    engine = start()
    for _ in range(2):
        (task,) = engine.run(triage_request, "Who won the football last night?").tasks
        assert engine.approve(task.id, by="clerk").output.intent == "out_of_scope"


def oracle(wrong=False):
    truth = {one.text: one.intent for one in SAMPLES} | {CLEAR: "payment_status"}

    def reply(request):
        intent = truth[json.loads(request.messages[-1].text.rpartition("Request: ")[2])]
        options = request.schema["properties"]["intent"]["enum"]
        return {"intent": max(options, key=lambda one: (one == intent) != wrong)}

    return ScriptedModel(reply)


def test_a_suggestion_of_a_model_that_was_not_tried_does_not_stand(start, few, monkeypatch):
    monkeypatch.setenv("HANDRAIL_TRIAGE_SUGGEST", "true")
    model = oracle()
    (task,) = start(model).run(triage_request, CLEAR).tasks
    assert (task.value["intent"], len(model.requests)) == ("payment_status", 1)


@pytest.mark.parametrize("wrong", [False, True])
def test_a_models_choice_stands_only_once_it_has_kept_the_bound(start, few, monkeypatch, wrong):
    monkeypatch.setenv("HANDRAIL_TRIAGE_BOUND", "0.1")
    monkeypatch.setattr(index, "_NEAR_TIE", 10)  # So that every example is a doubtful one.
    engine = start(oracle(wrong))
    assert engine.run(triage_request, CLEAR).status == "waiting"

    assert (engine.run(calibrate_triage).output.threshold is None) == wrong
    run = engine.run(triage_request, CLEAR)
    assert run.status == "waiting" if wrong else run.output.settled_by == "model"

    another = oracle()
    another.name = "another"
    assert start(another).run(triage_request, CLEAR).status == "waiting"


def test_the_index_is_built_once_for_each_content_and_again_if_damaged(few, tmp_path, monkeypatch):
    sizes, embed = [], encoder.embed
    monkeypatch.setattr(encoder, "embed", lambda texts: sizes.append(len(texts)) or embed(texts))

    def load(cache):
        return Library(TriageSettings(examples=few, cache=cache), tmp_path, tmp_path).index

    load("first")
    (stored,) = (tmp_path / "first").glob("*.npz")
    (tmp_path / "second").mkdir()
    (tmp_path / "second" / stored.name).write_bytes(stored.read_bytes()[:5000])
    load("first")
    load("second")
    few.write_text(few.read_text() + "\ntax_documents;VAT papers, please")
    load("first")
    assert sizes == [40, 40, 41]


def test_an_intent_is_one_however_it_is_typed_and_a_wording_counts_once(few):
    few.write_text("text,intent\nPay us,late\npay us!,late\nWhen?,LATE\nPO?,order\nHi,Out of scope")
    assert [one.intent for one in read_examples(few)] == ["late", "late", "order", "out_of_scope"]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (None, "HANDRAIL_TRIAGE_EXAMPLES"),
        ("text,intent\nHello,greeting\nHi,greeting", "at least two intents"),
        ("text,intent\nHello,greeting\nHi,", "Line 3"),
    ],
)
def test_faulty_examples_are_named(start, few, content, fault):
    few.write_text(content) if content else few.unlink()
    assert fault in start().run(triage_request, CLEAR).error


def test_an_empty_request_is_refused(start):
    assert "is empty" in start().run(triage_request, " ").error


@pytest.mark.slow
def test_processes_that_start_together_share_one_index(few, tmp_path):
    command = [sys.executable, "-m", "handrail", "run", "triage_request", CLEAR, "--json"]
    runs = [subprocess.Popen(command, cwd=PROJECT, stdout=subprocess.PIPE) for _ in range(2)]

    assert [json.loads(run.communicate()[0])["status"] for run in runs] == ["waiting"] * 2
    assert len(list((tmp_path / "cache").glob("*.npz"))) == 1


@pytest.mark.slow
@pytest.mark.skipif(not PUBLIC.is_dir(), reason="The public data is not beside the project.")
def test_held_out_public_requests_keep_the_bound(tmp_path):
    split(PUBLIC / "banking77" / "cases.jsonl", PUBLIC / "clinc-oos" / "cases.jsonl", tmp_path)
    library = Library(TriageSettings(examples="examples.jsonl", cache="cache"), tmp_path, tmp_path)

    def settled(name):
        """How many cases there are, and for each that is settled, whether rightly."""
        cases = [json.loads(line) for line in (tmp_path / name).read_bytes().splitlines()]
        vectors = encoder.embed([case["input"]["text"] for case in cases])
        found = (library.index.shortlist("", vector) for vector in vectors)
        return len(cases), [
            one.candidates[0].intent == case["expected"]["intent"]
            for one, case in zip(found, cases, strict=True)
            if one.standing == "clear"
        ]

    requests, right = settled("requests.jsonl")
    strays, let_through = settled("strays.jsonl")
    assert len(right) / requests >= 0.8
    assert right.count(False) / len(right) <= 0.02
    assert len(let_through) / strays <= 0.03


def test_a_damaged_calibration_counts_as_none(few, tmp_path, caplog):
    library = Library(TriageSettings(examples=few, cache="cache"), tmp_path, tmp_path)
    kept = ModelCalibration(model="m", asked=200, right=200, threshold=0, settled=200, wrong=0)
    library.keep(kept)
    assert library.calibration_of("m") == kept

    (file,) = (tmp_path / "cache").glob("*.json")
    file.write_text("{")

    assert (library.calibration_of("m"), "is damaged" in caplog.text) == (None, True)


def test_learned_examples_carry_their_format_and_survive_an_empty_one(tmp_path):
    file, kept = tmp_path / "learned.jsonl", Example(text="Pay us", intent="late")
    add_learned(file, "a", Example(text="n/a", intent="out_of_scope"))
    add_learned(file, "b", kept)
    assert read_learned(file) == [kept]

    file.write_text(file.read_text().replace('"case_format": 1', '"case_format": 2'))
    with pytest.raises(InputError, match="newer Handrail"):
        read_learned(file)
