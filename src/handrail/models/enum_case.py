"""Claude can change the letter case of an enum's value. This puts it back."""

import json
import re
from collections.abc import Iterator
from typing import Any

from handrail.graph.schema_paths import Schema
from handrail.models.subschemas import types_of

_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


class _Fields(list[tuple[str, Any]]):
    """An object as it was written: in order, and with any key that comes twice."""


def mend_enum_case(text: str, schema: Schema) -> str:
    """`schema` comes from `portable.translate`.

    Strings are swapped in place, because writing the JSON anew would round its numbers.
    """
    try:
        strings = iter(list(_strings(json.loads(text, object_pairs_hook=_Fields), [schema])))
    except (ValueError, RecursionError):
        return text

    def swap(written: re.Match[str]) -> str:
        mended = next(strings)
        return written[0] if mended is None else json.dumps(mended, ensure_ascii=False)

    return _STRING.sub(swap, text)


def _strings(value: Any, schemas: list[Schema]) -> Iterator[str | None]:
    """For each key and string in the order written, its replacement or None."""
    arms = [arm for schema in schemas for arm in _arms(schema)]
    if isinstance(value, _Fields):
        for name, field in value:
            yield None
            known = [arm["properties"][name] for arm in arms if name in arm.get("properties", ())]
            yield from _strings(field, known)
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, [arm["items"] for arm in arms if "items" in arm])
    elif isinstance(value, str):
        yield _meant(value, arms)


def _arms(schema: Schema) -> Iterator[Schema]:
    if "anyOf" not in schema:
        yield schema
    for arm in schema.get("anyOf", ()):
        yield from _arms(arm)


def _meant(value: str, arms: list[Schema]) -> str | None:
    if any("string" in types_of(arm) and not arm.keys() & {"enum", "const"} for arm in arms):
        return None
    alike = {
        choice
        for arm in arms
        for choice in arm.get("enum", [arm.get("const")])
        if isinstance(choice, str) and choice.casefold() == value.casefold()
    }
    return alike.pop() if len(alike) == 1 and value not in alike else None
