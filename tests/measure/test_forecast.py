from dataclasses import replace

import pytest

from examples.compounding import six_checked
from handrail import approve, each, workflow
from handrail.measure.evaluation.summary import summarise
from handrail.measure.forecast import StepRates, gains, outlook, step_rates
from tests.measure.reading import Receipt, case, extract, read, total_printed

STEP = StepRates("a", "model", error=0.2, retry_error=0.5, catch=0.75, retries=1, cost=0.01)


def measured(flow, evaluation, **assumed):
    return step_rates(flow, assumed, {}, evaluation, summarise(evaluation).faults.steps)


def test_of_the_best_designs_missing_seven_points_six_are_silent():
    found = outlook(step_rates(six_checked, {}, {}))
    assert (round(found.silent_errors * 100), round(found.escalated * 100)) == (6, 1)


def test_one_step_is_worked_out_with_its_retry_false_alarms_and_cost():
    found = outlook([replace(STEP, false_alarms=0.1)])

    again = 0.2 * 0.75 + 0.8 * 0.1
    assert found.correct == pytest.approx(0.8 * 0.9 + again * 0.5 * 0.9)
    assert found.silent_errors == pytest.approx(0.2 * 0.25 + again * 0.5 * 0.25)
    assert found.escalated == pytest.approx(again * (0.5 * 0.75 + 0.5 * 0.1))
    assert found.cost == pytest.approx(0.01 * (1 + again))


def test_the_four_shares_add_up_whatever_the_steps():
    found = outlook(
        [
            replace(STEP, times=2.4, fails=0.03),
            StepRates("b", "code", error=0.01, fails=0.1, times=0.5),
            StepRates("c", "human", asks=0.3),
        ]
    )
    shares = found.correct, found.silent_errors, found.escalated, found.failed
    assert min(shares) > 0
    assert sum(shares) == pytest.approx(1)


def test_the_greatest_gain_is_where_the_silent_errors_are():
    leaky = replace(STEP, address="leaky", error=0.1, catch=0.1)
    ranked = [gain for gain in gains([replace(STEP, catch=0.99), leaky]) if gain.address]

    assert [(gain.address, gain.change) for gain in ranked[:2]] == [
        ("leaky", "into_code"),
        ("leaky", "better_model"),
    ]


def test_rates_come_from_an_evaluation_unless_they_are_given(evaluate):
    texts = ["Ash 1.50", "Birch 2.50 slip", "Cedar 3.50 misread", "Elm 4.50 stuck", "Fir 1 torn"]
    evaluation = evaluate([case(text) for text in texts])

    found = outlook(measured(read, evaluation))
    step = measured(read, evaluation, error=0.1)[-1]

    assert found.failed == pytest.approx(0.2)
    assert found.correct == pytest.approx(0.8 * (0.25 + 0.75 * 0.75 * 0.5))
    assert (step.error, step.retry_error, step.catch) == (0.1, 0.1, 0.75)
    assert "catch" in step.measured and "error" not in step.measured


@workflow
def many(texts: list[str]) -> list[Receipt]:
    return each(texts, lambda text: extract(text).checked_by(total_printed(text)))


def test_a_step_with_no_label_is_never_taken_to_be_faultless(evaluate):
    cases = [{"input": {"texts": ["Ash 1"] * n}, "expected": [{"total": 1}] * n} for n in (2, 5)]
    (step,) = measured(many, evaluate(cases, many))

    assert (step.times, step.error) == (3.5, 0.05)


def test_an_approval_with_no_rule_sends_every_run_to_a_person():
    @workflow
    def approved(text: str) -> Receipt:
        return approve(read(text))

    found = outlook(step_rates(approved, {}, {}))
    assert (found.escalated, found.cost) == (pytest.approx(1), None)
