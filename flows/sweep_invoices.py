from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from flows.pay_invoice import pay_invoice
from handrail.orchestration import Item, Later, files_in, sweep

INCOMING = Path("incoming")


@sweep(pay_invoice, every=timedelta(minutes=10))
def sweep_invoices(folder: Path = INCOMING, settle_seconds: float = 30) -> Iterator[Item | Later]:
    """Pay each new invoice in a folder."""
    if folder == INCOMING:
        folder.mkdir(exist_ok=True)
    return files_in(folder, "document", settle_seconds=settle_seconds)
