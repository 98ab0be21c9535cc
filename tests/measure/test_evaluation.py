import itertools
import json
from decimal import Decimal
from pathlib import Path

import pytest
from pydantic import BaseModel

from handrail import InputError, approve, context, each, effect, resource, step, when, workflow
from handrail.measure import case_setup
from handrail.measure.evaluation import running
from handrail.measure.evaluation.store import Store
from handrail.measure.evaluation.summary import held_to, summarise
from handrail.measure.reports.evaluation import evaluation_report
from handrail.measure.reports.html import page
from handrail.models import TransportError
from handrail.testing import ScriptedModel
from tests.measure.reading import Receipt, answer, case, extract, scripted, total_printed

MIXED = [
    case("Ash 1.50"),
    case("Birch 2.50 slip"),
    case("Cedar 3.50 misread"),
    case("Elm 4.50 stuck"),
    case("Fir 5,50 comma"),
    case("Hazel 6.50 torn"),
]


def outcomes(evaluation):
    return [run.outcome for run in evaluation.runs]


def test_each_run_ends_as_exactly_one_of_four(evaluate):
    evaluation = evaluate(MIXED)

    assert outcomes(evaluation) == [
        *("correct", "correct", "silent_errors", "escalated", "escalated", "failed")
    ]
    wrong = evaluation.runs[2].mismatches
    assert [(m.field, m.expected, m.actual) for m in wrong] == [("shop", "Cedar", "Elsewhere")]
    assert "torn" in evaluation.runs[5].reason


def test_the_summary_counts_fields_needless_escalations_and_cost(evaluate):
    summary = summarise(evaluate(MIXED, model=scripted(price=Decimal("0.01"))))

    def tally(rate):
        return rate.count, rate.total

    assert tally(summary.wrong_when_unattended) == (1, 3)
    assert tally(summary.fields["shop"].unattended) == (2, 3)
    assert tally(summary.fields["total"].unattended) == (3, 3)
    assert tally(summary.fields["total"].overall) == (4, 5)
    assert tally(summary.needless_escalations) == (1, 2)
    assert summary.asked_by == {"extract: total_printed": 2}
    assert summary.cost_per_correct == Decimal("0.04")  # Eight calls, for two right results.


def test_an_unknown_price_is_not_a_cost_of_zero(evaluate):
    assert summarise(evaluate(MIXED[:1], model=scripted(price=None))).cost_per_correct is None


def test_pass_k_is_the_chance_that_every_one_of_k_runs_is_right(evaluate):
    turns = itertools.cycle(["Ash", "Ash", "Ash", "Oak"])

    def wavers(request):
        found = answer(request)
        return found | {"shop": next(turns)} if found["shop"] == "Ash" else found

    cases = [case("Ash 1.50"), case("Birch 2.50")]
    summary = summarise(evaluate(cases, model=ScriptedModel(wavers), repeats=4))

    assert {k: rate.rate for k, rate in summary.pass_k.items()} == {
        1: (3 / 4 + 1) / 2,
        2: (3 / 6 + 1) / 2,
        3: (1 / 4 + 1) / 2,
        4: (0 + 1) / 2,
    }


def test_a_proven_limit_needs_enough_cases(evaluate):
    summary = summarise(evaluate([case(f"Ash {n}.50") for n in range(10)]))
    limits = {"silent_errors": 0.05, "correct": 0.6}

    assert [limit.passed for limit in held_to(summary, limits, proven=False)] == [True, True]
    assert [limit.passed for limit in held_to(summary, limits, proven=True)] == [False, True]


def test_no_limit_is_met_by_a_workflow_that_could_not_run(evaluate, monkeypatch):
    monkeypatch.setenv("HANDRAIL_ENGINE_TRANSPORT_TRIES", "1")
    outage = evaluate(MIXED[:2], model=ScriptedModel(TransportError("503."), answer), at_once=1)

    for evaluation in outage, evaluate(MIXED[-1:]):
        assert not held_to(summarise(evaluation), {"silent_errors": 0.5}, proven=False)[0].passed


def test_an_interrupted_evaluation_carries_on_and_pays_for_no_run_twice(evaluate):
    cases = [case(f"Ash {n}.50") for n in range(6)]
    first, second = ScriptedModel(answer, answer, answer, KeyboardInterrupt()), scripted()
    with pytest.raises(KeyboardInterrupt):
        evaluate(cases, model=first, at_once=1)

    evaluation = evaluate(cases, model=second)

    assert (evaluation.name, outcomes(evaluation)) == ("read-1", ["correct"] * 6)
    assert len(second.requests) == 3
    assert evaluate(cases).name == "read-2"


