"""Removes what may be personal from ended runs, and leaves their chains whole."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Literal

from handrail.audit import stored
from handrail.audit.replaying import ERASED
from handrail.audit.verifying import require_intact
from handrail.engine.engine import Engine
from handrail.engine.reviewers import Reviewer, actor
from handrail.errors import HandrailError, InputError, JournalError
from handrail.journal import events as e
from handrail.journal.history import ENDED, History
from handrail.journal.journal import Journal, erased_key
from handrail.journal.records import Actor, StoredFile
from handrail.journal.sql import Transaction

Why = Literal["request", "retention"]


@dataclass
class Erasure:
    """What was erased, or in a dry run what would be."""

    dry_run: bool
    erased: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What is left undone, each with its remedy."""


def erase(engine: Engine, run_id: str, *, by: Reviewer | str, dry_run: bool = False) -> Erasure:
    """Erase one ended run. For a run that is erased already, only `scrub` is repeated."""
    erasure = Erasure(dry_run)
    _erase(engine, run_id, actor(by), "request", erasure)
    if not dry_run:
        erasure.problems += scrub(engine)
    return erasure


def erase_older(
    engine: Engine,
    age: timedelta,
    *,
    by: Reviewer | str,
    workflow: str | None = None,
    dry_run: bool = False,
) -> Erasure:
    """Erase the ended runs in which nothing has happened for `age`."""
    if age < timedelta(0):
        raise InputError("The age of the runs to erase cannot be negative.")
    erasure, eraser = Erasure(dry_run), actor(by)
    for run_id in _idle_since(engine, engine.services.clock.now() - age.total_seconds(), workflow):
        try:
            _erase(engine, run_id, eraser, "retention", erasure)
        except HandrailError as error:  # One such run must not keep all later ones for ever.
            erasure.problems.append(str(error))
    if not dry_run:
        erasure.problems += scrub(engine)
    return erasure


def scrub(engine: Engine) -> list[str]:
    """Remove what erased runs left in the home folder, and in SQLite's free space and log.

    It works from the journal alone, so it finishes an erasure that was interrupted, or that was
    made on another machine. Gives what it could not do.
    """
    problems = []
    for leftover in list(_leftovers(engine)):
        try:
            shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink(missing_ok=True)
        except OSError as error:
            problems.append(f"{leftover} cannot be removed: {error.strerror}. Remove it by hand.")

    database = engine.journal.database
    if database.is_sqlite:
        again = "Erased bytes may remain in the journal's files until `handrail audit scrub` works."
        try:
            # Overwriting deleted rows is not enough: a page that was split keeps stale copies.
            database.outside_transaction("VACUUM")
            if database.outside_transaction("PRAGMA wal_checkpoint(TRUNCATE)")["busy"]:
                problems.append(f"Another process is still reading the journal's log. {again}")
        except JournalError as error:
            problems.append(f"{error} {again}")
    return problems


def _idle_since(engine: Engine, moment: float, workflow: str | None) -> list[str]:
    with engine.journal.database.plain(write=False) as sql:
        if workflow is not None and not sql.one(
            "SELECT 1 FROM runs WHERE workflow = ? LIMIT 1", workflow
        ):
            raise InputError(f"No run is of a workflow {workflow!r}. See `handrail runs list`.")
        return [
            run["id"]
            for run in stored.run_rows(sql)
            if run["status"] in ENDED and run["salt"] is not None and run["updated_at"] <= moment
            if workflow in (None, run["workflow"])
        ]


def _erase(engine: Engine, run_id: str, by: Actor, why: Why, erasure: Erasure) -> None:
    journal = engine.journal
    # Erasing a damaged run would destroy the evidence of the damage.
    with journal.database.plain(write=False) as sql:
        _, replayed = require_intact(sql, stored.run_row(sql, run_id))
    if replayed.erased:
        return
    history = replayed.history
    _require_ended(history)

    if not erasure.dry_run:
        closing = partial(_closing_events, now=engine.services.clock.now(), by=by, why=why)
        forget = partial(_forget, history=history, is_sqlite=journal.database.is_sqlite)
        journal.visit(history.id).commit(closing, along=forget)
        erasure.problems += _remove_names(journal, engine.settings.home, history.started.files)
    erasure.erased.append(history.id)


def _require_ended(history: History) -> None:
    if history.status not in ENDED:
        raise InputError(
            f"Run {history.id} is {history.status}, and only an ended run can be erased. "
            f"Let it end, or use `handrail runs cancel {history.id}`."
        )


def _closing_events(history: History, now: float, by: Actor, why: Why) -> list[e.Event]:
    _require_ended(history)  # Again, under the lock: a failed run may just have been resumed.
    # A random audit may be open on a run that has ended.
    withdrawals = [
        e.TaskWithdrawn(at=now, task=task.id, why="The run was erased.")
        for task in history.open_tasks
    ]
    return [*withdrawals, e.RunErased(at=now, by=by, why=why)]


def _forget(sql: Transaction, history: History, is_sqlite: bool) -> None:
    started = history.started
    key = started.key and erased_key(started.key)
    sql.update("runs", {"salt": None, "title": ERASED, "key": key}, id=history.id)
    sql.update("tasks", {"title": ERASED, "reason": ERASED}, run_id=history.id)
    for table in ("run_values", "run_files", "notices"):
        sql.execute(f"DELETE FROM {table} WHERE run_id = ?", history.id)

    if started.files and not is_sqlite:
        # Waits for a run that is starting with the same document, whose link is not yet visible.
        sql.execute("LOCK TABLE files IN EXCLUSIVE MODE")
    for file in started.files:
        if not sql.one("SELECT 1 FROM run_files WHERE digest = ? LIMIT 1", file.digest):
            sql.execute("DELETE FROM files WHERE digest = ?", file.digest)


def _remove_names(journal: Journal, home: Path, files: Sequence[StoredFile]) -> Iterator[str]:
    """A document that another run keeps may have come to this one under a telling name."""
    for file in files:
        with journal.database.plain(write=False) as sql:
            users = sql.all("SELECT run_id FROM run_files WHERE digest = ?", file.digest)
        copy = home / "files" / file.digest / file.name
        try:
            others = (it for user in users for it in journal.read(user["run_id"]).started.files)
            if not any((it.digest, it.name) == (file.digest, file.name) for it in others):
                copy.unlink(missing_ok=True)
        except (OSError, HandrailError) as error:
            yield f"{copy} was left in place ({error}). Remove it by hand."


def _leftovers(engine: Engine) -> Iterator[Path]:
    home = engine.settings.home
    # Listed before the journal is read, so that a copy made meanwhile is not taken for a leftover.
    copies = list(home.glob("files/" + "[0-9a-f]" * 64))
    drafts = list(home.glob("drafts/*"))
    of_erased_run = (
        "SELECT 1 FROM tasks t JOIN runs r ON r.id = run_id AND salt IS NULL AND t.id = ?"
    )

    with engine.journal.database.plain(write=False) as sql:
        for copy in copies:
            if not sql.one("SELECT 1 FROM files WHERE digest = ?", copy.name):
                yield copy
        for draft in drafts:
            # Editors keep their own copies beside it, such as `.ID.json.swp` and `#ID.json#`.
            if sql.one(of_erased_run, draft.name.lstrip(".#").partition(".")[0]):
                yield draft
