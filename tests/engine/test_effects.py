"""Invariant 5: unknown outcomes, business keys and compensation."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from handrail import DecisionError, StepError, after, approve, context, each, effect, workflow


def flaky(ledger, error, *, writes, **options):
    """An effect whose first call raises, after writing or before."""
    keys = []

    @effect(**options)
    def post(amount: int) -> int:
        keys.append(context().key)
        if writes or len(keys) > 1:
            ledger.append(amount)
        if len(keys) == 1:
            raise error
        return 42

    return workflow(lambda: post(5)), keys


def test_an_effect_that_raises_is_put_to_a_person(engine, ledger):
    flow, _ = flaky(ledger, RuntimeError("500"), writes=True)
    (task,) = engine.run(flow).tasks

    assert (task.kind, task.actions) == ("unknown_effect", ("done", "repeat", "reject"))
    with pytest.raises(DecisionError, match="does not take 'approve'"):
        engine.approve(task.id, by="clerk")
    with pytest.raises(DecisionError, match="no value yet"):
        engine.decide(task.id, "done", by="clerk")
    with pytest.raises(DecisionError, match="valid integer"):
        engine.decide(task.id, "done", by="clerk", value="many")
    assert (engine.decide(task.id, "done", by="clerk", value=7).output, ledger) == (7, [5])


def test_a_person_may_have_it_repeated(engine, ledger):
    flow, _ = flaky(ledger, RuntimeError("500"), writes=False)
    (task,) = engine.run(flow).tasks

    assert (engine.decide(task.id, "repeat", by="clerk").output, ledger) == (42, [5])


def test_an_idempotent_effect_is_repeated_with_the_same_key(engine, ledger):
    flow, keys = flaky(ledger, TimeoutError(), writes=False, idempotent=True, retries=1)
    run = engine.run(flow)

    assert (run.output, keys) == (42, [f"{run.id}/post"] * 2)


@pytest.mark.parametrize(
    ("error", "writes", "status", "postings"),
    [
        (TimeoutError(), True, "completed", 1),
        (RuntimeError("500"), False, "completed", 1),
        (TimeoutError(), False, "waiting", 0),
    ],
)
def test_a_look_up_that_finds_nothing_is_believed_only_if_the_call_is_over(
    engine, ledger, error, writes, status, postings
):
    def find(amount):
        return 42 if amount in ledger else None

    flow, _ = flaky(ledger, error, writes=writes, lookup=find, retries=1)

    assert (engine.run(flow).status, len(ledger)) == (status, postings)


def test_an_effect_that_vouches_for_doing_nothing_fails_and_can_be_resumed(engine, ledger):
    flow, _ = flaky(ledger, StepError("The period is closed."), writes=False)
    run = engine.run(flow)

    assert run.error == "post failed: The period is closed."
    assert (engine.resume(run.id).output, ledger) == (42, [5])


def test_an_effect_whose_result_cannot_be_stored_is_not_done_again(engine, ledger):
    @effect
    def post() -> int:
        ledger.append(1)
        return object()

    run = engine.run(workflow(lambda: post()))

    assert run.status == "failed"
    assert (engine.resume(run.id).tasks[0].kind, ledger) == ("unknown_effect", [1])


def keyed(ledger, pause=lambda: None, then=lambda posting: posting):
    @effect(key=lambda number: number, compensate=lambda result: ledger.pop())
    def post(number: str, amount: int) -> int:
        pause()
        ledger.append(amount)
        return len(ledger)

    @workflow
    def pay(number: str, amount: int) -> int:
        return then(post(number, amount))

    return pay


def test_a_business_key_holds_across_runs_at_once(engine_with, ledger):
    pay = keyed(ledger, pause=lambda: threading.Event().wait(0.2))
    engines = [engine_with() for _ in range(3)]

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda engine: engine.run(pay, "A-1", 5), engines))

    assert ([run.output for run in runs], ledger) == ([1, 1, 1], [5])
    assert engines[0].run(pay, "A-2", 5).output == 2


def test_the_same_key_with_other_input_goes_to_a_person(engine, ledger):
    pay = keyed(ledger)
    first = engine.run(pay, "A-1", 5)
    (task,) = engine.run(pay, "A-1", 6).tasks

    assert (first.id in task.reason, ledger) == (True, [5])
    assert (engine.decide(task.id, "repeat", by="clerk").output, ledger) == (2, [5, 6])


def test_undoing_an_effect_frees_its_key(engine, ledger):
    run = engine.run(keyed(ledger, then=approve), "A-1", 5)
    engine.cancel(run.id, by="clerk")

    assert ledger == []
    assert (engine.run(keyed(ledger), "A-1", 6).status, ledger) == ("completed", [6])


def booking(log, release=None):
    @effect(compensate=release or (lambda what, result: log.append(f"release {what} {result}")))
    def book(what: str) -> int:
        log.append(f"book {what}")
        return len(log)

    return book


@pytest.mark.parametrize("ending", ["rejected", "cancelled"])
def test_a_run_that_is_given_up_undoes_its_effects_last_first(engine, ending):
    log = []
    book = booking(log)
    run = engine.run(workflow(lambda: approve(book.named("second")(after(book("a"), "b")))))

    if ending == "rejected":
        run = engine.reject(run.tasks[0].id, by="clerk", reason="No")
    else:
        run = engine.cancel(run.id, by="clerk")

    assert (run.status, log) == (ending, ["book a", "book b", "release b 2", "release a 1"])
    assert (engine.resume(run.id).status, len(log)) == (ending, 4)


@pytest.mark.parametrize("error", [RuntimeError("down"), StepError("down")])
@pytest.mark.parametrize(("action", "tries"), [("done", 1), ("repeat", 2)])
def test_a_compensation_that_fails_goes_to_a_person(engine, error, action, tries):
    calls = []

    def release(what):
        calls.append(what)
        if len(calls) == 1:
            raise error

    book = booking([], release)
    run = engine.cancel(engine.run(workflow(lambda: approve(book("a")))).id, by="clerk")

    assert (run.status, "down" in run.tasks[0].reason) == ("waiting", True)
    assert (engine.decide(run.tasks[0].id, action, by="clerk").status, len(calls)) == (
        "cancelled",
        tries,
    )


def test_an_unknown_outcome_is_not_passed_over_when_a_run_is_given_up(engine, ledger):
    flow, _ = flaky(ledger, TimeoutError(), writes=True, compensate=lambda: ledger.clear())
    run = engine.cancel(engine.run(flow).id, by="clerk")

    assert "Nobody knows whether post happened" in run.tasks[0].reason
    assert engine.decide(run.tasks[0].id, "done", by="clerk").status == "cancelled"


def test_a_dropped_item_undoes_only_its_own_effects(engine):
    log = []
    book = booking(log)
    flow = workflow(
        lambda: each(["a", "b"], lambda x: approve(book(x)), drop_rejected=True, at_once=1)
    )
    first, second = engine.run(flow).tasks

    engine.reject(first.id, by="clerk", reason="No")

    assert engine.approve(second.id, by="clerk").output == [2]
    assert log == ["book a", "book b", "release a 1"]
