"""Agents, on a scripted model."""

import itertools
import json
from decimal import Decimal

import pytest

from handrail import (
    Budget,
    DecisionError,
    DefinitionError,
    Policy,
    StepError,
    approve,
    check,
    effect,
    step,
    workflow,
)
from handrail.agents import agent, tool
from handrail.graph.drawing import as_text
from handrail.models import Answer
from handrail.testing import ScriptedModel, calls
from tests.engine.bills import LEDGER

CAPS = {"calls": 10, "tokens": 100_000, "dollars": 1, "seconds": 600}


@step
def orders_of(customer: str, year: int) -> list[int]:
    """The totals of the customer's orders in a year."""
    if year < 2000:
        raise ValueError("The books begin in 2000.")
    return [30, 12] if (customer, year) == ("Acme", 2030) else []


@effect
def refund(customer: str, amount: int, ledger: list = LEDGER) -> int:
    """Pay money back."""
    if amount > 100:
        raise StepError("That is over the limit.")
    ledger.append((customer, amount))
    return len(ledger)


@check
def positive(total: int) -> str | None:
    return None if total > 0 else "It is not positive."


def support(tools=(orders_of, refund), caps=None, **options):
    @agent(int, tools=tools, caps=Budget(**CAPS | (caps or {})), **options)
    def helper(customer: str) -> str:
        return f"Settle the complaint of {customer}."

    @workflow
    def flow(customer: str) -> int:
        return helper(customer).checked_by(positive())

    return flow


def told(request):
    return json.loads(request.messages[-1].text)


def test_an_agent_uses_a_tool_and_its_result_is_checked(engine_with):
    engine = engine_with(
        calls("orders_of", year=2030), calls("finish", result=-1), calls("finish", result=42)
    )

    run = engine.run(support(), "Acme")

    _, second, retry = engine.model.requests
    assert (run.output, run.steps["helper"].fate) == (42, "repaired")
    assert told(second) == {"result": [30, 12]}
    assert (len(retry.messages), "It is not positive" in retry.messages[0].text) == (1, True)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (calls("orders_of", year=2029), "its result is empty"),
        (calls("orders_of", year=1999), "The books begin in 2000"),
        (calls("orders_of", year=2030, customer="Other"), "Extra inputs are not permitted"),
        (calls("refund", amount=500), "over the limit"),
        (calls("delete_all"), "Call one of: orders_of, refund, finish"),
        ("All done!", "not a call of a tool"),
    ],
)
def test_the_model_is_told_what_went_wrong_and_goes_on(engine_with, reply, said):
    engine = engine_with(reply, calls("finish", result=1))

    assert engine.run(support(), "Acme").output == 1
    assert said in str(told(engine.model.requests[1]))


def test_repeating_a_failing_call_stops_it_with_no_retry(engine_with):
    engine = engine_with(lambda _: calls("orders_of", year=1999))

    (task,) = engine.run(support(), "Acme").tasks

    assert (task.kind, len(engine.model.requests)) == ("failed_check", 2)
    assert 'repeated orders_of({"year":1999})' in task.reason


@pytest.mark.parametrize(("years", "calls_made"), [([2030], 4), ([2030, 2031], 5)])
def test_going_round_in_circles_stops_it_before_its_caps(engine_with, years, calls_made):
    turns = itertools.cycle(years)
    engine = engine_with(lambda _: calls("orders_of", year=next(turns)))

    (task,) = engine.run(support(), "Acme").tasks

    assert ("round in circles" in task.reason, len(engine.model.requests)) == (True, calls_made)


def test_a_call_may_be_repeated_while_other_calls_bring_something_new(engine_with):
    turns = (calls("orders_of", year=year) for new in range(2001, 2005) for year in (2030, new))

    assert engine_with(*turns, calls("finish", result=1)).run(support(), "Acme").output == 1


