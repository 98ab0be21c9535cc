"""Where a JSON Schema holds others, so that a field named `pattern` is not read as a keyword."""

from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import unquote

from handrail.graph.schema_paths import Schema

_BY_NAME = ("properties", "patternProperties", "$defs", "definitions")
_IN_PLACE = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf")


def rewrite(schema: Any, change: Callable[[dict[str, Any]], dict[str, Any]]) -> Any:
    """A copy in which every schema has been through `change`, the innermost first."""
    if isinstance(schema, list):
        return [rewrite(part, change) for part in schema]
    if not isinstance(schema, Mapping):
        return schema

    copy = dict(schema)
    for keyword in copy.keys() & _BY_NAME:
        copy[keyword] = {name: rewrite(part, change) for name, part in copy[keyword].items()}
    for keyword in copy.keys() & _IN_PLACE:
        copy[keyword] = rewrite(copy[keyword], change)
    return change(copy)


def types_of(schema: Schema) -> list[str]:
    declared = schema.get("type", [])
    return [declared] if isinstance(declared, str) else list(declared)


def follow(reference: str, root: Schema) -> Any:
    """What a `$ref` points at within `root`, or None."""
    if reference != "#" and not reference.startswith("#/"):
        return None
    found: Any = root
    for part in unquote(reference).split("/")[1:]:
        name = part.replace("~1", "/").replace("~0", "~")
        try:
            found = found[int(name)] if isinstance(found, list) else found[name]
        except (LookupError, TypeError, ValueError):
            return None
    return found
