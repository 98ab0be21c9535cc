"""Declaring a sweep: many runs of one workflow inside one flow run."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from handrail.errors import DefinitionError
from handrail.graph.workflows import Workflow


@dataclass(frozen=True)
class Item:
    """The inputs of one run. Its `key` is run once, however many sweeps find it."""

    key: str
    inputs: Mapping[str, Any]
    name: str | None = None


@dataclass(frozen=True)
class Later:
    """Something that a sweep saw and left alone. The artifact says `why`."""

    name: str
    why: str


Finder = Callable[..., Iterable[Item | Later]]


@dataclass(frozen=True)
class Sweep:
    find: Finder
    workflow: Workflow[..., Any]
    every: timedelta | None
    concurrency: int

    @property
    def name(self) -> str:
        return self.find.__name__


def sweep(
    workflow: Workflow[..., Any], /, *, every: timedelta | None = None, concurrency: int = 4
) -> Callable[[Finder], Sweep]:
    """Declare a function that yields the items to run `workflow` on. Put it in `flows/`.

    Its parameters become the form in Prefect. `every` is the schedule that it is first deployed
    with; from then on the schedule is Prefect's to change.
    """
    if not isinstance(workflow, Workflow):
        raise DefinitionError("A sweep names its workflow: write @sweep(my_workflow).")
    if every is not None and not (isinstance(every, timedelta) and every > timedelta(0)):
        raise DefinitionError("every= is a length of time, such as timedelta(minutes=10).")
    if concurrency < 1:
        raise DefinitionError("concurrency= is how many runs go at a time: at least 1.")

    def declare(find: Finder) -> Sweep:
        if inspect.iscoroutinefunction(find) or inspect.isasyncgenfunction(find):
            raise DefinitionError(f"The sweep {find.__name__} is async. Declare it with def.")
        return Sweep(find, workflow, every, concurrency)

    return declare


def imported_sweeps(folder: Path) -> dict[str, Sweep]:
    """Those in the modules of `folder` that have been imported."""
    found: dict[str, Sweep] = {}
    for module in list(sys.modules.values()):
        names = getattr(module, "__dict__", {})
        file = names.get("__file__")
        if not isinstance(file, str) or not Path(file).is_relative_to(folder):
            continue
        for value in names.values():
            if isinstance(value, Sweep) and found.setdefault(value.name, value) is not value:
                raise DefinitionError(f"Two sweeps in flows/ are called {value.name}. Rename one.")
    return found
