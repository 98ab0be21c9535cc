"""Finds the tests of a placeholder that no special method can catch: `is`, `match` and types."""

import ast
import inspect
import linecache
import re
from collections.abc import Callable, Mapping, Sequence
from types import CodeType, FrameType
from typing import Any

from handrail.errors import DefinitionError
from handrail.graph.placeholder import Placeholder

_MAY_TEST = re.compile(r"\b(is|match|isinstance|type|hasattr)\b")


def refuse_identity_tests(
    body: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    frames: Sequence[FrameType],
) -> None:
    """Look at `body`, as it was called, and at the frames that made nodes."""
    if inspect.isfunction(body) and not body.__module__.startswith("handrail."):
        given = inspect.signature(body).bind(*args, **kwargs).arguments
        _look_at(body.__code__, {**body.__globals__, **_closure(body), **given})
    for frame in frames:
        _look_at(frame.f_code, {**frame.f_globals, **frame.f_locals})


def _closure(body: Any) -> dict[str, Any]:
    found = {}
    for name, cell in zip(body.__code__.co_freevars, body.__closure__ or (), strict=True):
        try:
            found[name] = cell.cell_contents
        except ValueError:  # Not assigned yet.
            continue
    return found


def _look_at(code: CodeType, names: Mapping[str, Any]) -> None:
    source = linecache.getlines(code.co_filename)
    lines = {line for _, _, line in code.co_lines() if line and line <= len(source)}
    if not any(_MAY_TEST.search(source[line - 1]) for line in lines):
        return

    for node in ast.walk(ast.parse("".join(source))):
        if not (tested := _tested_by(node)) or tested[0].lineno not in lines:
            continue
        if any(_is_placeholder(part, names) for part in tested) and not _runs_later(
            tested[0], code
        ):
            test = ast.unparse(node).partition(":\n")[0]
            raise DefinitionError(
                f"`{test}` tests a placeholder, which has no value while the workflow "
                "is traced. Use when(value, lambda found: ..., otherwise=lambda: ...).",
                f"{code.co_filename}:{tested[0].lineno}",
            )


def _tested_by(node: ast.AST) -> Sequence[ast.expr]:
    match node:
        case ast.Compare() if any(isinstance(op, ast.Is | ast.IsNot) for op in node.ops):
            return [node.left, *node.comparators]
        case ast.Match(subject=ast.Tuple(elts=parts)):
            return parts
        case ast.Match(subject=subject):
            return [subject]
        case ast.Call(func=ast.Name(id="isinstance" | "type" | "hasattr"), args=[first, *_]):
            return [first]
    return []


def _runs_later(tested: ast.expr, code: CodeType) -> bool:
    """Whether the test belongs to a lambda on the same line, such as a loop's `until`."""
    return any(
        isinstance(inner, CodeType)
        and inner.co_name == "<lambda>"
        and any(
            (line, column) == (tested.lineno, tested.col_offset)
            for line, _, column, _ in inner.co_positions()
        )
        for inner in code.co_consts
    )


def _is_placeholder(node: ast.expr, names: Mapping[str, Any]) -> bool:
    match node:
        case ast.Name(id=name):
            return isinstance(names.get(name), Placeholder)
        case ast.Attribute(value=inner) | ast.Subscript(value=inner) | ast.NamedExpr(value=inner):
            return _is_placeholder(inner, names)
        case ast.Call(func=ast.Name(id=name)):
            called = names.get(name)
            home = called.__module__ if inspect.isfunction(called) else type(called).__module__
            return home.startswith("handrail.graph.") and name != "context"
    return False
