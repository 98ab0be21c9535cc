"""The ledger's bills as a file for a spreadsheet, in which a supplier's text stays text."""

from decimal import Decimal
from pathlib import Path

from handrail import InputError, StepError, context, effect, step
from handrail.documents import render_table
from schemas.payables import Exported
from steps.ledger.erp import BOOKS, Books
from steps.saving import replacing

COLUMNS = (
    "id",
    "supplier",
    "supplier_vat_id",
    "number",
    "kind",
    "issue_date",
    "order_reference",
    "currency",
    "net",
    "tax",
    "total",
    "amount_due",
    "iban",
)


@step
def free_name(to: str) -> str:
    file = context().project / Path(to).expanduser()
    if file.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"{to} must end in .csv or .xlsx.")
    if file.exists():
        raise InputError(f"{to} exists, and was left as it is. Name a new file.")
    return str(file)


@effect(idempotent=True)
def write_bills(file: str, after: str | None, books: Books = BOOKS) -> Exported:
    entries = books.entries()
    if after is not None:
        ids = [entry.id for entry in entries]
        if after.upper() not in ids:
            raise StepError(f"The ledger has no bill {after}. Give the last id that you have.")
        entries = entries[ids.index(after.upper()) + 1 :]

    owed = {bill.id: bill.owed for bill in books.open_bills()}
    rows: list[list[object]] = [[*COLUMNS, "owed"]]
    for entry in entries:
        rows.append([*(getattr(entry, name) for name in COLUMNS), owed.get(entry.id, Decimal(0))])
    with replacing(Path(file)) as stream:
        stream.write(render_table(rows, "csv" if file.lower().endswith(".csv") else "xlsx"))
    return Exported(file=file, bills=len(entries), last=entries[-1].id if entries else after)
