"""One row of a table, whose cells are read as text, numbers or dates."""

import datetime
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import NoReturn

from handrail.documents.amounts import Amount, find_currencies
from handrail.documents.notation import Notation
from handrail.errors import InputError


class TableRow:
    """A row that `read_table` hands over. What cannot be read is refused, with the row's line."""

    def __init__(
        self,
        where: str,
        cells: Mapping[str, str],
        headings: Mapping[str, str],
        exact: Collection[str],
        notation: Notation,
    ) -> None:
        self._where = where
        self._cells = cells
        self._headings = headings
        self._exact = exact
        self._notation = notation

    def __contains__(self, field: str) -> bool:
        """Whether the table has this column, be the cell empty or not."""
        return field in self._headings

    def get(self, field: str) -> str:
        """The cell's text, which is empty if the cell is, or if there is no such column."""
        return self._cells.get(field, "")

    def text(self, field: str) -> str:
        """The text of a cell that must be filled."""
        return self.get(field) or self.refuse(f"has no {_in_words(field)}")

    def number(self, field: str) -> Decimal:
        """Reads `1.234,50 €` and the like. `(3)`, `3-` and `3 DR` are negative; `3 CR` is not."""
        text, what = self.text(field), _in_words(field)
        if field in self._exact:
            return Decimal(text)
        if (amount := amount_in(text, self._notation)) is None:
            self.refuse(f"has '{text}' for the {what}, which is not a number")
        if amount.ambiguous:
            meanings = " or ".join(f"{one.normalize():f}" for one in amount.readings)
            self.refuse(f"has the {what} '{text}', which may be {meanings}: give it two decimals")
        return amount.value

    def currencies(self, field: str) -> tuple[str, ...]:
        """The ISO codes that a sign in the cell, or else in its heading, can stand for."""
        places = (self.get(field), self._headings.get(field, ""))
        return next((sign.readings for place in places for sign in find_currencies(place)), ())

    def date(self, field: str, *, day_first: bool | None = None) -> datetime.date:
        """`03/04/2026` is read by `day_first`, else like the table's other dates, else refused."""
        text, what = self.text(field), _in_words(field)
        with suppress(ValueError):
            return datetime.datetime.fromisoformat(text).date()
        notation = self._notation if day_first is None else Notation(day_first=day_first)
        if len(found := notation.dates(text)) != 1:
            self.refuse(f"has '{text}' for the {what}, which is not a date")
        if found[0].ambiguous:
            meanings = " or ".join(map(str, found[0].readings))
            self.refuse(f"has the {what} '{text}', which may be {meanings}: write the year first")
        return found[0].value

    def refuse(self, fault: str) -> NoReturn:
        """Refuses the row. `fault` goes on from "Line 3 of orders.csv", as in "has no price"."""
        raise InputError(f"{self._where} {fault}.")


def amount_in(cell: str, notation: Notation) -> Amount | None:
    """None unless the cell holds a number and nothing else."""
    if re.fullmatch(r"-?\d(?:[.,]\d+)?[Ee][-+]\d\d?", cell):
        return Amount(cell, 0, len(cell), (Decimal(f"{Decimal(cell.replace(',', '.')):f}"),))

    negative = re.fullmatch(r"\((.*)\)|(.*\d) ?(?:-|(?i:DR))|[-−–] ?(.*)", cell)
    digits = "".join(negative.groups("")) if negative else re.sub(r"^\+ ?| ?(?i:CR)$", "", cell)
    found = notation.amounts(digits)
    if len(found) != 1 or found[0].text != digits:
        return None
    return Amount(cell, 0, len(cell), tuple(-abs(n) if negative else n for n in found[0].readings))


def _in_words(field: str) -> str:
    return field.replace("_", " ")
