"""How far a long measurement has come: a bar in a terminal, and a line now and then in a log."""

import sys
import time
from collections import Counter
from typing import Self

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from handrail.cli import output

_LOG_SECONDS = 10


class Tally:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._total = 0
        self._logged = time.monotonic()
        self._bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.description}", markup=False),
            console=output.console(stderr=True),
            transient=True,
            disable=not sys.stderr.isatty(),
        )
        self._task = self._bar.add_task("", total=None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def begin(self, total: int) -> None:
        self._total = total
        self._bar.update(self._task, total=total)
        self._bar.start()

    def add(self, outcome: str) -> None:
        self._counts[outcome.replace("_", " ")] += 1
        counts = ", ".join(f"{count:,} {name}" for name, count in self._counts.items())
        self._bar.update(self._task, advance=1, description=counts)
        if self._bar.disable and time.monotonic() > self._logged + _LOG_SECONDS:
            self._logged = time.monotonic()
            output.note(f"{self._counts.total():,} of {self._total:,}: {counts}")
