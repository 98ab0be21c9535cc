"""What differs between two values, field by field, in words for a person."""

import difflib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from handrail.wording import label


@dataclass(frozen=True)
class Change:
    label: str
    before: str
    after: str

    def __str__(self) -> str:
        return f"{self.label}: {self.before or 'empty'} → {self.after or 'empty'}"


def changes(before: Any, after: Any, trail: tuple[str, ...] = ()) -> Iterator[Change]:
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before | after:
            yield from changes(before.get(name), after.get(name), (*trail, label(name)))
    elif isinstance(before, list) and isinstance(after, list):
        for number, old, new in _rows_that_differ(before, after):
            yield from changes(old, new, (*trail, f"row {number + 1}"))
    elif before != after:
        yield Change(", ".join(trail) or "Value", in_words(before), in_words(after))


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
