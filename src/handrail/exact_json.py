"""Reading JSON from outside, without losing a digit or letting in what cannot be stored."""

import json
from collections import Counter
from decimal import Decimal
from typing import Any

from pydantic_core import from_json


def read_json(text: str | bytes) -> Any:
    """Raises a `ValueError`. A number that a float would round stays text, for a Decimal field."""
    if isinstance(text, bytes):
        text = text.decode(json.detect_encoding(text))
    try:
        # Stricter than `json` about depth and about halves of characters.
        from_json(text.encode(), allow_inf_nan=False)
    except ValueError as error:
        if "recursion limit" in str(error):
            raise ValueError("it is nested beyond any usable depth") from None
        raise
    return json.loads(text, parse_float=_fraction, object_pairs_hook=_once_each)


def _fraction(digits: str) -> float | str:
    number = float(digits)
    try:
        return number if Decimal(repr(number)) == Decimal(digits) else digits
    except ArithmeticError:
        raise ValueError(f"the number {digits:.30} is out of range") from None


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        twice = Counter(name for name, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"it has {twice!r:.60} twice")
    return found