def test_a_name_takes_more_repeats_but_not_other_cases_or_code(evaluate, tmp_path):
    evaluate(MIXED[:2], name="mine")
    model = scripted()

    assert len(evaluate(MIXED[:2], model=model, name="mine", repeats=2).runs) == 4
    assert len(model.requests) == 3
    with pytest.raises(InputError, match="made with other cases"):
        evaluate(MIXED[:3], name="mine")
    (tmp_path / "handrail.toml").write_text("[reading]\nstrict = true\n")
    with pytest.raises(InputError, match="other code or settings"):
        evaluate(MIXED[:2], name="mine")


def test_an_outage_is_the_infrastructures_fault_and_is_tried_again(evaluate, monkeypatch):
    monkeypatch.setenv("HANDRAIL_ENGINE_TRANSPORT_TRIES", "1")
    down = evaluate(MIXED[:1], model=ScriptedModel(TransportError("503.")), name="mine")
    faults = summarise(down).faults

    assert (outcomes(down), faults.whose) == (["failed"], {"infrastructure": 1})
    assert faults.steps[1].wrong is None
    assert outcomes(evaluate(MIXED[:1], name="mine")) == ["correct"]


class Bill(BaseModel):
    payee: str
    amount: int


def paying(done, *, ask=False, stand_in=list, **options):
    bank = resource(lambda: done, stand_in=stand_in)

    @step
    def draft(amount: int, bank: list = bank) -> Bill:
        bank.append(f"drafted in {context().home}")
        return Bill(payee="Ash", amount=amount)

    @effect(**options)
    def pay(bill: Bill) -> str:
        done.append(bill)
        return "paid"

    @workflow(audit=1)
    def settle(amount: int) -> str:
        return pay(approve(draft(amount)) if ask else draft(amount))

    return settle


def bill_cases(*expected):
    return [{"input": {"amount": 5}, "expected": one} for one in expected]


def test_a_run_stops_before_an_effect_and_is_scored_on_what_that_was_given(evaluate):
    done = []
    evaluation = evaluate(bill_cases({"amount": 5}, {"amount": 6}), paying(done))

    assert (outcomes(evaluation), done) == (["correct", "silent_errors"], [])
    assert summarise(evaluation).faults.first_bad.keys() == {"draft"}


def test_a_label_that_only_the_effect_could_meet_is_no_silent_error(evaluate):
    run = evaluate(bill_cases("paid"), paying([])).runs[0]
    assert run.outcome == "failed"
    assert "simulate=" in run.reason


def test_a_simulated_effect_gives_its_result_and_draws_no_audit(evaluate):
    done = []
    flow = paying(done, simulate=lambda bill: f"would pay {bill.amount}")

    assert (outcomes(evaluate(bill_cases("would pay 5"), flow)), done) == (["correct"], [])


def test_an_approval_counts_as_escalated_and_never_as_needless(evaluate):
    run = evaluate(bill_cases({"amount": 5}), paying([], ask=True)).runs[0]
    assert (run.outcome, run.needless, run.fields) == ("escalated", None, {"amount": True})


def test_a_resource_with_no_stand_in_is_refused_before_anything_runs(evaluate, tmp_path):
    with pytest.raises(InputError, match="has no stand-in"):
        evaluate(bill_cases("paid"), paying([], stand_in=None))
    assert not (tmp_path / "home").exists()


def test_productions_journal_and_home_are_left_alone(
    evaluate, engine, database_url, monkeypatch, tmp_path
):
    monkeypatch.setenv("HANDRAIL_DATABASE_URL", database_url)
    seen = []

    evaluation = evaluate(bill_cases({"amount": 5}), paying([], stand_in=lambda: seen))

    assert seen == [f"drafted in {tmp_path / 'home' / 'evaluations' / evaluation.name}"]
    with engine.journal.database.plain(write=False) as sql:
        assert sql.all("SELECT id FROM runs") == []


def test_a_stored_evaluation_of_the_first_format_still_opens(tmp_path):
    stored = Store(tmp_path).find(str(Path(__file__).with_name("stored") / "evaluation-1.json"))
    summary = summarise(stored)

    assert [rate.count for rate in summary.rates.values()] == [2, 1, 2, 1]
    assert summary.faults.whose == {"model": 2, "code": 1}
    assert summary.faults.steps[1].first_attempt_wrong.total == 5


