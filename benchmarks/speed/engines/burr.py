# mypy: disable-error-code="import-not-found, untyped-decorator, misc"
"""Burr with its SQLite persister."""

import threading
import uuid
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from burr.core import ApplicationBuilder, GraphBuilder, State, action
from burr.core.parallelism import MapStates
from burr.core.persistence import SQLitePersister

from benchmarks.speed.model_client import model_caller
from benchmarks.speed.workload import Data, Work


class OneAtATime(SQLitePersister):
    """Burr's persister shares one connection between threads, and has no lock of its own."""

    def __init__(self, file: Path) -> None:
        super().__init__(str(file), connect_kwargs={"check_same_thread": False})
        self._lock = threading.Lock()

    def save(self, *args: Any, **kwargs: Any) -> None:
        with self._lock:
            super().save(*args, **kwargs)


class Burr:
    packages: tuple[str, ...] = ("burr",)

    def __init__(self, file: Path) -> None:
        self._persister = OneAtATime(file)
        self._persister.connection.execute("PRAGMA synchronous=FULL")
        self._persister.initialize()

    def chain(self, steps: int, work: Work) -> Work:
        run = self._runner({f"step_{number}": _action(work) for number in range(steps)})
        return lambda data: run(data=data)["data"]

    effects = chain

    def fan_out(self, work: Work) -> Callable[[list[Data]], list[Data]]:
        one = _action(work)

        class Each(MapStates):
            reads, writes = ("items",), ("results",)

            def action(self, state: Any, inputs: Any) -> Any:
                return one

            def states(self, state: Any, context: Any, inputs: Any) -> Iterator[Any]:
                return (State({"data": item}) for item in state["items"])

            def reduce(self, state: Any, states: Any) -> Any:
                return state.update(results=[ended["data"] for ended in states])

        run = self._runner({"each": Each()})
        return lambda items: run(items=items)["results"]

    def ask_model(self, port: int) -> Work:
        return self.chain(1, model_caller(port))

    def pragma(self, name: str) -> Any:
        return self._persister.connection.execute(f"PRAGMA {name}").fetchone()[0]

    def _runner(self, actions: dict[str, Any]) -> Callable[..., Any]:
        names = list(actions)
        graph = GraphBuilder().with_actions(**actions).with_transitions(*pairwise(names)).build()

        def run(**state: Any) -> Any:
            application = (
                ApplicationBuilder()
                .with_graph(graph)
                .with_entrypoint(names[0])
                .with_state(**state)
                .with_identifiers(app_id=uuid.uuid4().hex)
                .with_state_persister(self._persister)
                .build()
            )
            _, _, ended = application.run(halt_after=[names[-1]])
            return ended

        return run


def _action(work: Work) -> Any:
    @action(reads=["data"], writes=["data"])
    def one(state: Any) -> Any:
        return state.update(data=work(state["data"]))

    return one
