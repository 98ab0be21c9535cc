"""Votes and ladders, on scripted models."""

import pytest

from handrail import model, workflow
from handrail.agents import vote
from handrail.testing import ScriptedModel
from tests.engine.bills import BAD, GOOD, Bill, adds_up

OTHER = GOOD | {"supplier": "Other"}


def flow_of(declare):
    @declare
    def read() -> str:
        return "Read the bill."

    return workflow(lambda: read().checked_by(adds_up()))


def test_the_answer_that_gets_ahead_wins_and_failed_ones_have_no_vote(engine_with):
    engine = engine_with(OTHER, BAD, BAD, GOOD, "{", GOOD | {"total": "119.00"}, GOOD)

    run = engine.run(flow_of(vote(Bill, ahead_by=2, at_most=20)))

    assert (run.output.supplier, run.steps["read"].fate) == ("Acme", "passed")
    assert [request.draw for request in engine.model.requests] == [1, 2, 3, 4, 5, 6, 7]
    assert len({request.messages for request in engine.model.requests}) == 1


def test_no_agreement_goes_to_a_person_as_soon_as_it_is_certain(engine_with):
    engine = engine_with(GOOD, OTHER, GOOD, OTHER, GOOD)

    (task,) = engine.run(flow_of(vote(Bill, ahead_by=2, at_most=5))).tasks

    assert "No answer was ahead by 2 after 4 samples (votes: 2, 2;" in task.reason
    assert engine.approve(task.id, by="clerk").output.supplier == "Acme"


def test_same_says_which_answers_agree(engine_with):
    by_total = vote(Bill, ahead_by=2, at_most=2, same=lambda bill: bill.total)

    assert engine_with(GOOD, OTHER).run(flow_of(by_total)).status == "completed"


def test_an_interrupted_vote_keeps_its_samples(engine_with):
    flow = flow_of(vote(Bill, ahead_by=3, at_most=9))
    with pytest.raises(KeyboardInterrupt):
        engine_with(GOOD, GOOD, KeyboardInterrupt()).submit(flow, {}, key="k")

    assert engine_with(GOOD).submit(flow, {}, key="k").status == "completed"


@pytest.mark.parametrize("declare", [model, lambda *a, **k: vote(*a, ahead_by=1, at_most=1, **k)])
def test_a_ladder_climbs_only_as_far_as_it_must(engine_with, declare):
    models = {"small": BAD, "middle": BAD, "large": GOOD, "largest": GOOD}
    models = {name: ScriptedModel(reply) for name, reply in models.items()}

    run = engine_with(model=models).run(flow_of(declare(Bill, retry_with=list(models)[1:])))

    assert run.steps["read"].fate == "repaired"
    assert [len(each.requests) for each in models.values()] == [1, 1, 1, 0]
