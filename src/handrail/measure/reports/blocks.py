"""What a report is made of. Nothing here knows how it will be shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from handrail.measure.statistics.rates import Rate

Tone = Literal["good", "bad", "warn", "muted", ""]


@dataclass(frozen=True)
class Link:
    """Where there is nothing to click, or no `to`, it is only its text."""

    text: str
    to: str | None = None
    tone: Tone = ""


Cell = str | int | Link | Rate | None
"""None is shown as unknown."""


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    tone: Tone = ""


@dataclass(frozen=True)
class Share:
    label: str
    rate: Rate | None
    tone: Tone
    to: str | None = None
    unknown: str = ""
    """What would make it known."""


@dataclass(frozen=True)
class Shares:
    kind: ClassVar[str] = "shares"
    shares: Sequence[Share]
    whole: bool = False
    """Whether they add up to all the runs."""


@dataclass(frozen=True)
class Table:
    """With no headings, it is a list of facts."""

    kind: ClassVar[str] = "table"
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    anchors: Mapping[int, str] = field(default_factory=dict)
    """Names by which links can lead to some of its rows."""


@dataclass(frozen=True)
class Part:
    name: str
    count: int
    tone: Tone
    to: str | None = None


@dataclass(frozen=True)
class Columns:
    """A stack of counts for each stretch of time."""

    kind: ClassVar[str] = "columns"
    title: str
    stacks: Sequence[tuple[str, Sequence[Part]]]


@dataclass(frozen=True)
class Point:
    label: str
    rate: Rate | None
    to: str | None = None


@dataclass(frozen=True)
class Trend:
    """A rate over time, with its interval."""

    kind: ClassVar[str] = "trend"
    title: str
    points: Sequence[Point]
    tone: Tone


Block = Text | Shares | Table | Columns | Trend


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    anchor: str = ""
    brief: bool = True
    """Whether a terminal shows it too."""


@dataclass(frozen=True)
class Report:
    title: str
    facts: Sequence[str]
    sections: Sequence[Section]
