"""What differs between two values, field by field, and between two texts, line by line."""

import difflib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from handrail.web.wording import label

Line = tuple[str, str]
"""How it is drawn (`added`, `removed`, `place` or `same`), and its text."""

_MOST_LINES = 5000
_MARKS = {"+": "added", "-": "removed", "@": "place"}


@dataclass(frozen=True)
class Change:
    label: str
    before: str
    after: str

    @property
    def lines(self) -> list[Line]:
        return line_changes(self.before, self.after) if "\n" in self.before + self.after else []


def changes(before: Any, after: Any, trail: tuple[str, ...] = ()) -> Iterator[Change]:
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before | after:
            yield from changes(before.get(name), after.get(name), (*trail, label(name)))
    elif isinstance(before, list) and isinstance(after, list):
        for number, old, new in _rows_that_differ(before, after):
            yield from changes(old, new, (*trail, f"row {number + 1}"))
    elif before != after:
        yield Change(", ".join(trail) or "Value", in_words(before), in_words(after))


def line_changes(before: str, after: str) -> list[Line]:
    old, new = before.splitlines(), after.splitlines()
    if max(len(old), len(new)) > _MOST_LINES:
        return [("place", f"Over {_MOST_LINES:,} lines: too long to compare here.")]
    return coloured(list(difflib.unified_diff(old, new, lineterm=""))[2:])


def coloured(lines: list[str]) -> list[Line]:
    return [(_MARKS.get(line[:1], "same"), line) for line in lines]


def is_patch(text: str) -> bool:
    return bool(re.search(r"^@@ -\d+(,\d+)? \+\d+(,\d+)? @@", text, re.MULTILINE))


def is_rewrite(before: str, after: str) -> bool:
    """Whether `after` is `before` with some lines changed, as mended code is."""
    old, new = (set(text.splitlines()) - {""} for text in (before, after))
    return before != after and len(old) > 1 and len(old & new) * 2 >= min(len(old), len(new)) > 0


def _rows_that_differ(before: list[Any], after: list[Any]) -> Iterator[tuple[int, Any, Any]]:
    """Aligned first, so that one removed row does not show as a change to all that follow."""
    old, new = ([json.dumps(row, sort_keys=True) for row in rows] for rows in (before, after))
    for verb, start, end, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if verb != "equal":
            for offset, pair in enumerate(zip_longest(before[start:end], after[first:last])):
                yield (first if first + offset < last else start) + offset, *pair


def in_words(value: Any) -> str:
    if isinstance(value, dict):
        parts = {name: in_words(part) for name, part in value.items()}
        return "; ".join(f"{label(name)}: {part}" for name, part in parts.items() if part)
    if isinstance(value, list):
        return " | ".join(map(in_words, value))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)
