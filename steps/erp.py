"""The ERP, as the workflows see it. To use your own, return it from `open_erp`."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from handrail import context, resource, setting
from schemas.payables import Bill, Order, Posting, Supplier
from schemas.settings import Ledger

LEDGER = setting(Ledger, "ledger")


class Erp(Protocol):
    def supplier(self, name: str) -> Supplier | None:
        """The supplier of this name, however it is spelt."""

    def order(self, reference: str) -> Order | None: ...

    def posting(self, bill: Bill) -> Posting | None:
        """What is already booked under this bill's supplier and number."""

    def post(self, bill: Bill) -> Posting:
        """Book the bill, and add its supplier if new.

        If its supplier and number are taken, write nothing, and return what is booked there.
        """


def open_erp(settings: Ledger = LEDGER) -> Iterator[Erp]:
    yield from _sql_ledger(settings.url, context().home, settings.seed)


def scratch_erp(settings: Ledger = LEDGER) -> Iterator[Erp]:
    """A ledger for one evaluation, with the seed's suppliers and orders and no bills."""
    with TemporaryDirectory() as folder:
        yield from _sql_ledger(None, Path(folder), settings.seed)


def _sql_ledger(url: str | None, folder: Path, seed: Path | None) -> Iterator[Erp]:
    from steps.ledger import open_ledger  # SQLAlchemy is slow to import.

    with open_ledger(url, folder, seed and context().project / seed) as ledger:
        yield ledger


ERP = resource(open_erp, stand_in=scratch_erp)
