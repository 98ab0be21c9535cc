"""Names, times and amounts as pages show them. Each public function is a template filter."""

import json
import re
from decimal import Decimal
from typing import Any

from handrail.engine.views import moment

__all__ = ["counted", "dollars", "duration", "iso", "label", "past", "pretty", "span", "stamp"]

_INITIALS = re.compile(r"\b(id|vat|iban|bic|url|sku|api|pdf|po)\b")
_UNITS = (("d", 86400), ("h", 3600), ("min", 60))


def label(name: object) -> str:
    """`unit_price` and `unitPrice` as "Unit price"."""
    words = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda m: f" {m[0].lower()}", str(name))
    words = _INITIALS.sub(lambda found: found[0].upper(), words.replace("_", " ").strip())
    return words[:1].upper() + words[1:]


def past(action: str) -> str:
    return {
        "approve": "approved",
        "reject": "rejected",
        "send_back": "sent back",
        "done": "confirmed as done",
        "repeat": "set to repeat",
        "continue": "continued",
    }.get(action, action)


def span(seconds: float) -> str:
    """Roughly, for an age or a deadline."""
    unit, size = next((pair for pair in _UNITS if abs(seconds) >= pair[1]), _UNITS[-1])
    return f"{max(1, round(abs(seconds) / size))} {unit}"


def duration(seconds: float) -> str:
    if seconds >= 120:
        return span(seconds)
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def iso(seconds: float) -> str:
    return moment(seconds).isoformat(timespec="seconds")


def stamp(seconds: float) -> str:
    return moment(seconds).strftime("%Y-%m-%d %H:%M UTC")


def dollars(cost: Decimal | None) -> str:
    return "unknown" if cost is None else f"${cost:.4f}" if cost else "$0"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def pretty(value: Any, limit: int = 200_000) -> str:
    text = value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
    if len(text) <= limit:
        return text
    return f"{text[:limit]}\n… and {len(text) - limit:,} more characters, which the API gives."
