"""What differs between two texts, line by line."""

import difflib
import re

Line = tuple[str, str]
"""How it is drawn (`added`, `removed`, `place` or `same`), and its text."""

_MOST_LINES = 5000
_MARKS = {"+": "added", "-": "removed", "@": "place"}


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
