"""Appends to one run: as its owner, under a lease, or as a visitor who brings a decision."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select

from handrail.errors import JournalError
from handrail.journal import events as e
from handrail.journal import notices
from handrail.journal import tables as t
from handrail.journal.chain import Chain
from handrail.journal.database import Database
from handrail.journal.history import History
from handrail.journal.rows import task_row

Compose = Callable[[History], Sequence[e.Event]]

_THIS_RUN = t.runs.c.id == bindparam("run")
_LOCK_RUN = (
    select(t.runs.c.fence, t.runs.c.length, t.runs.c.salt).where(_THIS_RUN).with_for_update()
)
_UPDATE_RUN = t.runs.update().where(_THIS_RUN)
_UPDATE_TASK = t.tasks.update().where(t.tasks.c.id == bindparam("task"))
_INSERT_EVENTS, _INSERT_VALUES = t.events.insert(), t.values.insert()


class LeaseLostError(JournalError):
    """Another process has taken the run over."""


class KeyTakenError(Exception):
    """Another effect holds the business key."""

    def __init__(self, run_id: str, path: str) -> None:
        self.run_id = run_id
        self.path = path


@dataclass
class Lease:
    owner: str
    fence: int
    seconds: float
    until: float


class Writer:
    """Safe to share between threads.

    `add` only buffers, so that quick steps share a commit. Whatever must not clash with another
    process's events is composed inside `commit`, from the history as it stands under the lock.
    """

    def __init__(
        self, database: Database, history: History, chain: Chain, lease: Lease | None = None
    ) -> None:
        self.history = history
        self.chain = chain
        self.lease = lease
        self.on_commit: Callable[[Sequence[e.Event]], None] | None = None
        self.pressing = False
        """Whether the buffer holds something that is too dear to wait behind other work."""
        self._database = database
        self._buffer: list[e.Event] = []
        self._lock = threading.RLock()
        self._broken: JournalError | None = None

    @property
    def is_broken(self) -> bool:
        return self._broken is not None

    def add(self, event: e.Event, *, pressing: bool = False) -> None:
        with self._lock:
            self.history.apply(event)
            self._buffer.append(event)
            self.pressing |= pressing

    def flush(self) -> None:
        if self._buffer or self._broken:
            self.commit()

    def commit(self, compose: Compose | None = None, *, seize: bool = False) -> Sequence[e.Event]:
        """Write the buffer and what `compose` returns. If `compose` raises, nothing is written.

        With `seize`, an effect takes its business key from whichever effect holds it.
        """
        with self._lock:
            if self._broken:
                raise self._broken
            past_return = False
            try:
                with self._database.write() as connection:
                    self._lock_and_catch_up(connection)
                    composed = compose(self.history) if compose else ()
                    self._claim_keys(connection, composed, seize)
                    past_return = True
                    for event in composed:
                        self.add(event)
                    written = self.write_buffer(connection)
            except BaseException as error:
                # The history in memory may now be ahead of the disk, so it can never be used again.
                if past_return or isinstance(error, LeaseLostError):
                    self._broken = error if isinstance(error, JournalError) else self._closed()
                raise
        if self.on_commit and written:
            self.on_commit(written)
        return composed

    def keep_up(self) -> None:
        """Write what is buffered, learn of others' events, and renew the lease when it is due."""
        if self.lease is None:
            return
        with self._database.read() as connection:
            row = connection.execute(
                select(t.runs).where(_THIS_RUN), {"run": self.history.id}
            ).one()
        due = self.lease.until - time.time() < self.lease.seconds * 2 / 3
        if self._buffer or due or (row.length, row.fence) != (self.chain.length, self.lease.fence):
            self.commit()

    def abandon(self) -> None:
        """Let go of a run in mid-work, so that it can be resumed at once."""
        with self._lock:
            try:
                self.flush()
            finally:
                self._broken = self._broken or self._closed()
                if self.lease:
                    with self._database.write() as connection:
                        ours = _UPDATE_RUN.where(t.runs.c.fence == self.lease.fence)
                        connection.execute(ours, {"run": self.history.id, "lease_until": 0})

    def write_buffer(self, connection: Connection) -> list[e.Event]:
        written, self._buffer, self.pressing = self._buffer, [], False
        if rows := [self.chain.append(event) for event in written]:
            connection.execute(_INSERT_EVENTS, rows)
        if values := self.chain.take_unstored():
            connection.execute(_INSERT_VALUES, values)
        for event in written:
            self._derive(connection, event)
        connection.execute(_UPDATE_RUN, self._run_changes(written))
        return written

    def write_start(self, connection: Connection) -> None:
        self._buffer.append(self.history.started)
        self.write_buffer(connection)

    def _closed(self) -> JournalError:
        return JournalError(f"Run {self.history.id} was interrupted. Resume it.")

    def _lock_and_catch_up(self, connection: Connection) -> None:
        row = connection.execute(_LOCK_RUN, {"run": self.history.id}).one()
        if self.lease and row.fence != self.lease.fence:
            raise LeaseLostError(
                f"Run {self.history.id} was taken over by another process, which carries it on."
            )
        if row.salt is None:
            raise JournalError(f"Run {self.history.id} has been erased.")
        if row.length != self.chain.length:
            for event in read_events(connection, self.chain):
                self.history.apply(event)

    def _claim_keys(self, connection: Connection, events: Sequence[e.Event], seize: bool) -> None:
        for event in events:
            if not isinstance(event, e.EffectStarted) or event.claim is None:
                continue
            holder = {"run_id": self.history.id, "path": event.path}
            this_key = t.claims.c.key == event.claim
            connection.execute(self._database.insert_new(t.claims), {"key": event.claim, **holder})
            if seize:
                connection.execute(t.claims.update().where(this_key), holder)
            row = connection.execute(select(t.claims).where(this_key)).one()
            if (row.run_id, row.path) != (self.history.id, event.path):
                raise KeyTakenError(row.run_id, row.path)

    def _derive(self, connection: Connection, event: e.Event) -> None:
        notices.post(connection, self.history.id, event)
        if isinstance(event, e.TaskEvent):
            row = task_row(self.history, self.history.tasks[event.task])
            if isinstance(event, e.TaskOpened):
                connection.execute(t.tasks.insert(), row)
            else:
                connection.execute(_UPDATE_TASK, {"task": event.task, **row})
        elif freed := self._frees_key(event):
            holder = (t.claims.c.run_id == self.history.id) & (t.claims.c.path == freed)
            connection.execute(t.claims.delete().where(holder))

    def _frees_key(self, event: e.Event) -> str | None:
        """The path of the effect that this event shows to be not done, or undone."""
        if isinstance(event, e.EffectRaised) and event.outcome == "not_done":
            return None if self.history.steps[event.path].doings else event.path
        if isinstance(event, e.StepFinished) and event.kind == "effect":
            intent = self.history.steps[event.path].intent
            return intent.undoes if intent else None
        return None

    def _run_changes(self, written: Sequence[e.Event]) -> dict[str, object]:
        history = self.history
        changes: dict[str, object] = {
            "run": history.id,
            "length": self.chain.length,
            "head": self.chain.head,
            "status": history.status,
            "launcher": history.launcher,
            "updated_at": history.events[-1].at,
        }
        if self.lease and any(isinstance(event, e.RunPaused | e.RunEnded) for event in written):
            self.lease = None
            changes |= {"owner": None, "lease_until": None}
        elif lease := self.lease:
            lease.until = time.time() + lease.seconds
            changes |= {"owner": lease.owner, "fence": lease.fence, "lease_until": lease.until}
        return changes


def read_events(connection: Connection, chain: Chain) -> list[e.Event]:
    """The events after those that `chain` has seen."""
    of_run = select(t.values.c.digest, t.values.c.data).where(t.values.c.run_id == chain.run_id)
    chain.learn({row.digest: row.data for row in connection.execute(of_run)})
    later = (
        select(t.events.c.type, t.events.c.data, t.events.c.hash)
        .where(t.events.c.run_id == chain.run_id, t.events.c.number > chain.length)
        .order_by(t.events.c.number)
    )
    return [chain.read(*row) for row in connection.execute(later).all()]
