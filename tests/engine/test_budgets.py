from decimal import Decimal

import pytest

from handrail import Budget, each, step, workflow
from handrail.models.backend import Answer
from tests.engine.bills import GOOD, Bill, adds_up, extract


def reading(budget, at_once=1):
    @workflow(budget=budget)
    def flow(texts: list[str]) -> list[Bill]:
        return each(texts, lambda text: extract(text).checked_by(adds_up()), at_once=at_once)

    return flow


def priced(cost):
    return lambda _: Answer(
        Bill(**GOOD).model_dump_json(), "m", input_tokens=40, output_tokens=10, cost=cost
    )


@pytest.mark.parametrize("budget", [Budget(calls=2), Budget(tokens=100), Budget(dollars=0.02)])
def test_a_spent_budget_goes_to_a_person_who_may_grant_it_again(engine_with, budget):
    engine = engine_with(priced(Decimal("0.01")))
    run = engine.run(reading(budget), list("abcde"))

    calls = []
    while run.tasks:
        (task,) = run.tasks
        assert task.kind == "budget"
        calls.append(len(engine.model.requests))
        run = engine.approve(task.id, by="clerk")
    assert (calls, len(run.output), run.cost) == ([2, 4], 5, Decimal("0.05"))


def test_branches_cannot_overrun_the_limit_on_calls(engine_with):
    engine = engine_with(priced(None))
    run = engine.run(reading(Budget(calls=3), at_once=8), list("abcdefghijklmnop"))

    assert (len(engine.model.requests), len(run.tasks)) == (3, 1)


def test_an_unknown_price_is_never_taken_for_zero(engine_with):
    run = engine_with(priced(None)).run(reading(Budget(dollars=5)), list("ab"))

    assert run.cost is None
    assert "price is unknown" in run.tasks[0].reason


def test_time_at_work_counts_and_time_spent_waiting_does_not(engine, clock):
    @step
    def work(n: int) -> int:
        clock.advance(40)
        return n + 1

    @workflow(budget=Budget(seconds=60))
    def flow(n: int) -> int:
        return work(work(work(work(n))))

    run = engine.run(flow, 0)
    assert (run.tasks[0].kind, len(run.steps)) == ("budget", 2)

    clock.advance(86400)
    assert engine.approve(run.tasks[0].id, by="clerk").output == 4
