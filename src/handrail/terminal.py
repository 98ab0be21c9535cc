"""The one console for live displays. Two consoles would draw over each other's lines."""

from functools import cache

from rich.console import Console


@cache
def live_console() -> Console:
    return Console(stderr=True, markup=False, emoji=False, highlight=False)
