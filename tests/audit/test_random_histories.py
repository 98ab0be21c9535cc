"""Whatever people do through the engine, verifying raises no false alarm."""

import random
from contextlib import suppress
from datetime import timedelta

import pytest

from handrail import HandrailError, StepError, approve, each, effect, step, workflow
from handrail.audit.erasure import erase_older
from handrail.audit.verifying import verify
from tests.audit.traces import tables_that_tell

NAMES = ["Quillfeather", "Quillfeatherson"]


def play(engine, clock, seed):
    chance = random.Random(seed)

    @step
    def list_due(day: int) -> list[tuple[str, str, int]]:
        return [(f"{NAMES[0]} {n}", chance.choice(NAMES), chance.randint(1, 2)) for n in range(2)]

    def payee(due: tuple[str, str, int]) -> str:
        return due[1]

    @effect(key=payee, compensate=lambda: None)
    def pay(due: tuple[str, str, int]) -> int:
        if chance.random() < 0.3:
            raise chance.choice([StepError("Refused."), TimeoutError()])
        return due[2]

    @workflow
    def pay_all(day: int) -> list[int]:
        options = {"key": lambda due: due[0], "at_once": 1, "drop_rejected": True}
        return each(list_due(day), lambda due: approve(pay(due)), **options)

    runs = [engine.run(pay_all, day).id for day in range(2)]
    for _ in range(14):
        clock.advance(1)
        run = engine.get_run(chance.choice(runs[-3:]))
        with suppress(HandrailError):
            if run.tasks and chance.random() < 0.7:
                task = chance.choice(run.tasks)
                action = chance.choice([*task.actions, "repeat"])
                value = {"value": 1} if action == "done" and "undo" not in task.path else {}
                engine.decide(task.id, action, by="reviewer", reason="Why not.", **value)
            elif chance.random() < 0.8:
                runs.append(engine.fork(run.id, by="reviewer", step="list_due").id)
            else:
                engine.cancel(run.id, by="reviewer")
        yield
    for run in runs:
        with suppress(HandrailError):
            engine.cancel(run, by="reviewer")
    while tasks := engine.open_tasks():
        engine.decide(tasks[0].id, "done", by="reviewer")


@pytest.mark.parametrize("seed", range(8))
def test_a_sound_journal_verifies_at_every_moment_and_after_erasure(engine, clock, seed):
    for _ in play(engine, clock, seed):
        assert verify(engine.journal.database).findings == []

    assert erase_older(engine, timedelta(0), by="officer").problems == []

    report = verify(engine.journal.database)
    assert (report.findings, report.erased) == ([], report.runs)
    assert tables_that_tell(engine) == set()
