"""Numbers and outcomes as a report words them."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from handrail.measure.reports.blocks import Tone
from handrail.measure.statistics.rates import Rate

UNKNOWN = "unknown"

NAMES: Mapping[str, str] = {
    "correct": "Right, with no person",
    "silent_errors": "Silently wrong",
    "escalated": "Went to a person",
    "failed": "Failed",
}
TONES: Mapping[str, Tone] = {
    "correct": "good",
    "silent_errors": "bad",
    "escalated": "warn",
    "failed": "muted",
}
RANGES = (
    "Each range is a 95% confidence interval: on other cases of the same kind, expect the true "
    "share to lie within it."
)


def percent(share: float) -> str:
    """What is not quite none, or not quite all, is never rounded to it."""
    if share in (0, 1):
        return f"{share:.0%}"
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def span(rate: Rate) -> str:
    return f"{percent(rate.low)} to {percent(rate.high)}"


def tally(rate: Rate) -> str:
    return f"{round(rate.count, 1):,g} of {rate.total:,.0f}"


def points(change: float) -> str:
    return f"{round(change * 100, 1) + 0:+.1f}".replace("-0.0", "+0.0")


def counted(number: float, noun: str, plural: str = "") -> str:
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"


def dollars(cost: Decimal | float | None) -> str:
    return UNKNOWN if cost is None else f"${cost:,.4f}" if cost else "$0"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds >= 120:
        return f"{seconds / 60:.1f} min"
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def day(at: float) -> str:
    moment = datetime.fromtimestamp(at, UTC)
    return f"{moment.day} {moment:%b}"


def moment(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M} UTC"


def shown(value: Any) -> str:
    if isinstance(value, list) and any(isinstance(part, dict) for part in value):
        return f"{counted(len(value), 'row')}: {clipped(json.dumps(value, ensure_ascii=False), 60)}"
    return "nothing" if value is None else clipped(json.dumps(value, ensure_ascii=False), 80)


def clipped(text: str, length: int = 240) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
