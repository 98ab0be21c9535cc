from decimal import Decimal

import pytest

from handrail import DecisionError, InputError, approve, each, effect, loop, step, workflow
from handrail.testing import ScriptedModel
from tests.engine.bills import BAD, GOOD, adds_up, draft, extract, over, post

OTHER = GOOD | {"supplier": "Other"}


@step
def load(name: str) -> str:
    return name.upper()


@workflow
def pay(name: str) -> int:
    return post(extract(load(name)).checked_by(adds_up()))


def reused(run):
    return [path for path, step in run.steps.items() if step.state.finished.via == "fork"]


def test_a_fork_with_another_model_reuses_what_lay_before(engine_with, ledger):
    engine = engine_with(model={"weak": ScriptedModel(BAD, BAD), "strong": ScriptedModel(GOOD)})
    first = engine.run(pay, "a bill")

    fork = engine.fork(first.id, by="clerk", model="strong")

    assert (fork.status, reused(fork), len(ledger)) == ("completed", ["load"], 1)
    assert fork.as_json()["forked_from"] == first.id
    assert (engine.resume(first.id).status, engine.open_tasks()) == ("cancelled", [])


def test_a_corrected_value_faces_the_checks(engine_with, ledger):
    engine = engine_with(BAD, BAD)
    first = engine.run(pay, "a bill")

    with pytest.raises(DecisionError, match="fails its checks"):
        engine.fork(first.id, by="clerk", step="extract", value=BAD)
    with pytest.raises(InputError, match="has no step 'extrct'"):
        engine.fork(first.id, by="clerk", step="extrct")
    assert engine.get_run(first.id).status == "waiting"

    engine.fork(first.id, by="clerk", step="extract", value=OTHER)
    assert [bill.supplier for bill in ledger] == ["Other"]


def test_a_fork_repeats_no_effect_without_a_decision(engine_with, ledger):
    engine = engine_with(GOOD, GOOD, OTHER)
    first = engine.run(pay, "a bill")

    same = engine.fork(first.id, by="clerk", step="load")
    assert (same.status, reused(same), len(ledger)) == ("completed", ["post"], 1)

    changed = engine.fork(first.id, by="clerk", step="extract")
    assert (changed.tasks[0].kind, len(ledger)) == ("stranded", 1)
    engine.decide(changed.tasks[0].id, "repeat", by="clerk")
    assert len(ledger) == 2


def test_two_forks_of_one_run_do_not_both_post(engine_with, ledger):
    engine = engine_with(BAD, BAD)
    first = engine.run(pay, "a bill")

    forks = [engine.fork(first.id, by="clerk", step="extract", value=GOOD) for _ in range(2)]

    assert ([fork.output for fork in forks], len(ledger)) == ([1, 1], 1)


def test_a_fork_is_no_way_around_a_rejection(engine, ledger):
    flow = workflow(lambda: post(approve(draft(Decimal(500)), ask_if=[over(100)])))
    first = engine.run(flow)
    engine.reject(first.tasks[0].id, by="controller", reason="No")

    fork = engine.fork(first.id, by="clerk", step="draft", value=GOOD | {"total": "1"})

    assert (fork.tasks[0].kind, ledger) == ("approval", [])


def test_what_was_undone_is_done_anew_only_when_asked(engine, ledger):
    @effect(idempotent=True, compensate=lambda: ledger.pop())
    def book() -> None:
        ledger.append(1)

    first = engine.cancel(engine.run(workflow(lambda: approve(book()))).id, by="clerk")
    (task,) = engine.fork(first.id, by="clerk").tasks

    assert ("was undone" in task.reason, ledger) == (True, [])
    engine.decide(task.id, "repeat", by="clerk")
    assert ledger == [1]


def test_giving_up_a_fork_leaves_a_completed_runs_effects_alone(engine, ledger):
    @effect(compensate=lambda: ledger.pop())
    def book(name: str) -> None:
        ledger.append(name)

    first = engine.run(workflow(lambda: book(load("a"))))
    fork = engine.fork(first.id, by="clerk", step="load", value="B")

    assert (engine.cancel(fork.id, by="clerk").status, ledger) == ("cancelled", ["A"])


def test_only_what_follows_the_step_is_done_again(engine):
    @step
    def grow(text: str) -> str:
        return text + "x"

    @workflow
    def flow(names: list[str]):
        items = each(names, lambda name: grow(load(name)), at_once=1)
        return loop(items[0], grow, until=lambda text: len(text) > 4, at_most=9)

    first = engine.run(flow, ["a", "b"])

    def redone(step):
        fork = engine.fork(first.id, by="clerk", step=step)
        return [path.partition("[")[2] for path in fork.steps if path not in reused(fork)]

    assert redone("each:names[1]/grow") == ["1]/grow", "1]/grow", "2]/grow", "3]/grow"]
    assert redone("loop:each:names.0[2]/grow") == ["2]/grow", "3]/grow"]
