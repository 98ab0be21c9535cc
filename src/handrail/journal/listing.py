"""Lists of runs and tasks, read from the derived tables alone."""

from collections.abc import Sequence
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, or_
from sqlmodel import Session, select
from sqlmodel.sql.expression import SelectOfScalar

from handrail.journal import tables as t
from handrail.journal.database import Database

R = TypeVar("R", bound=t.Table)


def list_runs(
    database: Database,
    *,
    status: str | None = None,
    workflow: str | None = None,
    launcher: str | None = None,
    search: str | None = None,
    before: str | None = None,
    limit: int | None = None,
) -> Sequence[t.RunRow]:
    """Newest first. `before` is the id at which the last page ended."""
    column = t.runs.c
    query = select(t.RunRow).where(
        *_equal(t.runs, status=status, workflow=workflow, launcher=launcher)
    )
    if search:
        query = query.where(contains(search, column.id, column.key, column.title))
    if before:
        query = query.where(column.id < before)
    return fetch(database, query.order_by(column.id.desc()).limit(limit))


def list_tasks(
    database: Database,
    *,
    status: str | None = "open",
    workflow: str | None = None,
    kind: str | None = None,
    limit: int | None = None,
) -> Sequence[t.TaskRow]:
    """Most urgent first: by deadline, then by age."""
    query = select(t.TaskRow).where(*_equal(t.tasks, status=status, workflow=workflow, kind=kind))
    urgency = t.tasks.c.due_at.asc().nulls_last(), t.tasks.c.opened_at
    return fetch(database, query.order_by(*urgency).limit(limit))


def overdue_tasks(database: Database, now: float) -> Sequence[t.TaskRow]:
    """Open tasks whose deadline has passed and has not been acted on."""
    column = t.tasks.c
    late = select(t.TaskRow).where(column.status == "open", column.due_at <= now, ~column.overdue)
    return fetch(database, late)


def fetch(database: Database, query: SelectOfScalar[R]) -> Sequence[R]:
    with database.read() as connection, Session(connection) as session:
        return session.exec(query).all()


def contains(text: str, *columns: ColumnElement[Any]) -> ColumnElement[bool]:
    return or_(*(column.icontains(text.replace("\0", ""), autoescape=True) for column in columns))


def _equal(table: Any, **wanted: str | None) -> list[ColumnElement[bool]]:
    return [table.c[name] == value for name, value in wanted.items() if value is not None]
