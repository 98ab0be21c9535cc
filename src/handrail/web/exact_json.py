"""Reading JSON from outside, without losing a digit or letting in what cannot be stored."""

import json
from decimal import Decimal
from typing import Any

from pydantic_core import from_json


def read_json(text: str | bytes) -> Any:
    """A number that a float would round stays text, which a Decimal field takes whole."""
    if isinstance(text, bytes):
        text = text.decode(json.detect_encoding(text))
    # Stricter than `json` about depth and about halves of characters.
    from_json(text, allow_inf_nan=False)
    return json.loads(text, parse_float=_fraction)


def _fraction(digits: str) -> float | str:
    number = float(digits)
    return number if len(digits) < 100 and Decimal(str(number)) == Decimal(digits) else digits
