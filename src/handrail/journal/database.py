"""Connections and transactions, alike on SQLite and PostgreSQL."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Insert, Table, create_engine, event, exc, make_url

from handrail.errors import InputError, JournalError
from handrail.journal import schema


class Database:
    """A lock or a lost server is waited out for `patience` seconds."""

    def __init__(self, url: str, patience: float = 30) -> None:
        self.url = _parse(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self._patience = patience
        self._opened = False
        # SQLite's own waiting is a sleep-and-poll, so this process's writers queue up here.
        self._turn: AbstractContextManager[Any] = (
            threading.Lock() if self.is_sqlite else nullcontext()
        )
        self._engine = self._sqlite() if self.is_sqlite else self._postgresql()

        with self.read() as connection:
            current = schema.is_current(connection)
        if self.is_sqlite:
            self._use_write_ahead_log()
        if not current:
            with self.write() as connection:
                schema.bring_up_to_date(connection)
        self._opened = True

    def __str__(self) -> str:
        if self.is_sqlite:
            return str(self.url.database)
        return self.url.set(query={}).render_as_string(hide_password=True)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection that sees one moment of the journal."""
        repeatable = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        with self._transaction("BEGIN" if self.is_sqlite else repeatable) as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends."""
        # The time-out frees the rows that a frozen process has locked.
        impatient = "SET LOCAL idle_in_transaction_session_timeout = '20s'"
        begin = "BEGIN IMMEDIATE" if self.is_sqlite else impatient
        with self._turn, self._transaction(begin) as connection:
            yield connection

    def insert_new(self, table: Table) -> Insert:
        """An insert that passes over rows whose key is taken."""
        if self.is_sqlite:
            return table.insert().prefix_with("OR IGNORE")
        from sqlalchemy.dialects.postgresql import insert

        return insert(table).on_conflict_do_nothing()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._begin(begin) as connection:
                yield connection
                connection.commit()
        except exc.DBAPIError as error:
            cause = str(error.orig).strip().splitlines()[0].rstrip(".")
            raise JournalError(
                f"The journal at {self} cannot be used: {cause}. All that was committed is "
                "safe; mend the cause, then try again or resume the run."
            ) from error

    def _begin(self, begin: str) -> Connection:
        """Nothing has been written yet, so a server that is restarting can be asked again."""
        give_up = time.monotonic() + self._patience
        while True:
            connection = None
            try:
                connection = self._engine.connect()
                connection.exec_driver_sql(begin)
            except exc.DBAPIError:
                if connection is not None:
                    connection.close()
                if self.is_sqlite or not self._opened or time.monotonic() > give_up:
                    raise
                time.sleep(0.2)
            else:
                return connection

    def _sqlite(self) -> Engine:
        folder = Path(str(self.url.database)).parent
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"The folder {folder} cannot be made: {error.strerror}. Set HANDRAIL_HOME."
            ) from None
        options = {"timeout": self._patience, "isolation_level": None}
        engine = create_engine(self.url, connect_args=options, max_overflow=-1)
        event.listen(engine, "connect", lambda raw, _: raw.execute("PRAGMA synchronous=FULL"))
        return engine

    def _postgresql(self) -> Engine:
        return create_engine(
            self.url.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 10},
            pool_timeout=self._patience * 10,
        )

    def _use_write_ahead_log(self) -> None:
        """Switching takes a lock that SQLite does not wait for, as when two processes start."""
        give_up = time.monotonic() + self._patience
        while True:
            try:
                with self._transaction("PRAGMA journal_mode=WAL"):
                    return
            except JournalError as error:
                if "locked" not in str(error) or time.monotonic() > give_up:
                    raise
                time.sleep(0.02)


def _parse(text: str) -> URL:
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise InputError(
        "HANDRAIL_DATABASE_URL is not a journal's address. Use sqlite:///path/to/journal.db "
        "or postgresql://user@host/database."
    )
