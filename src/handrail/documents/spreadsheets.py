"""Rows as CSV or xlsx, in which a text stays a text and never runs as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

Rows = Iterable[Sequence[object]]

BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel reads a CSV file in a local code page."""

# Some spreadsheets part the cells at `;` too.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])')
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WIDEST_COLUMN = 50


def render_table(rows: Rows, kind: Literal["csv", "xlsx"]) -> bytes:
    """The rows as the content of a file for a spreadsheet. The first row holds the headings.

    Numbers and dates keep their type, and `None` is an empty cell. In xlsx all else is typed as
    text, so `007` keeps its zeros. In CSV a text that would start a formula gets an apostrophe.
    """
    if kind == "csv":
        return (BYTE_ORDER_MARK + csv_lines(rows)).encode()
    if kind == "xlsx":
        return _workbook(rows)
    raise ValueError(f"A table is rendered as 'csv' or 'xlsx', not as {kind!r}.")


def csv_lines(rows: Rows) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_in_csv, row) for row in rows)
    return text.getvalue()


def _in_csv(value: object) -> object:
    if isinstance(cell := _cell(value), str):
        return _FORMULA.sub(r"\1'", cell)
    return f"{cell:f}" if isinstance(cell, Decimal) else cell


def _cell(value: object) -> str | float | Decimal | date | None:
    if isinstance(value, datetime) and value.tzinfo:
        return value.isoformat()  # A spreadsheet knows no time zones.
    if value is None or isinstance(value, int | float | Decimal | date):
        return value
    return _UNPRINTABLE.sub(" ", str(value))


def _workbook(rows: Rows) -> bytes:
    from openpyxl import Workbook  # Slow to import.

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.freeze_panes = "A2"
    for row in rows:
        sheet.append([_cell(value) for value in row])
    for column in sheet.columns:
        widest = max(len(str(cell.value or "")) for cell in column)
        letter = column[0].coordinate.rstrip("1")
        sheet.column_dimensions[letter].width = min(widest, _WIDEST_COLUMN) + 3
        for cell in column:
            if isinstance(cell.value, str):
                cell.data_type, cell.number_format = "s", "@"
            elif isinstance(cell.value, Decimal):
                cell.number_format = "#,##0.00#"
    book.save(content := io.BytesIO())
    return content.getvalue()