@effect
def transfer(amount: Decimal, rate: float, ledger: list = LEDGER) -> None:
    """Send money."""
    ledger.append((amount, rate))


@pytest.mark.parametrize("digits", ["12345678901234567.89", "123456789012345678901234567"])
def test_a_long_number_reaches_a_tool_with_all_its_digits(engine_with, ledger, digits):
    reply = json.dumps(calls("transfer", amount="N", rate="N")).replace('"N"', digits)

    engine_with(reply, calls("finish", result=1)).run(support([transfer]), "Acme")

    assert ledger == [(Decimal(digits), float(digits))]


@pytest.mark.parametrize(
    ("cap", "calls_made"),
    [({"calls": 3}, 3), ({"tokens": 1}, 1), ({"dollars": 0.2}, 2), ({"seconds": 40}, 4)],
)
def test_each_cap_stops_it_and_a_person_can_grant_it_again(engine_with, clock, cap, calls_made):
    years = itertools.count(2030)

    def wander(_):
        clock.advance(10)
        return calls("orders_of", year=next(years))

    engine = engine_with(model=ScriptedModel(wander, price=Decimal("0.1")))

    (task,) = engine.run(support(caps=cap), "Acme").tasks
    assert ("reached its cap" in task.reason, len(engine.model.requests)) == (True, calls_made)

    engine.decide(task.id, "send_back", by="clerk", reason="Try once more")
    assert len(engine.model.requests) == 2 * calls_made


def test_an_unknown_price_is_not_taken_for_zero(engine_with):
    engine = engine_with(model=ScriptedModel(lambda _: calls("orders_of", year=2030), price=None))

    assert "price is unknown" in engine.run(support(), "Acme").tasks[0].reason


def test_an_effect_is_done_once_however_often_it_is_called(engine_with, ledger):
    pay = calls("refund", amount=5)
    engine = engine_with(pay, pay, calls("finish", result=0), pay, calls("finish", result=5))

    assert (engine.run(support(), "Acme").output, ledger) == (5, [("Acme", 5)])
    assert "has not been done again" in told(engine.model.requests[-1])["note"]


def test_a_retry_is_told_what_is_done_and_cannot_do_it_otherwise(engine_with, ledger):
    first, other = calls("refund", amount=5), calls("refund", amount=6)
    engine = engine_with(first, calls("finish", result=0), other, calls("finish", result=5))

    assert (engine.run(support(), "Acme").output, ledger) == (5, [("Acme", 5)])
    assert 'done again:\n- refund({"amount":5})' in engine.model.requests[2].messages[0].text


def test_an_idempotent_effect_gets_no_second_key_for_the_same_amount(engine_with, ledger):
    @effect(idempotent=True)
    def charge(amount: Decimal) -> None:
        """Charge the card."""
        ledger.append(amount)

    replies = calls("charge", amount="49.00"), calls("charge", amount="49")

    engine_with(*replies, calls("finish", result=1)).run(support([charge]), "Acme")

    assert ledger == [49]


def test_an_effect_of_unknown_outcome_goes_to_a_person_and_not_to_the_model(engine_with):
    @effect
    def wire(amount: int) -> int:
        """Send money."""
        raise TimeoutError

    engine = engine_with(calls("wire", amount=5), calls("finish", result=5))
    (task,) = engine.run(support([wire]), "Acme").tasks

    assert (task.kind, len(engine.model.requests)) == ("unknown_effect", 1)
    assert engine.decide(task.id, "done", by="clerk", value=77).output == 5
    assert told(engine.model.requests[1]) == {"result": 77}


def test_a_tool_can_need_approval(engine_with, ledger):
    engine = engine_with(calls("refund", amount=5), calls("finish", result=5))
    (task,) = engine.run(support([tool(refund, approval=True)]), "Acme").tasks

    assert (task.value, ledger) == ({"customer": "Acme", "amount": 5}, [])
    assert (engine.approve(task.id, by="clerk").output, ledger) == (5, [("Acme", 5)])


