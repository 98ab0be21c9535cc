"""The ERP, as the workflows see it. To use your own, yield it from `open_erp`."""

from collections.abc import Collection, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from handrail import context, resource, setting
from schemas.payables import Bill, Entry, Imported, Order, Receipt, Records, Supplier
from schemas.settings import Ledger, Payables

LEDGER = setting(Ledger, "ledger")
PAYABLES = setting(Payables, "payables")


class Erp(Protocol):
    """Names compare by `name_key`, and references by `code_key`. `ErpContract` tests all this."""

    def supplier(self, name: str) -> Supplier | None: ...

    def order(self, reference: str) -> Order | None: ...

    def receipts(self, order: str) -> list[Receipt]: ...

    def related(self, bill: Bill) -> list[Entry]:
        """Every booked bill that has this bill's supplier, or its order."""

    def post(self, bill: Bill, seen: Collection[str]) -> Entry | None:
        """Book the bill, as one transaction.

        If a bill with its `bill_key` is booked, write nothing and return that one. Else, if
        `related` now has an id that is not among `seen`, write nothing and return None.
        A new supplier is added, and one with no account gets the bill's, if that `is_iban`.
        An account on file is never changed.
        """


class Books(Erp, Protocol):
    """The built-in ledger, which files are imported into and exported from."""

    def add(self, records: Records) -> Imported: ...

    def entries(self) -> list[Entry]: ...


def open_books(settings: Ledger = LEDGER) -> Iterator[Books]:
    yield from _sql_ledger(settings.url, context().home, settings.seed)


def scratch_books(settings: Ledger = LEDGER) -> Iterator[Books]:
    """A ledger for one run of an evaluation, with the seed's records and no bills."""
    with TemporaryDirectory() as folder:
        yield from _sql_ledger(None, Path(folder), settings.seed)


def _sql_ledger(url: str | None, folder: Path, seed: Path | None) -> Iterator[Books]:
    from steps.ledger.sql import open_ledger  # SQLAlchemy is slow to import.

    with open_ledger(url, folder, seed and context().project / seed) as ledger:
        yield ledger


BOOKS = resource(open_books, stand_in=scratch_books)


def open_erp(books: Books = BOOKS) -> Iterator[Erp]:
    yield books


ERP: Erp = resource(open_erp, stand_in=scratch_books)
