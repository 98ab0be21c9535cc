"""`handrail run`: one run, or a batch."""

import hashlib
import json
import os
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from handrail.cli import connect, output
from handrail.cli.options import As, AsJson, Flow, Model
from handrail.cli.parsing import parse_json, parse_typed, read_bytes, read_json
from handrail.errors import InputError

if TYPE_CHECKING:
    from handrail.engine.engine import Engine
    from handrail.engine.loading import AnyWorkflow
    from handrail.engine.reviewers import Reviewer
    from handrail.engine.views import Run


class Item(NamedTuple):
    label: str
    own: dict[str, Any]
    """The parameters that it does not share with the rest of its batch."""


def run(
    flow: Flow,
    values: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[VALUE|NAME=VALUE]...",
            help="A bare value, such as a file, is the first parameter. Several make a batch.",
        ),
    ] = None,
    given: Annotated[
        str | None, typer.Option("--input", metavar="JSON", help="The parameters; or @FILE, or -.")
    ] = None,
    batch: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="JSON Lines: the parameters of one run each."),
    ] = None,
    key: Annotated[
        str | None,
        typer.Option(
            "--key", metavar="KEY", help="The same key gives the same run. In a batch, a prefix."
        ),
    ] = None,
    model: Model = None,
    name: As = None,
    as_json: AsJson = False,
) -> None:
    """Run a workflow until it ends or waits for a person."""
    with connect.engine(model=model, progress=True) as engine:
        workflow = engine.catalogue.find(flow)
        shared, items = _batch(workflow, values or [], given, batch)
        by = connect.person(engine, name)
        if len(items) == 1 and batch is None:
            in_batch = f"{key}:{_identity(items[0])}"
            key = in_batch if key and engine.journal.find(workflow.name, in_batch) else key
            only = until_free(
                engine, engine.submit(workflow, shared | items[0].own, key=key, by=by)
            )
            outcomes = None
        else:
            outcomes = {}
            for (label, own), suffix in zip(items, _key_suffixes(items), strict=True):
                try:
                    outcome: Run[Any] | InputError = until_free(
                        engine, _submit_item(engine, workflow, shared | own, key, suffix, by)
                    )
                except InputError as error:
                    outcome = error
                outcomes[label] = outcome
                output.note(f"{label}: {summary(outcome)}")

    if outcomes is None:
        output.report(only, as_json)
    _report_batch(outcomes, as_json)


def _submit_item(
    engine: "Engine",
    workflow: "AnyWorkflow",
    inputs: dict[str, Any],
    key: str | None,
    suffix: str,
    by: "Reviewer | str",
) -> "Run[Any]":
    # A pattern such as *.pdf may have matched this item alone before, under the key as it is.
    if key and "#" not in suffix and engine.journal.find(workflow.name, key):
        with suppress(InputError):
            return engine.submit(workflow, inputs, key=key, by=by)
    return engine.submit(workflow, inputs, key=key and f"{key}:{suffix}", by=by)


def until_free(engine: "Engine", run: "Run[Any]") -> "Run[Any]":
    """Another process may be at the same key. Wait for it, and take over if it dies."""
    while run.status == "running" and not run.history.launcher:
        time.sleep(0.2)
        run = engine.wake(run.id)
    return run


def summary(outcome: "Run[Any] | InputError") -> str:
    if isinstance(outcome, InputError):
        return f"refused. {outcome}"
    why = outcome.tasks[0].reason if outcome.tasks else outcome.error
    return f"{outcome.status} ({outcome.id}){f'. {why}' if why else ''}"


def _report_batch(outcomes: "dict[str, Run[Any] | InputError]", as_json: bool) -> None:
    documents, codes = [], []
    for label, outcome in outcomes.items():
        if isinstance(outcome, InputError):
            documents.append(
                {"id": None, "status": "refused", "item": label, "error": str(outcome)}
            )
            codes.append(output.WRONG_INPUT)
        else:
            documents.append(outcome.as_json() | {"item": label})
            codes.append(output.exit_code(outcome))

    statuses = [document["status"] for document in documents]
    if as_json:
        output.print_json(documents)
    else:
        print(", ".join(f"{statuses.count(s)} {s}" for s in dict.fromkeys(statuses)) + ".")
    sys.exit(min((code for code in codes if code), default=output.DONE))


def _batch(
    workflow: "AnyWorkflow", values: Sequence[str], given: str | None, file: Path | None
) -> tuple[dict[str, Any], list[Item]]:
    shared = {} if given is None else _object(read_json(given, "--input"), "--input")
    bare, named = [], set[str]()
    for value in values:
        name, equals, text = value.partition("=")
        if equals and name in named:
            raise InputError(f"'{name}' is given twice. For a batch, give the values bare.")
        if equals and name in workflow.inputs:
            named.add(name)
            shared[name] = _typed(workflow, name, text)
        elif equals and name.isidentifier() and not os.path.exists(value):  # noqa: PTH110
            raise InputError(
                f"{workflow.name} has no parameter '{name}'. It takes: "
                f"{', '.join(workflow.inputs) or 'none'}. If this is a value, put NAME= before it."
            )
        else:
            bare.append(value)

    if file is not None:
        if bare:
            raise InputError("Give either bare values or --batch, not both.")
        return shared, _lines(file)
    if not bare:
        return shared, [Item("", {})]
    if (first := next((name for name in workflow.inputs if name not in shared), None)) is None:
        raise InputError(f"{workflow.name} has no parameter left for {bare[0]!r}.")
    items = (Item(text, {first: _typed(workflow, first, text)}) for text in bare)
    return shared, list({_identity(item): item for item in items}.values())


def _key_suffixes(items: Sequence[Item]) -> Iterator[str]:
    """By content, not by place, so that a batch may gain, lose or reorder items and run again."""
    seen: Counter[str] = Counter()
    for item in items:
        seen[identity := _identity(item)] += 1
        yield identity if seen[identity] == 1 else f"{identity}#{seen[identity]}"


def _identity(item: Item) -> str:
    spelled = {
        name: os.path.realpath(value) if isinstance(value, str) and os.path.isfile(value) else value  # noqa: PTH113
        for name, value in item.own.items()
    }
    return hashlib.sha256(json.dumps(spelled, sort_keys=True).encode()).hexdigest()[:24]


def _typed(workflow: "AnyWorkflow", name: str, text: str) -> Any:
    from handrail.graph.schema_paths import holds_text

    return parse_typed(text, is_text=holds_text(workflow.inputs[name].codec.schema, ""))


def _lines(file: Path) -> list[Item]:
    from handrail.documents.plain import decode

    found = []
    for number, line in enumerate(re.split(r"\r\n?|\n", decode(read_bytes(file), file)), 1):
        if line.strip():
            where = f"Line {number} of {file}"
            found.append(Item(f"line {number}", _object(parse_json(line, where), where)))
    if not found:
        raise InputError(f"{file} is empty. Give one JSON object of parameters on each line.")
    return found


def _object(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f'{what} must be a JSON object of parameters, such as {{"name": 1}}.')
    return value
