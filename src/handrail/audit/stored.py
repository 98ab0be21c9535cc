"""A run's rows, as they lie in the database and before anything is believed of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from handrail.errors import InputError
from handrail.journal.sql import Row, Transaction

_PAGE = 500


@dataclass(frozen=True)
class StoredChain:
    """All that is needed to replay a run. `salt` is None once it has been erased."""

    run_id: str
    salt: str | None
    events: Sequence[Row]
    values: Mapping[str, str]


def run_rows(sql: Transaction) -> Iterator[Row]:
    """Oldest first, a page at a time."""
    page = sql.all("SELECT * FROM runs ORDER BY id LIMIT ?", _PAGE)
    while page:
        yield from page
        page = sql.all("SELECT * FROM runs WHERE id > ? ORDER BY id LIMIT ?", page[-1]["id"], _PAGE)


def run_row(sql: Transaction, run_id: str) -> Row:
    typed = run_id.strip().lower()
    row = sql.one("SELECT * FROM runs WHERE id = ?", typed) if typed.isprintable() else None
    if row is None:
        raise InputError(f"There is no run {run_id!r}. See `handrail runs list`.")
    return row


def chain_of(sql: Transaction, run: Row) -> StoredChain:
    in_order = "SELECT number, type, data, hash FROM events WHERE run_id = ? ORDER BY number"
    values = sql.all("SELECT digest, data FROM run_values WHERE run_id = ?", run["id"])
    return StoredChain(
        run["id"],
        run["salt"],
        sql.all(in_order, run["id"]),
        {value["digest"]: value["data"] for value in values},
    )
