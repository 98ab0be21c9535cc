"""Several runs under one key.

Each item is keyed by its content, not by its place, so that a batch may gain, lose or reorder items
and run again. An item is the same run alone and among others, as `*.pdf` may match one file today
and two tomorrow.
"""

import hashlib
import json
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from handrail.engine.internal import InternalEngine
from handrail.engine.loading import AnyWorkflow
from handrail.engine.reviewers import Reviewer
from handrail.engine.views import Run, history_of
from handrail.errors import InputError

Parameters = Mapping[str, Any]


@dataclass(frozen=True)
class Batch:
    """An item is the parameters that it does not share with the others."""

    engine: InternalEngine
    workflow: AnyWorkflow
    shared: Parameters
    key: str | None
    by: Reviewer | str

    def run_alone(self, item: Parameters) -> Run[Any]:
        among_others = f"{self.key}:{identity(item)}"
        return self._run(item, among_others if self.key and self._has(among_others) else self.key)

    def run_each(self, items: Iterable[Parameters]) -> Iterator[Run[Any] | InputError]:
        """It goes on past an item that is refused."""
        seen: Counter[str] = Counter()
        for item in items:
            seen[own := identity(item)] += 1
            try:
                yield self._run_among_others(item, own, seen[own])
            except InputError as error:
                yield error

    def _run_among_others(self, item: Parameters, own: str, times: int) -> Run[Any]:
        if self.key and times == 1 and self._has(self.key):
            with suppress(InputError):  # It was another item that ran alone.
                return self._run(item, self.key)
        suffix = own if times == 1 else f"{own}#{times}"
        return self._run(item, self.key and f"{self.key}:{suffix}")

    def _has(self, key: str) -> bool:
        return self.engine.journal.find(self.workflow.name, key) is not None

    def _run(self, item: Parameters, key: str | None) -> Run[Any]:
        run = self.engine.submit(self.workflow, {**self.shared, **item}, key=key, by=self.by)
        return until_free(self.engine, run)


def until_free(engine: InternalEngine, run: Run[Any]) -> Run[Any]:
    """Another process may be at the same key. Wait for it, and take over if it dies."""
    while run.status == "running" and not history_of(run).launcher:
        time.sleep(0.2)
        run = engine.wake(run.id)
    return run


def identity(item: Parameters) -> str:
    """It is stored in keys, so it may never change."""
    spelled = {
        name: os.path.realpath(value) if isinstance(value, str) and os.path.isfile(value) else value  # noqa: PTH113
        for name, value in item.items()
    }
    return hashlib.sha256(json.dumps(spelled, sort_keys=True).encode()).hexdigest()[:24]