def test_a_rejected_call_ends_the_run_and_its_policy_holds(engine_with, ledger):
    guarded = support([tool(refund, approval=Policy(group="finance"))])
    engine = engine_with(lambda _: calls("refund", amount=5))
    (task,) = engine.run(guarded, "Acme").tasks

    with pytest.raises(DecisionError, match="of finance"):
        engine.approve(task.id, by="anyone")
    assert (engine.cancel(task.run_id, by="clerk").status, ledger) == ("cancelled", [])


def test_it_asks_a_person_and_goes_on_with_the_typed_answer(engine_with):
    engine = engine_with(calls("ask_person", question="Which year?"), calls("finish", result=1))
    (task,) = engine.run(support(may_ask=int), "Acme").tasks

    assert (task.kind, task.reason) == ("question", "The model asks: Which year?")
    with pytest.raises(DecisionError, match="no value yet"):
        engine.approve(task.id, by="clerk")
    with pytest.raises(DecisionError, match="valid integer"):
        engine.approve(task.id, by="clerk", value="last year")
    assert engine.approve(task.id, by="clerk", value=2030).output == 1
    assert told(engine.model.requests[1]) == {"result": 2030}


def test_an_interrupted_loop_goes_on_from_its_last_turn(engine_with, ledger):
    flow = support()
    first = engine_with(
        calls("refund", amount=5), calls("orders_of", year=2030), KeyboardInterrupt()
    )
    with pytest.raises(KeyboardInterrupt):
        first.submit(flow, {"customer": "Acme"}, key="k")

    second = engine_with(calls("finish", result=5))
    run = second.submit(flow, {"customer": "Acme"}, key="k")

    assert (run.output, ledger) == (5, [("Acme", 5)])
    assert second.model.requests[0].messages == first.model.requests[2].messages


@step
def page(number: int) -> str:
    """One page of the file."""
    return f"page {number} " * 60


@pytest.mark.parametrize("overflows", [False, True], ids=["near its limit", "over it"])
def test_it_starts_afresh_from_a_note(engine_with, overflows):
    reads = [calls("page", number=1), calls("page", number=2)]
    too_long = [Answer("", "scripted", stop="too_long", cost=Decimal(0))] * overflows
    engine = engine_with(*reads, *too_long, {"note": "Read two pages."}, calls("finish", result=2))

    run = engine.run(support([page], context_tokens=10**5 if overflows else 300), "Acme")

    *_, for_note, last = engine.model.requests
    assert (run.output, "page 1" in for_note.messages[0].text) == (2, True)
    assert [message.text for message in last.messages] == [
        "Settle the complaint of Acme.\n\nYour note of the work so far: Read two pages."
    ]


def test_an_evaluation_does_no_effect_through_a_tool(engine_with, ledger):
    engine = engine_with(calls("refund", amount=5), rehearsal=True)

    assert ("has no simulate=" in engine.run(support(), "Acme").error, ledger) == (True, [])


def test_its_tools_are_drawn():
    drawn = as_text(support([orders_of, tool(refund, approval=True)]))

    assert "[human]  tool: approve refund\n    [effect] tool: refund" in drawn


def test_wrong_declarations_are_refused():
    @agent(int, tools=[refund], caps=Budget(**CAPS))
    def helper(customer: str) -> str: ...

    def around_the_gate(customer: str):
        return approve(customer), helper(customer).checked_by(positive())

    with pytest.raises(DefinitionError, match="would not wait"):
        workflow(around_the_gate)
    with pytest.raises(DefinitionError, match="all four caps"):
        agent(int, tools=[], caps=Budget(calls=3))
    with pytest.raises(DefinitionError, match="Declare it with @step"):
        support([print])
    with pytest.raises(DefinitionError, match="needs a docstring"):
        support([step(lambda: 1)])
