"""A table from another system, whose columns go by many names and whose numbers by many forms."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import NoReturn

from handrail import InputError
from handrail.documents import Notation, fold
from handrail.documents.rows import Row, key_of, read_rows

Columns = Mapping[str, str]
"""For each field, the headings that it may go by, parted by commas. The first to occur is used."""

_NUMERIC = ("quantity", "unit_price")
_SUM = re.compile(r"(?:grand|sub)?totals?|sum|summe|gesamt|totaal")
_NOTHING = ("-", "–", "n/a", "null")
_MOST_FAULTS = 10


@dataclass(frozen=True)
class Cells:
    """One row, by field."""

    where: str
    texts: Mapping[str, str]
    exact: Collection[str]
    notation: Notation

    def optional(self, field: str) -> str | None:
        return self.texts.get(field) or None

    def text(self, field: str) -> str:
        return self.optional(field) or self.refuse(f"has no {field.replace('_', ' ')}")

    def number(self, field: str, currency: str | None = None) -> Decimal:
        text, what = self.text(field), field.replace("_", " ")
        if field in self.exact:
            return Decimal(text)
        if re.fullmatch(r"-?\d(?:[.,]\d+)?[Ee][-+]\d\d?", text):
            return Decimal(f"{Decimal(text.replace(',', '.')):f}")
        # Accountants write a negative number as (3) or as 3-.
        negative = re.fullmatch(r"\((.*)\)|(.*\d)-", text)
        digits = (negative[1] or negative[2] or "") if negative else text.removeprefix("+")

        found = self.notation.amounts(digits)
        if len(found) != 1 or found[0].text != digits:
            self.refuse(f"has '{text}' for the {what}, which is not a number")
        if len(readings := found[0].readings) > 1:
            meanings = " or ".join(f"{one.normalize():f}" for one in readings)
            self.refuse(f"has the {what} '{text}', which may be {meanings}: give it two decimals")
        if currency and found[0].currencies and currency not in found[0].currencies:
            self.refuse(f"has the {what} '{text}', but its currency is {currency}")
        return -abs(readings[0]) if negative else readings[0]

    def refuse(self, fault: str) -> NoReturn:
        raise InputError(f"{self.where} {fault}.")


def read_table(
    file: Path, columns: Columns, required: Collection[str], take: Callable[[Cells], None]
) -> None:
    """Hands every row to `take`, and then raises the faults of all of them at once."""
    known = {_key(name) for names in columns.values() for name in names.split(",")}
    wanted = ", ".join(f"'{columns[field].split(',')[0]}'" for field in required)
    rows = read_rows(file, lambda name: _key(name) in known, f"the columns {wanted}")
    headings = _headings(rows, columns)
    if missing := [field for field in required if field not in headings]:
        raise InputError(
            f"{file.name} has no column '{columns[missing[0]].split(',')[0]}'. "
            f"Give one of its columns such a heading: {columns[missing[0]]}."
        )

    table = [(row, {f: _text(row, name) for f, name in headings.items()}) for row in rows]
    exact = [{f for f, name in headings.items() if _is_exact(row, name)} for row in rows]
    typed = (
        texts.get(field, "")
        for (_, texts), sure in zip(table, exact, strict=True)
        for field in _NUMERIC
        if field not in sure
    )
    notation = Notation(_decimal_mark(list(typed)))

    faults = []
    for (row, texts), sure in zip(table, exact, strict=True):
        if any(texts.values()) and not _is_sum(texts):
            try:
                take(Cells(row.where.replace(str(file), file.name), texts, sure, notation))
            except InputError as error:
                faults.append(str(error))
    if faults:
        more = [f"And {len(faults) - _MOST_FAULTS} more."] * (len(faults) > _MOST_FAULTS)
        raise InputError(" ".join([*faults[:_MOST_FAULTS], *more, "Nothing was imported."]))


def _key(heading: str) -> str:
    """A unit in brackets is left on, since `Price (gross)` is not `Price`."""
    return key_of(fold(heading))


def _headings(rows: list[Row], columns: Columns) -> dict[str, str]:
    present: dict[str, str] = {}
    for name in dict.fromkeys(name for row in rows for name in row.values):
        if (first := present.setdefault(_key(name), name)) != name:
            raise InputError(f"The columns '{first}' and '{name}' have one name. Remove one.")
    named = {
        field: [present[key] for key in map(_key, names.split(",")) if key in present]
        for field, names in columns.items()
    }
    return {field: names[0] for field, names in named.items() if names}


def _text(row: Row, heading: str) -> str:
    value = row.values.get(heading)
    text = " ".join(re.sub(r"[\x00-\x1f]", " ", str("" if value is None else value)).split())
    # A program that writes ="007" does so to keep the zeros.
    text = re.sub(r'^="(.*)"$', r"\1", text)
    return "" if text.casefold() in _NOTHING else text


def _is_exact(row: Row, heading: str) -> bool:
    return heading in row.numbers or type(row.values.get(heading)) in (int, float)


def _decimal_mark(numbers: list[str]) -> str | None:
    """The mark of those that can be read in one way only, if they all agree."""
    plain = (re.search(r"([.,])(?:\d\d?|\d{4,})\D*$|^\D*0([.,])", text) for text in numbers)
    marks = {found[1] or found[2] for found in plain if found}
    return marks.pop() if len(marks) == 1 else None


def _is_sum(texts: Mapping[str, str]) -> bool:
    words = [text for field, text in texts.items() if text and field not in _NUMERIC]
    # "Total" with an account or an order beside it is a company.
    return len(words) == 1 and bool(_SUM.fullmatch(key_of(words[0])))
