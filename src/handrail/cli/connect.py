"""The engine that a command works with, and the person on whose behalf it does."""

import getpass
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from handrail.cli import output

if TYPE_CHECKING:
    from handrail.engine.engine import Engine
    from handrail.engine.observer import Observer
    from handrail.engine.reviewers import Reviewer


@contextmanager
def engine(*, model: str | None = None, progress: bool = False) -> Iterator["Engine"]:
    """Print results after the block: inside it, standard output leads to standard error."""
    from handrail.engine.engine import Engine

    with ExitStack() as stack:
        stack.enter_context(output.users_code())
        observers: list[Observer] = []
        if progress and sys.stderr.isatty():
            from handrail.cli.progress import Progress

            observers.append(stack.enter_context(Progress()))
        try:
            yield stack.enter_context(Engine(model=model, observers=observers))
        except KeyboardInterrupt:
            output.note("Interrupted. Nothing is lost: see `handrail runs list`, and resume.")
            raise


def person(engine: "Engine", name: str | None) -> "Reviewer | str":
    if name is not None:
        return name
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