@pytest.mark.parametrize(
    ("content", "message"),
    [(json.dumps({"format": 99}), "newer Handrail"), ("[1]", "not an evaluation"), ("{", "not an")],
)
def test_a_file_that_is_no_known_evaluation_is_refused(tmp_path, content, message):
    (file := tmp_path / "other.json").write_text(content)
    with pytest.raises(InputError, match=message):
        Store(tmp_path).find(str(file))


@pytest.mark.parametrize("name", ["../up", "production", "", "a/b"])
def test_a_name_cannot_lead_out_of_the_evaluations_folder(evaluate, name):
    with pytest.raises(InputError, match="cannot name an evaluation"):
        evaluate(MIXED[:1], name=name)


@pytest.mark.parametrize("changed", ["variable", "file"])
def test_a_setting_made_elsewhere_makes_another_evaluation(
    evaluate, monkeypatch, tmp_path, changed
):
    (tmp_path / "examples.csv").write_text("before")
    monkeypatch.setenv("HANDRAIL_TRIAGE_EXAMPLES", "examples.csv")
    evaluate(MIXED[:1], name="mine")

    if changed == "file":
        (tmp_path / "examples.csv").write_text("after")
    else:
        monkeypatch.setenv("HANDRAIL_TRIAGE_BOUND", "0.1")

    with pytest.raises(InputError, match="other code or settings"):
        evaluate(MIXED[:1], name="mine")


def test_a_labelled_step_that_was_passed_by_is_not_right(evaluate):
    @step
    def flag(number: int) -> bool:
        return False

    @step
    def note() -> int:
        return 5

    @workflow
    def branching(number: int) -> int | None:
        return when(flag(number), lambda: note())

    cases = [{"input": {"number": 1}, "steps": {"flag": False, "note": 5}}]

    assert outcomes(evaluate(cases, branching)) == ["silent_errors"]


def test_a_setting_of_speed_makes_no_other_evaluation(evaluate, monkeypatch):
    evaluate(MIXED[:1], name="mine")
    monkeypatch.setenv("HANDRAIL_MODELS_AT_ONCE", "2")

    assert outcomes(evaluate(MIXED[:1], name="mine", model=ScriptedModel())) == ["correct"]


def test_each_case_fills_its_own_stand_in(evaluate):
    books = resource(list, stand_in=lambda: case_setup(list[Bill]) or [])

    @step(timeout=30)
    def owed(books: list = books) -> int:
        return sum(bill.amount for bill in books)

    cases = [
        {"input": {}, "setup": [{"payee": "Ash", "amount": n}] * 2, "expected": 2 * n}
        for n in range(1, 9)
    ]
    cases += [{"input": {}, "expected": 0}, {"input": {}, "setup": [{}], "expected": 0}]

    evaluation = evaluate(cases, workflow(lambda: owed()))

    assert outcomes(evaluation) == ["correct"] * 9 + ["failed"]
    assert "setup does not fit its stand-in: 0.payee" in evaluation.runs[-1].reason
    assert len({case.digest for case in evaluation.cases}) == 10
    assert case_setup(list[Bill]) is None


def test_a_case_of_a_later_format_is_refused(evaluate):
    with pytest.raises(InputError, match="case_format is 2"):
        evaluate([case("Ash 1.50", case_format=2)])


def test_a_run_with_several_tasks_is_reported_with_their_number(evaluate):
    @workflow
    def many(texts: list[str]) -> list[Receipt]:
        return each(texts, lambda text: extract(text).checked_by(total_printed(text)))

    cases = [{"input": {"texts": ["Ash 1 stuck"] * 3}, "expected": [{"total": 1}] * 3}]
    evaluation = evaluate(cases, many)

    shown = page(evaluation_report(evaluation, summarise(evaluation)))
    assert "And 2 more tasks." in shown
    assert "First bad step</th>" not in shown


def test_an_evaluation_keeps_its_cases_from_other_users_of_the_machine(evaluate, tmp_path):
    evaluate(MIXED[:1])
    assert (tmp_path / "home").stat().st_mode & 0o077 == 0


def test_a_tables_row_of_totals_is_not_taken_for_a_case(rehearse, tmp_path):
    (file := tmp_path / "cases.csv").write_text("id,text,total\na,Ash 1,1\nTotal,1,1\n")
    with pytest.raises(InputError, match=r"Line 3 .* row of totals"):
        running.plan(rehearse(), file)
