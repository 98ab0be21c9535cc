"""JSON and `NAME=VALUE` pairs from the command line."""

import json
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any, NoReturn

from handrail.errors import InputError


def read_json(given: str, what: str) -> Any:
    """`given` is JSON, or `@FILE`, or `-` for standard input."""
    if given == "-":
        return parse_json(sys.stdin.buffer.read(), what)
    if given.startswith("@"):
        return parse_json(read_bytes(Path(given[1:])), given[1:])
    return parse_json(given, what)


def read_bytes(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None


def parse_json(text: str | bytes, what: str) -> Any:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is not a number")

    try:
        return json.loads(text, parse_float=_exact, parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{what} is not valid JSON: {error}.") from None


def _exact(number: str) -> float | str:
    """As text where a float would lose digits, so that a Decimal field gets them all."""
    return float(number) if Decimal(repr(float(number))) == Decimal(number) else number


def parse_typed(text: str, *, is_text: bool) -> Any:
    """What a person typed for one field: JSON, unless the field is known to hold text."""
    if is_text and text != "null":
        return text
    try:
        return parse_json(text, "It")
    except InputError:
        return text
