# mypy: disable-error-code="import-not-found"
"""LangGraph with its SQLite checkpointer."""

import operator
import sqlite3
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Send

from benchmarks.speed.model_client import model_caller
from benchmarks.speed.workload import Data, Work


class Passing(TypedDict):
    data: Data


class Gathering(TypedDict):
    items: list[Data]
    results: Annotated[list[Data], operator.add]


class LangGraph:
    packages: tuple[str, ...] = ("langgraph", "langgraph-checkpoint-sqlite")

    def __init__(self, file: Path, *, durability: str | None) -> None:
        self._durability = durability
        self._database = sqlite3.connect(file, check_same_thread=False)
        self._database.execute("PRAGMA synchronous=FULL")

    def chain(self, steps: int, work: Work) -> Work:
        graph, before = StateGraph(Passing), START
        for number in range(steps):
            graph.add_node(name := f"step_{number}", lambda state: {"data": work(state["data"])})
            graph.add_edge(before, name)
            before = name
        invoke = self._compile(graph)
        return lambda data: invoke(data=data)["data"]

    effects = chain

    def fan_out(self, work: Work) -> Callable[[list[Data]], list[Data]]:
        graph = StateGraph(Gathering)
        graph.add_node("one", lambda item: {"results": [work(item)]})
        graph.add_conditional_edges(START, lambda state: [Send("one", i) for i in state["items"]])
        invoke = self._compile(graph)
        return lambda items: invoke(items=items)["results"]

    def ask_model(self, port: int) -> Work:
        return self.chain(1, model_caller(port))

    def pragma(self, name: str) -> Any:
        return self._database.execute(f"PRAGMA {name}").fetchone()[0]

    def _compile(self, graph: Any) -> Callable[..., Any]:
        compiled = graph.compile(checkpointer=SqliteSaver(self._database))

        def invoke(**state: Any) -> Any:
            config = {"configurable": {"thread_id": uuid.uuid4().hex}}
            return compiled.invoke(state, config, durability=self._durability)

        return invoke
