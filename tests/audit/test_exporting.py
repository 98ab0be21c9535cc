import base64
import json

import pytest

from handrail import InputError
from handrail.audit.checkpoints import Checkpoint
from handrail.audit.erasure import erase
from handrail.audit.exports import export, save, verify_export
from handrail.errors import JournalError
from tests.audit.claims import PERSONAL, Claim, greet, pay_first


@pytest.fixture
def file(tmp_path):
    return tmp_path / "run.json"


def test_an_export_tells_who_decided_what_and_what_was_done(engine, settle, tmp_path):
    told = export(engine.journal, settle().id)

    (decision,) = told["decisions"]
    assert (decision["by"], decision["authenticated"]) == ("reviewer", False)
    assert (decision["action"], decision["reason"]) == ("approve", f"{PERSONAL} tipped.")
    assert decision["edits"] == [{"field": "amount", "from": 40, "to": 35}]

    (effect,) = told["effects"]
    assert (effect["key"], effect["outcome"]) == (PERSONAL, "done")
    assert effect["result"] == f"Paid to {PERSONAL}"

    first, second = (event for event in told["events"] if event["type"] == "model_called")
    assert json.loads(first["answer"])["name"] == f"{PERSONAL}son"
    assert "is not on the receipt" in second["request"]["messages"][0]["text"]

    (document,) = told["proof"]["documents"].values()
    assert base64.b64decode(document) == (tmp_path / f"{PERSONAL}.txt").read_bytes()


def test_an_export_tells_of_an_effect_that_was_undone(engine):
    run = engine.run(pay_first, Claim(name="Undone", amount=1))
    engine.reject(run.tasks[0].id, by="reviewer", reason="Too soon.")

    done, undone = export(engine.journal, run.id)["effects"]

    assert (undone["undoes"], undone["outcome"]) == (done["path"], "done")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_export_verifies_however_it_was_saved(engine, settle, file, encoding):
    told = export(engine.journal, settle("Zoë").id)
    file.write_text(json.dumps(told, sort_keys=True, ensure_ascii=False), encoding)

    report = verify_export(file)

    assert report.findings == []
    assert (report.events, report.documents) == (len(told["events"]), 1)


@pytest.mark.parametrize(
    ("part", "change"),
    [
        ("story", lambda told: told["decisions"][0].update(by="other")),
        ("story", lambda told: told["events"].pop(3)),
        ("story", lambda told: told.update(approved_by="other")),
        ("event", lambda told: told["proof"]["chain"].pop(3)),
        ("value", lambda told: told["proof"]["values"].popitem()),
        ("document", lambda told: told["proof"]["documents"].clear()),
    ],
)
def test_a_changed_export_does_not_verify(engine, settle, file, part, change):
    told = export(engine.journal, settle().id)
    change(told)
    save(told, file)

    assert {finding.part for finding in verify_export(file).findings} == {part}


def test_a_checkpoint_shows_an_export_that_stops_early(engine, submit, file, tmp_path):
    run = submit()
    save(export(engine.journal, run.id), file)
    early = Checkpoint.take(engine.journal.database, tmp_path / "early")
    engine.approve(run.tasks[0].id, by="reviewer")
    late = Checkpoint.take(engine.journal.database, tmp_path / "late")

    assert verify_export(file, [early]).intact
    assert "cut short" in verify_export(file, [late]).findings[0].message


def test_a_checkpoint_from_before_the_run_vouches_for_nothing(engine, file, tmp_path):
    checkpoint = Checkpoint.take(engine.journal.database, tmp_path / "checkpoint")
    save(export(engine.journal, engine.run(greet, "hello").id), file)

    with pytest.raises(InputError, match="does not hold run"):
        verify_export(file, [checkpoint])


def test_an_erased_run_still_tells_who_decided(engine, settle, file):
    run = settle()
    erase(engine, run.id, by="officer")
    save(told := export(engine.journal, run.id), file)

    assert [decision["by"] for decision in told["decisions"]] == ["reviewer"]
    assert told["events"][-1]["by"] == {"name": "officer"}
    assert PERSONAL not in file.read_text()
    assert verify_export(file).intact


def test_a_damaged_run_is_not_exported(engine, settle, sql):
    run = settle()
    sql("DELETE FROM events WHERE number = 3")
    with pytest.raises(JournalError, match="damaged"):
        export(engine.journal, run.id)


def test_an_export_with_a_second_story_in_front_of_its_own_is_refused(engine, file):
    whole = json.dumps(export(engine.journal, engine.run(greet, "hello").id))
    file.write_text('{"status": "rejected", ' + whole[1:])
    with pytest.raises(InputError, match="a field twice"):
        verify_export(file)


def test_half_an_export_is_refused(engine, file):
    file.write_text(json.dumps(export(engine.journal, engine.run(greet, "hello").id))[:-40])
    with pytest.raises(InputError, match="not a whole export"):
        verify_export(file)


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (verify_export, '{"format": "handrail-export 2"}'),
        (Checkpoint.open, "handrail-checkpoint 10 2040-01-01T00:00:00+00:00"),
    ],
)
def test_a_file_in_a_later_format_asks_for_an_upgrade(file, read, text):
    file.write_text(text)
    with pytest.raises(InputError, match="newer Handrail"):
        read(file)
