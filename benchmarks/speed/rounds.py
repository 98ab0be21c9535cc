"""Runs a row's cases by turns, so that a load which drifts weighs on all of them alike."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from benchmarks.speed.rows import Case, Result, Row

_ROOT = Path(__file__).parents[2]
_NOT_INHERITED = ("HANDRAIL_", "OTEL_", "OPENAI_", "ANTHROPIC_", "LANGSMITH_", "LANGCHAIN_", "DBOS")


class Process:
    def __init__(self, name: str, child: "subprocess.Popen[str]") -> None:
        self._name = name
        self._child = child

    def answer(self) -> Any:
        assert self._child.stdout
        if not (line := self._child.stdout.readline()):
            sys.exit(
                f"{self._name} failed, with the error above. No figures are given for its row."
            )
        return json.loads(line)

    def take_turn(self) -> Any:
        print(file=self._child.stdin, flush=True)
        return self.answer()


def measure(row: Row, peers: str, disk: Path) -> dict[Case, Result]:
    with ExitStack() as stack:
        port = 0
        if row.name == "model":
            port = stack.enter_context(_started(sys.executable, "model_server", [], disk)).answer()

        workers, results = {}, {}
        for case in row.cases:
            python = peers if case.is_peer else sys.executable
            arguments = [row.name, case.engine, str(case.size), str(port)]
            workers[case] = stack.enter_context(_started(python, "worker", arguments, disk))
            results[case] = Result(**workers[case].answer())

        for number in range(row.rounds):
            # Each case comes first in its turn, as the disk may still be busy with the one before.
            first = number % len(row.cases)
            for case in row.cases[first:] + row.cases[:first]:
                for name, samples in workers[case].take_turn().items():
                    results[case].samples.setdefault(name, []).extend(samples)
        return results


@contextmanager
def _started(python: str, module: str, arguments: Sequence[str], disk: Path) -> Iterator[Process]:
    variables = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)} | {
        "PYTHONPATH": str(_ROOT),
        "NO_PROXY": "127.0.0.1",
        "LANGSMITH_TRACING": "false",
        "BURR_TELEMETRY_ENABLED": "false",
    }
    with (
        tempfile.TemporaryDirectory(prefix=".speed-", dir=disk) as folder,
        subprocess.Popen(
            [python, "-m", f"benchmarks.speed.{module}", *arguments],
            cwd=folder,
            env=variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as child,
    ):
        try:
            yield Process(" ".join([module, *arguments[:2]]), child)
        finally:
            child.terminate()
