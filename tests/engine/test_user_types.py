"""Types as users write them: with aliases, and with validators that raise."""

from decimal import Decimal

import pytest
from pydantic import BaseModel, Field, field_validator

from handrail import InputError, approve, check, model, step, workflow


class Account(BaseModel):
    code: int

    @field_validator("code")
    @classmethod
    def known(cls, code):
        return {1: 1}[code]


class Line(BaseModel):
    total: Decimal = Field(alias="Total")


@check
def positive(line: Line) -> str | None:
    return None if line.total > 0 else "It is not positive."


@check
def is_first(account: Account) -> str | None:
    return None if account.code == 1 else "It is not the first."


def test_a_validator_that_raises_refuses_the_value_wherever_it_comes_from(engine_with):
    @step
    def made() -> Account:
        return {"code": 13}

    @model(Account)
    def asked() -> str:
        return "Which account?"

    @workflow
    def given(account: Account) -> Account:
        return account

    engine = engine_with({"code": 13}, {"code": 1})

    with pytest.raises(InputError, match="its validator raised KeyError"):
        engine.submit(given, {"account": {"code": 13}})
    assert "its validator raised KeyError" in engine.run(workflow(lambda: made())).error
    repaired = engine.run(workflow(lambda: asked().checked_by(is_first())))
    assert repaired.steps["asked"].fate == "repaired"


def test_a_field_with_an_alias_can_be_edited(engine):
    @workflow
    def flow(line: Line) -> Line:
        return approve(line, editable=["total"], checks=[positive()])

    (task,) = engine.run(flow, Line(Total=5)).tasks

    assert engine.approve(task.id, by="clerk", value={"Total": "6"}).output.total == 6
