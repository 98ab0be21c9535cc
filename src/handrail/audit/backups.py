"""Copies of a SQLite journal, made while it is in use and verified before they are kept."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from handrail.audit.files import new_file
from handrail.audit.findings import Report
from handrail.audit.locating import require_journal, sqlite_file
from handrail.audit.verifying import verify
from handrail.errors import InputError, JournalError
from handrail.journal import schema
from handrail.journal.database import Database
from handrail.journal.sql import Transaction


@dataclass(frozen=True)
class Copy:
    report: Report
    unfinished: list[str]
    """Runs that may have gone on, and done their effects, after the copy was made."""


def back_up(url: str, path: Path) -> Copy:
    """A damaged journal is copied all the same, and the report says so."""
    journal = _journal_file(url, "pg_dump")
    require_journal(url)
    return _copy(journal, path)


def restore(path: Path, url: str) -> Copy:
    """Only into an empty place: what lies there may be the one record of later effects."""
    journal = _journal_file(url, "pg_restore")
    if not path.is_file():
        raise InputError(f"There is no backup {path}. Check the path.")
    # SQLite would replay an old journal's log into the restored file.
    if found := [f for end in ("", "-wal", "-shm") if (f := Path(f"{journal}{end}")).exists()]:
        raise InputError(
            f"A restore overwrites nothing. Stop every Handrail process, move "
            f"{', '.join(map(str, found))} to another folder, and try again."
        )
    try:
        journal.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {journal.parent} cannot be made: {error.strerror}.") from None
    return _copy(path, journal)


def _journal_file(url: str, program: str) -> Path:
    if (file := sqlite_file(url)) is None:
        raise InputError(
            f"This command is for a SQLite journal. For PostgreSQL use {program}, then "
            "`handrail audit verify`."
        )
    return file


def _copy(source: Path, target: Path) -> Copy:
    with new_file(target) as draft:
        is_current = _copy_pages(source, draft) == schema.known_versions()[-1]
        # Opening upgrades a journal, and the release that wrote it must still read the copy.
        opened = draft if is_current else shutil.copy(draft, draft.with_name("upgraded"))
        with closing(Database(f"sqlite:///{opened}")) as database:
            report = verify(database)
            with database.plain(write=False) as sql:
                rows = sql.all(
                    "SELECT id FROM runs WHERE status IN ('running', 'waiting', 'failed')"
                )
        # So that the copy is one file, which can be read where nothing can be written.
        with closing(sqlite3.connect(draft)) as copy:
            copy.execute("PRAGMA journal_mode=DELETE")
    return Copy(report, sorted(row["id"] for row in rows))


def _copy_pages(source: Path, target: Path) -> str:
    """Gives the journal's format."""
    try:
        with (
            closing(sqlite3.connect(source, timeout=30)) as old,
            closing(sqlite3.connect(target)) as new,
        ):
            old.row_factory = sqlite3.Row
            version = schema.stored_version(Transaction(old, is_sqlite=True), is_sqlite=True)
            if version is None:
                raise InputError(f"{source} is not a Handrail journal. Check the path.")
            old.backup(new)
            return version
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", None) == "SQLITE_NOTADB":
            raise InputError(f"{source} is not a Handrail journal. Check the path.") from None
        raise JournalError(f"{source} cannot be copied: {error}. Nothing was written.") from None
