"""An outbox. A notice is written with the event that causes it, and sent later, at least once.

It holds ids and no values, so erasing a run need not look here.
"""

import secrets
from collections.abc import Callable
from typing import Literal, get_args

from sqlalchemy import Connection
from sqlmodel import select

from handrail.journal import events as e
from handrail.journal import tables as t
from handrail.journal.database import Database
from handrail.journal.listing import fetch

Channel = Literal["people", "prefect"]

_STALE_SECONDS = 3 * 86400
_BATCH = 200


def kinds_of(event: e.Event) -> tuple[str, ...]:
    match event:
        case e.TaskOpened(kind="budget"):
            return ("task.opened", "budget.spent")
        case e.TaskOpened():
            return ("task.opened",)
        case e.TaskDecided():
            return ("task.decided",)
        case e.TaskOverdue():
            return ("task.overdue",)
        case e.RunEnded(status="failed"):
            return ("run.failed",)
        case e.DriftFound():
            return ("step.drifted",)
    return ()


def post(connection: Connection, run_id: str, event: e.Event) -> None:
    rows = [
        {
            "id": secrets.token_hex(16),
            "channel": channel,
            "kind": kind,
            "run_id": run_id,
            "task_id": event.task if isinstance(event, e.TaskEvent) else None,
            "at": event.at,
            "tries": 0,
            "next_at": 0,
        }
        for kind in kinds_of(event)
        for channel in get_args(Channel)
    ]
    if rows:
        connection.execute(t.notices.insert(), rows)


def deliver(
    database: Database, channel: Channel, send: Callable[[t.NoticeRow], bool], now: float
) -> int:
    """Offer each due notice to `send`, and count those it took. Safe to run twice at once.

    One that it does not take is offered again later, with back-off, for three days.
    """
    column = t.notices.c
    due = select(t.NoticeRow).where(column.channel == channel, column.next_at <= now)
    sent = 0
    for notice in fetch(database, due.order_by(column.next_at, column.at).limit(_BATCH)):
        this = column.id == notice.id
        later = {"tries": notice.tries + 1, "next_at": now + min(30 * 2**notice.tries, 3600)}
        with database.write() as connection:
            untried = t.notices.update().where(this, column.tries == notice.tries)
            if not connection.execute(untried, later).rowcount:
                continue
        stale = notice.at < now - _STALE_SECONDS
        if stale or send(notice):
            sent += not stale
            with database.write() as connection:
                connection.execute(t.notices.delete().where(this))
    return sent
