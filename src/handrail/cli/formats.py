"""Times, money and values, as a terminal shows them."""

import json
import time
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from rich.table import Table
from rich.text import Text

from handrail.cli.output import safe

if TYPE_CHECKING:
    from handrail.engine.views import Attempt

STYLES = {
    "passed": "green",
    "completed": "green",
    "repaired": "cyan",
    "running": "cyan",
    "escalated": "yellow",
    "waiting": "yellow",
    "failed": "red",
    "rejected": "red",
    "unknown": "red",
}


def state(word: str) -> Text:
    return Text(word, STYLES.get(word, "dim"))


def duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= size * 2:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def ago(moment: float) -> str:
    seconds = time.time() - moment
    return "just now" if seconds < 120 else f"{duration(seconds)} ago"


def dollars(cost: Decimal | None) -> str:
    return "cost unknown" if cost is None else f"${cost:.4f}" if cost else "$0"


def pretty(value: Any) -> str:
    return safe(json.dumps(value, indent=2, ensure_ascii=False))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def table(*headings: str) -> Table:
    """The first column holds an id, which must stay whole to be copied."""
    made = Table(box=None, pad_edge=False, header_style="dim")
    for index, heading in enumerate(headings):
        made.add_column(heading, no_wrap=index == 0, overflow="fold")
    return made


def work_of(attempt: "Attempt") -> list[str]:
    """A line for each turn of an agent, or each candidate of a vote or a search."""
    lines = [f"{turn.number}. {turn.action:.200} gave {turn.result:.200}" for turn in attempt.turns]
    for each in attempt.candidates:
        parent = "" if each.parent is None else f" from {each.parent}"
        score = "" if each.score is None else f", score {each.score:g}"
        lines.append(f"{each.number}.{parent} {each.outcome}{score}: {each.value or '-':.200}")
    return lines
