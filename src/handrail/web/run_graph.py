"""Lays a workflow's graph out from top to bottom, with each node's fate in one run."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from handrail.engine.paths import address_of
from handrail.engine.views import StepView
from handrail.graph.nodes import Node, Pack, Scope
from handrail.graph.workflows import Workflow

_WIDTH, _HEIGHT = 150, 44
_ACROSS, _DOWN = _WIDTH + 14, _HEIGHT + 24
_MARGIN = 2
_MOST_NODES = 200
_WORST_FIRST = ("failed", "unknown", "running", "escalated", "unfinished", "repaired", "passed")

Needs = dict[Node, set[Node]]


@dataclass(frozen=True)
class Box:
    node: Node
    x: float
    y: float
    fate: str
    """The worst, where it ran for several items. Empty if it did not run."""
    path: str
    share: str
    """How many of several items had that fate, such as "1/3"."""


@dataclass(frozen=True)
class Drawing:
    boxes: list[Box]
    edges: list[str]
    """As SVG paths."""
    width: float
    height: float
    fingerprint: str
    box: tuple[int, int] = (_WIDTH, _HEIGHT)


def draw(workflow: Workflow[..., Any], steps: Iterable[StepView]) -> Drawing | None:
    needs = dict(_needs(workflow.graph, set()))
    if not 0 < len(needs) <= _MOST_NODES:
        return None
    needs = _without_shortcuts(needs)
    rows = _rows(needs)
    widest = max(map(len, rows))

    places: dict[Node, tuple[float, float]] = {}
    for depth, row in enumerate(rows):
        row.sort(key=lambda node: fmean([places[need][0] for need in needs[node]] or [0]))
        for column, node in enumerate(row):
            x = (column + (widest - len(row)) / 2) * _ACROSS
            places[node] = x + _MARGIN, depth * _DOWN + _MARGIN

    ran: defaultdict[str, list[StepView]] = defaultdict(list)
    for step in steps:
        ran[address_of(step.path)].append(step)
    return Drawing(
        boxes=[_box(node, *place, ran) for node, place in places.items()],
        edges=[_edge(places[need], places[node]) for node in needs for need in needs[node]],
        width=(widest - 1) * _ACROSS + _WIDTH + 2 * _MARGIN,
        height=(len(rows) - 1) * _DOWN + _HEIGHT + 2 * _MARGIN,
        fingerprint=workflow.fingerprint,
    )


def _needs(scope: Scope, gate: set[Node]) -> Iterator[tuple[Node, set[Node]]]:
    """A control node is drawn as a gate above the nodes inside it."""
    for node in scope.nodes:
        if not isinstance(node, Pack):
            yield node, gate.union(*map(_ends, node.needs))
            for inner in node.scopes:
                yield from _needs(inner, {node})


def _ends(node: Node) -> set[Node]:
    """The drawn nodes that whatever reads this one waits for."""
    if node.kind == "input":
        return set()
    if isinstance(node, Pack):
        return set().union(*map(_ends, node.needs))
    inside = (inner for scope in node.scopes for inner in scope.nodes)
    return {node}.union(*map(_ends, inside))


def _without_shortcuts(needs: Needs) -> Needs:
    """An edge that a longer way already implies would only cross the boxes on that way."""
    before: Needs = {}
    direct: Needs = {}
    for node, own in needs.items():
        implied = set().union(*(before[need] for need in own))
        before[node], direct[node] = own | implied, own - implied
    return direct


def _rows(needs: Needs) -> list[list[Node]]:
    depths: Counter[Node] = Counter()
    for node, own in needs.items():
        depths[node] = max((depths[need] + 1 for need in own), default=0)
    deepest = max(depths.values())
    return [[node for node in needs if depths[node] == depth] for depth in range(deepest + 1)]


def _box(node: Node, x: float, y: float, ran: dict[str, list[StepView]]) -> Box:
    steps = ran.get(node.address, [])
    if not steps:
        return Box(node, x, y, "", "", "")
    worst = min(steps, key=lambda step: _WORST_FIRST.index(step.fate))
    share = f"{sum(step.fate == worst.fate for step in steps)}/{len(steps)}" if steps[1:] else ""
    return Box(node, x, y, worst.fate, worst.path, share)


def _edge(start: tuple[float, float], end: tuple[float, float]) -> str:
    x1, y1, x2, y2 = start[0] + _WIDTH / 2, start[1] + _HEIGHT, end[0] + _WIDTH / 2, end[1]
    turn = y2 - (_DOWN - _HEIGHT)
    return f"M{x1:g} {y1:g}V{turn:g}C{x1:g} {y2 - 6:g} {x2:g} {turn + 6:g} {x2:g} {y2:g}"
