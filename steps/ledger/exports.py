"""The ledger's bills as a file for a spreadsheet, in which a supplier's text stays text."""

import csv
import io
import re
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO

from handrail import InputError, StepError, context, effect, step
from schemas.payables import Entry, Exported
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

Cell = str | Decimal | date | None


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

    write = _write_csv if file.lower().endswith(".csv") else _write_workbook
    with replacing(Path(file)) as stream:
        write([list(COLUMNS), *map(_cells, entries)], stream)
    return Exported(file=file, bills=len(entries), last=entries[-1].id if entries else after)


def _cells(entry: Entry) -> list[Cell]:
    values = (getattr(entry, name) for name in COLUMNS)
    return [re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", v) if isinstance(v, str) else v for v in values]


def _write_csv(rows: list[list[Cell]], stream: BinaryIO) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    stream.write(text.getvalue().encode("utf-8-sig"))  # Without the mark, Excel garbles accents.


def _inert(cell: Cell) -> Cell:
    """An apostrophe goes before what would start a formula, also where `;` parts the cells."""
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    return re.sub(r'(^|;)(?=[\s"]*[=+\-@])', r"\1'", cell) if isinstance(cell, str) else cell


def _write_workbook(rows: list[list[Cell]], stream: BinaryIO) -> None:
    from openpyxl import Workbook  # Slow to import.

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Bills", "A2"
    for row in rows:
        sheet.append(row)
    for column in sheet.columns:
        widest = max(len(str(cell.value or "")) for cell in column)
        sheet.column_dimensions[column[0].coordinate.rstrip("1")].width = min(widest, 50) + 3
        for cell in column:
            if isinstance(cell.value, str):
                cell.data_type, cell.number_format = "s", "@"
            elif isinstance(cell.value, Decimal):
                cell.number_format = "#,##0.00#"
    book.save(stream)
