"""Agents, votes and searches leave events of their own."""

from decimal import Decimal

import pytest
from pydantic_core import to_json

from handrail import Budget, check, effect, workflow
from handrail.agents import agent, search, tool, vote
from handrail.audit.erasure import erase
from handrail.audit.exports import export, save, verify_export
from handrail.models.backend import Answer
from handrail.testing import ScriptedModel, calls
from tests.audit.claims import PERSONAL
from tests.audit.traces import files_that_tell, is_intact, tables_that_tell


@effect
def write_to(name: str) -> str:
    """Send a letter."""
    return f"Sent to {name}"


@agent(
    str,
    tools=[tool(write_to, approval=True)],
    caps=Budget(calls=9, tokens=9000, dollars=1, seconds=600),
    may_ask=str,
)
def look_into(complaint: str) -> str:
    return complaint


@vote(str, ahead_by=1, at_most=2)
def summarise(reply: str) -> str:
    return reply


@search(str, score=lambda text: -len(text), at_most=2)
def shorten(text: str) -> str:
    return text


@check
def within(text: str, letters: int) -> str | None:
    return None if len(text) <= letters else f"{text} is too long."


@workflow
def answer(complaint: str) -> str:
    reply = look_into(complaint).checked_by(within(99))
    return shorten(summarise(reply).checked_by(within(99))).checked_by(within(len(PERSONAL)))


@pytest.fixture
def engine(open_engine):
    asking = to_json(calls("ask_person", question=f"Is it {PERSONAL}?")).decode()
    model = ScriptedModel(
        look_into=[
            Answer(asking, "scripted", cost=Decimal(0), native=f'["Thinking of {PERSONAL}"]'),
            calls("write_to", name=PERSONAL),
            calls("finish", result=f"Wrote to {PERSONAL}"),
        ],
        summarise=[f'"Wrote to {PERSONAL}"'],
        shorten=[f'"To {PERSONAL}"', f'"{PERSONAL}"'],
    )
    return open_engine(model=model)


@pytest.fixture
def run(engine):
    (question,) = engine.run(answer, "A complaint").tasks
    (approval,) = engine.approve(question.id, by="reviewer", value=f"Yes, {PERSONAL}.").tasks
    return engine.approve(approval.id, by="reviewer")


def test_an_export_tells_of_turns_and_candidates(engine, run, tmp_path):
    save(told := export(engine.journal, run.id), tmp_path / "run.json")

    def events(kind, field):
        return [event.get(field) for event in told["events"] if event["type"] == kind]

    assert [decision["kind"] for decision in told["decisions"]] == ["question", "approval"]
    assert [effect["result"] for effect in told["effects"]] == [f"Sent to {PERSONAL}"]
    assert f"Sent to {PERSONAL}" in events("turn_taken", "result")[1]
    assert events("candidate_judged", "value")[-2:] == [f"To {PERSONAL}", PERSONAL]
    assert "Thinking of" in events("model_called", "native")[0]
    assert verify_export(tmp_path / "run.json").findings == []


def test_turns_and_candidates_are_erased(engine, run):
    assert (run.output, is_intact(engine)) == (PERSONAL, True)

    erase(engine, run.id, by="officer")

    assert (tables_that_tell(engine), files_that_tell(engine)) == (set(), [])
    assert is_intact(engine)
