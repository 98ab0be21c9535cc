"""What differs between two texts, line by line."""

import difflib
import re

Line = tuple[str, str]
"""How it is drawn (`added`, `removed`, `place` or `same`), and its text."""

_MOST_LINES = 5000
_MARKS = {"+": "added", "-": "removed", "@": "place"}
# Control characters but the tab, and those that break a line or turn its direction.
_UNSEEN = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def line_changes(before: str, after: str) -> list[Line]:
    old, new = before.splitlines(), after.splitlines()
    if max(len(old), len(new)) > _MOST_LINES:
        return [("place", f"Over {_MOST_LINES:,} lines: too long to compare here.")]
    return _coloured(list(difflib.unified_diff(old, new, lineterm=""))[2:])


def patch_lines(patch: str) -> list[Line]:
    """As git counts them. Were any other break to end a line, its rest could pose as removed."""
    return _coloured([line.removesuffix("\r") for line in patch.removesuffix("\n").split("\n")])


def is_patch(text: str) -> bool:
    return bool(re.search(r"^@@ -\d+(,\d+)? \+\d+(,\d+)? @@", text, re.MULTILINE))


def is_rewrite(before: str, after: str) -> bool:
    """Whether `after` is `before` with some lines changed, as mended code is."""
    old, new = (set(text.splitlines()) - {""} for text in (before, after))
    return before != after and len(old) > 1 and len(old & new) * 2 >= min(len(old), len(new)) > 0


def _coloured(lines: list[str]) -> list[Line]:
    return [(_MARKS.get(line[:1], "same"), _UNSEEN.sub(_spelt_out, line)) for line in lines]


def _spelt_out(found: re.Match[str]) -> str:
    return found[0].encode("unicode_escape").decode()
