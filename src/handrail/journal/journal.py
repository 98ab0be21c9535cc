"""Creating, reading and taking over runs."""

import secrets
import time
from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import Connection, Row, select

from handrail.errors import HandrailError, InputError, JournalError
from handrail.journal import events as e
from handrail.journal import owners
from handrail.journal import tables as t
from handrail.journal.chain import Chain
from handrail.journal.database import Database
from handrail.journal.history import History
from handrail.journal.ids import new_run_id
from handrail.journal.rows import run_title
from handrail.journal.writer import Lease, Writer, read_events


class BusyError(HandrailError):
    """A live process owns the run."""


class Journal:
    def __init__(self, url: str, *, lease_seconds: float = 30, patience: float = 30) -> None:
        self.database = Database(url, patience)
        self._lease_seconds = lease_seconds
        self._insert_run = self.database.insert_new(t.runs).returning(t.runs.c.id)

    def create(self, started: e.RunStarted, files: Mapping[str, bytes], own: bool) -> Writer | None:
        """A new run, owned by this process if `own`. None if its key is taken."""
        history = History(new_run_id(), started)
        chain = Chain(history.id, secrets.token_hex(16))
        row = {
            "id": history.id,
            "workflow": started.workflow,
            "key": started.key,
            "title": run_title(history),
            "status": history.status,
            "started_at": started.at,
            "updated_at": started.at,
            "salt": chain.salt,
            "length": 0,
            "head": "",
            "fence": 0,
        }
        writer = Writer(self.database, history, chain, self._lease(1) if own else None)
        with self.database.write() as connection:
            if connection.scalar(self._insert_run, row) is None:
                return None
            writer.write_start(connection)
            for digest, content in files.items():
                stored = {"digest": digest, "content": content}
                connection.execute(self.database.insert_new(t.files), stored)
                connection.execute(t.run_files.insert(), {"run_id": history.id, "digest": digest})
        return writer

    def visit(self, run_id: str) -> Writer:
        """A writer with no lease, for decisions and other news from outside."""
        with self.database.read() as connection:
            return self._writer(connection, _run_row(connection, run_id))

    def read(self, run_id: str) -> History:
        return self.visit(run_id).history

    def take(
        self, run_id: str, announce: Callable[[History, bool], e.RunContinued | None]
    ) -> Writer | None:
        """Own the run, unless `announce(history, took_over)` sees nothing to do."""
        with self.database.write() as connection:
            row = _run_row(connection, run_id, lock=True)
            if is_owned(row):
                raise BusyError(
                    f"Run {run_id} is being carried on by process {row.owner}. Wait for it; if it "
                    f"has died, its lease ends in {max(row.lease_until - time.time(), 1):.0f} s."
                )
            writer = self._writer(connection, row)
            if (event := announce(writer.history, row.owner is not None)) is None:
                return None
            writer.lease = self._lease(row.fence + 1)
            writer.add(event)
            writer.write_buffer(connection)
        return writer

    def is_owned(self, run_id: str) -> bool:
        with self.database.read() as connection:
            return is_owned(_run_row(connection, run_id))

    def find(self, workflow: str, key: str) -> str | None:
        with self.database.read() as connection:
            keyed = select(t.runs.c.id).where(t.runs.c.workflow == workflow, t.runs.c.key == key)
            run_id: str | None = connection.scalar(keyed)
        return run_id

    def run_of(self, task_id: str) -> str:
        with self.database.read() as connection:
            this_task = t.tasks.c.id == _as_id(task_id)
            run_id: str | None = connection.scalar(select(t.tasks.c.run_id).where(this_task))
        if run_id is None:
            raise InputError(f"There is no task {task_id!r}. See `handrail tasks list`.")
        return run_id

    def file(self, digest: str) -> bytes:
        with self.database.read() as connection:
            stored = select(t.files.c.content).where(t.files.c.digest == digest)
            content: bytes | None = connection.scalar(stored)
        if content is None:
            raise JournalError(f"The document {digest} is no longer in the journal.")
        return content

    def close(self) -> None:
        self.database.close()

    def _lease(self, fence: int) -> Lease:
        return Lease(owners.this_process(), fence, self._lease_seconds, until=0)

    def _writer(self, connection: Connection, row: Row[Any]) -> Writer:
        if row.salt is None:
            raise InputError(
                f"Run {row.id} ({row.status}) has been erased: only its chain is left."
            )
        chain = Chain(row.id, row.salt)
        events = read_events(connection, chain)
        if chain.head != row.head or not events or not isinstance(events[0], e.RunStarted):
            raise JournalError(
                f"The journal of run {row.id} is damaged: events are missing. "
                "Restore it from a backup."
            )
        history = History(row.id, events[0])
        for event in events[1:]:
            history.apply(event)
        return Writer(self.database, history, chain)


def is_owned(row: Row[Any] | t.RunRow) -> bool:
    """Whether a process that may be alive holds the run's lease."""
    if row.owner is None or (row.lease_until or 0) < time.time():
        return False
    return not owners.is_dead(row.owner)


def _as_id(typed: str) -> str:
    return typed.strip().lower() if typed.isprintable() else ""


def _run_row(connection: Connection, run_id: str, *, lock: bool = False) -> Row[Any]:
    query = select(t.runs).where(t.runs.c.id == _as_id(run_id))
    if (row := connection.execute(query.with_for_update() if lock else query).first()) is None:
        raise InputError(f"There is no run {run_id!r}. See `handrail runs list`.")
    return row
