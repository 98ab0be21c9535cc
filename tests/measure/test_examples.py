"""The examples, whose models and checks are simulated, through the real engine."""

import pytest

from examples import compounding, shared_cause
from handrail.measure import forecast
from handrail.measure.evaluation.summary import summarise
from tests.conftest import ROOT

ROWS = {
    "twenty_unchecked": (0, 35.8),
    "six_unchecked": (0, 73.5),
    "twenty_checked": (0.8, 78.5),
    "six_checked": (0.8, 93.0),
}


def foreseen(name):
    assumed = {"error": 0.05, "catch": ROWS[name][0]}
    return forecast.outlook(forecast.step_rates(getattr(compounding, name), assumed, {}))


@pytest.mark.parametrize("name", ROWS)
def test_the_forecast_gives_each_design_to_the_digit(name):
    assert round(foreseen(name).correct * 100, 1) == ROWS[name][1]


@pytest.mark.parametrize("name", ROWS)
@pytest.mark.parametrize("cases", [150, pytest.param(1000, marks=pytest.mark.slow)])
def test_real_runs_bear_the_forecast_out(evaluate, name, cases):
    summary = summarise(evaluate(compounding.cases(cases), getattr(compounding, name)))

    for outcome, rate in summary.rates.items():
        assert rate.low <= getattr(foreseen(name), outcome) <= rate.high, outcome
    assert summary.faults.shared_cause is None


def test_the_report_finds_a_cause_planted_at_step_one(handrail):
    cases = handrail.write("cases.jsonl", "\n".join(map(shared_cause.case, range(1, 101))))

    done = handrail("eval", f"{ROOT}/examples/shared_cause.py:quote", cases)

    assert done.code == 0
    assert "Mend read_price first" in done.out
    assert "no model was called" in done.out
    faults = handrail("report", "quote-1", "--json").json["faults"]
    first, second = faults["steps"][:2]
    assert first["wrong"]["count"] == second["on_wrong_input"] > 10
    assert second["wrong"]["rate"] < 0.05
    assert faults["many_bad_steps"]["low"] > 0.5
