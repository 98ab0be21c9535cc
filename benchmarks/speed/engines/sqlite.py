"""The floor: JSON, a hash and an insert for each step, with no engine around them."""

import hashlib
import json
import sqlite3
import threading
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.speed.model_client import model_caller
from benchmarks.speed.workload import Data, Work


class Bare:
    packages: tuple[str, ...] = ()

    def __init__(self, file: Path, *, shared: bool) -> None:
        self._shared = shared
        self._lock = threading.Lock()
        self._database = sqlite3.connect(file, check_same_thread=False)
        self._database.execute("PRAGMA synchronous=FULL")
        self._database.execute("CREATE TABLE steps (run, number, hash, output)")

    def chain(self, steps: int, work: Work) -> Work:
        def run(data: Data) -> Data:
            run_id = uuid.uuid4().hex
            for number in range(steps):
                data = work(data)
                self._record(run_id, number, data, last=number == steps - 1)
            return data

        return run

    effects = chain

    def fan_out(self, work: Work) -> Callable[[list[Data]], list[Data]]:
        def run(items: Sequence[Data]) -> list[Data]:
            run_id, results = uuid.uuid4().hex, []
            for number, item in enumerate(items):
                results.append(work(item))
                self._record(run_id, number, results[-1], last=number == len(items) - 1)
            return results

        return run

    def ask_model(self, port: int) -> Work:
        return self.chain(1, model_caller(port))

    def pragma(self, name: str) -> Any:
        return self._database.execute(f"PRAGMA {name}").fetchone()[0]

    def _record(self, run_id: str, number: int, data: Data, last: bool) -> None:
        text = json.dumps(data)
        row = (run_id, number, hashlib.sha256(text.encode()).hexdigest(), text)
        with self._lock:
            self._database.execute("INSERT INTO steps VALUES (?, ?, ?, ?)", row)
            if last or not self._shared:
                self._database.commit()
