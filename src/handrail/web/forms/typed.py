"""One control's text, to and from a value. An amount never passes through a float."""

import json
import math
import re
from typing import Any

from handrail.documents import Notation
from handrail.exact_json import read_json
from handrail.web.forms.shapes import Kind

_PLAIN_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_WRITTEN_NUMBER = re.compile(r"[-−(]?\d[\d\s.,'’]*[-)]?")
_LONGEST = 100


def text_of(kind: Kind, value: Any) -> str:
    if value is None:
        return ""
    if kind == "json":
        return json.dumps(value, indent=2, ensure_ascii=False)
    if kind == "choice" or not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return as_posted(value)


def as_posted(text: str) -> str:
    """Text as a browser gives it back, so that an untouched field is known for one."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")


def value_of(kind: Kind, text: str, before: Any) -> Any:
    """Raises a `ValueError` that tells the person what to type."""
    match kind:
        case "decimal":
            return _number(text)
        case "number" | "integer":
            return _json_number(_number(text), whole=kind == "integer")
        case "date":
            return _date(text.strip())
        case "choice":
            return read_json(text)
        case "json":
            return _json_or_text(text.strip())
    if "\n" not in text.strip():
        return text.strip()
    return text.replace("\n", "\r\n") if isinstance(before, str) and "\r\n" in before else text


def _number(text: str) -> str:
    """The form shows a point before the decimals, so a lone point is always that."""
    text = text.strip()
    if len(text) <= _LONGEST and _PLAIN_NUMBER.fullmatch(text):
        return text.removeprefix("+")
    written = len(text) <= _LONGEST and _WRITTEN_NUMBER.fullmatch(text)
    found = Notation().amounts(text) if written else []
    if len(found) != 1 or _digits(found[0].text) != _digits(text):
        raise ValueError("This is not a number. Write it like 1234.50.")
    if found[0].ambiguous:
        raise ValueError(f"This can mean {_either(found[0].readings)}. Type the one you mean.")
    return str(found[0].value)


def _json_number(text: str, *, whole: bool) -> int | float:
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    if whole:
        raise ValueError("This takes a whole number, such as 1200.")
    if not math.isfinite(number := float(text)):
        raise ValueError("This number is too large.")
    return number


def _date(text: str) -> str:
    found = Notation().dates(text) if len(text) <= _LONGEST else []
    if len(found) != 1 or _digits(found[0].text) != _digits(text):
        raise ValueError("This is not a date. Write it like 2026-03-31.")
    if found[0].ambiguous:
        raise ValueError(f"This can mean {_either(found[0].readings)}. Type the one you mean.")
    return found[0].value.isoformat()


def _json_or_text(text: str) -> Any:
    try:
        return read_json(text)
    except ValueError as error:
        if text.startswith(("{", "[", '"')):
            raise ValueError(f"This is not valid JSON: {error}.") from None
        return text


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _either(readings: tuple[Any, ...]) -> str:
    return " or ".join(map(str, readings))
