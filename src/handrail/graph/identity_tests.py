"""Finds `x is None` on a placeholder: the one misuse that no special method can catch."""

import ast
import inspect
import linecache
from collections.abc import Callable, Mapping, Sequence
from types import CodeType, FrameType
from typing import Any

from handrail.errors import DefinitionError
from handrail.graph.placeholder import Placeholder


def refuse_identity_tests(
    body: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    frames: Sequence[FrameType],
) -> None:
    """Look at `body`, as it was called, and at the frames that made nodes."""
    if inspect.isfunction(body):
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
    if not any(" is " in source[line - 1] for line in lines):
        return

    for node in ast.walk(ast.parse("".join(source))):
        if (
            isinstance(node, ast.Compare)
            and node.lineno in lines
            and any(isinstance(operator, ast.Is | ast.IsNot) for operator in node.ops)
            and any(_is_placeholder(side, names) for side in (node.left, *node.comparators))
            and not _runs_later(node, code)
        ):
            raise DefinitionError(
                f"`{ast.unparse(node)}` tests a placeholder, which has no value while the workflow "
                "is traced. Use when(value, lambda found: ..., otherwise=lambda: ...).",
                f"{code.co_filename}:{node.lineno}",
            )


def _runs_later(test: ast.Compare, code: CodeType) -> bool:
    """Whether the test belongs to a lambda on the same line, such as a loop's `until`."""
    return any(
        isinstance(inner, CodeType)
        and inner.co_name == "<lambda>"
        and any(
            (line, column) == (test.left.lineno, test.left.col_offset)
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
