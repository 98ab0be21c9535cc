"""The cells of an xlsx workbook, as text."""

import io
import re
import warnings
import zipfile
from contextlib import closing
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import openpyxl

from handrail.errors import InputError

_MOST_BYTES = 200_000_000
_MOST_COLUMNS = 200


class NumberCell(str):
    """A cell that holds a number, and not a text that looks like one."""


def read_sheets(data: bytes, file: Path) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet. A formula gives the result that was saved with it."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(part.file_size for part in archive.infolist())
        if size <= _MOST_BYTES:
            return _sheets(data)
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise.
        raise InputError(f"{file} is not a whole xlsx workbook. Save it as xlsx or CSV.") from None
    raise InputError(f"{file} unpacks to more than the limit of 200 MB. Split it.")


def _sheets(data: bytes) -> dict[str, list[list[str]]]:
    sheets = {}
    with (
        warnings.catch_warnings(action="ignore", category=UserWarning),
        closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book,
    ):
        sheet: Any
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # Some programs state a size that would cut rows off.
                sheets[sheet.title] = [[*map(_text, row[:_MOST_COLUMNS])] for row in sheet.rows]
    return sheets


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int() if re.fullmatch("00+", cell.number_format or ""):
            return NumberCell(f"{value:0{len(cell.number_format)}}")
        case int() | float():
            # A spreadsheet keeps 15 digits, and the rest is the noise of binary fractions.
            return NumberCell(f"{Decimal(format(value, '.15g')):f}")
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value).strip()
