"""What the API takes and gives. A field here is promised for good."""

from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from handrail.journal.records import Action, Status, TaskKind

TaskStatus = Literal["open", "decided", "withdrawn"]


class NewRun(BaseModel):
    model_config = ConfigDict(extra="forbid")

    workflow: str = Field(description="The name of a workflow in the project's flows/.")
    input: dict[str, Any] = Field({}, description="Its parameters. Files go by /api/runs/upload.")
    key: str | None = Field(None, description="The same key gives the same run.")


class NewDecision(BaseModel):
    model_config = ConfigDict(extra="forbid")

    action: Action = Field(description="One of the task's actions.")
    value: Any = Field(None, description="The whole corrected value. Leave it out to keep it.")
    reason: str | None = Field(
        None, description="The reason or the hint. With approve, it overrides failed checks."
    )
    digest: str | None = Field(None, description="The task's digest, as it was read.")


class Problem(BaseModel):
    message: str
    field: str | None = Field(description="A dotted path, such as lines.2.amount.")


class Refusal(BaseModel):
    error: str
    problems: list[Problem] = Field([], description="Of a value that was refused.")
    can_override: bool = False


class RunSummary(BaseModel):
    id: str
    workflow: str
    status: Status
    key: str | None
    title: str
    started_at: datetime


class Step(BaseModel):
    path: str
    kind: str
    fate: str
    input: dict[str, Any]
    output: Any
    seconds: float
    error: str | None
    attempts: list[dict[str, Any]]


class Run(BaseModel):
    id: str
    workflow: str
    status: Status
    key: str | None
    input: dict[str, Any]
    output: Any
    error: str | None
    tasks: list[str] = Field(description="The ids of the open tasks that it waits for.")
    model: str | None
    model_calls: int
    tokens: int
    cost: Decimal | None = Field(description="In US dollars. Null if a price is unknown.")
    started_at: datetime
    ended_at: datetime | None


class TaskSummary(BaseModel):
    id: str
    run: str
    workflow: str
    path: str
    kind: TaskKind
    status: TaskStatus
    title: str
    reason: str
    groups: list[str]
    quorum: int
    opened_at: datetime
    due_at: datetime | None


class Decision(BaseModel):
    action: Action
    by: str
    authenticated: bool
    reason: str | None
    value: Any = Field(description="Null unless the value was corrected.")
    at: datetime


class Task(TaskSummary):
    problems: list[Problem]
    actions: list[Action]
    value: Any
    value_schema: dict[str, Any] | None = Field(alias="schema")
    editable: bool | list[str]
    digest: str
    input: dict[str, Any]
    attempts: list[dict[str, Any]]
    votes: list[str] = Field(description="Who has approved it, short of its quorum.")
    decision: Decision | None
    withdrawn: str | None = Field(description="Why it was withdrawn.")


class WholeRun(Run):
    steps: list[Step]
    task_history: list[Task]
