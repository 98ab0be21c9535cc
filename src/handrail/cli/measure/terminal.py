"""A report in a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from handrail.cli import output
from handrail.measure.reports import blocks as b
from handrail.measure.reports import words
from handrail.measure.statistics.rates import Rate

_STYLES = {"good": "green", "bad": "red", "warn": "yellow", "muted": "dim", "": ""}
_MOST_ROWS = 25
_MOST_WIDTH = 120
_BAR = 40
_FILLS = {"good": "█", "bad": "▓", "warn": "▒", "muted": "░", "": "░"}


def show(report: b.Report) -> None:
    console = output.console()
    console.width = min(console.width, _MOST_WIDTH)
    parts: list[RenderableType] = [_text(report.title, "bold")]
    parts += [_text(" · ".join(report.facts), "dim")] if report.facts else []
    for section in report.sections:
        if not section.brief:
            continue
        shown = [part for block in section.blocks for part in _block(block)]
        parts += ["", _text(section.title, "bold")] if section.title else [""]
        for number, part in enumerate(shown):
            parts += ["", part] if number else [part]
    for part in parts:
        with console.capture() as captured:
            console.print(part)
        print("\n".join(line.rstrip() for line in captured.get().rstrip("\n").split("\n")))


def _block(block: b.Block) -> Iterator[RenderableType]:
    """A trend is left out: the table beside it has the same figures."""
    match block:
        case b.Text():
            yield _text(block.text, _STYLES[block.tone])
        case b.Shares():
            yield _shares(block)
        case b.Table():
            yield _table(block)
        case b.Columns():
            yield _columns(block)


def _shares(block: b.Shares) -> Table:
    table = _grid("left", "right", "right", "left")
    for share in block.shares:
        label = _text(share.label, _STYLES[share.tone])
        if rate := share.rate:
            figure = _text(words.percent(rate.rate), "bold")
            table.add_row(label, words.tally(rate), figure, _text(f"({words.span(rate)})", "dim"))
        else:
            table.add_row(label, "", words.UNKNOWN, _text(share.unknown, "dim"))
    return table


def _table(block: b.Table) -> Table:
    table = Table(box=None, pad_edge=False, show_header=bool(block.headings), header_style="dim")
    for heading in block.headings or [""] * len(block.rows[0]):
        table.add_column(_text(heading), overflow="fold")
    for row in block.rows[:_MOST_ROWS]:
        table.add_row(*map(_cell, row))
    if (rest := len(block.rows) - _MOST_ROWS) > 0:
        table.caption, table.caption_justify = f"And {rest:,} more: see --html or --json.", "left"
    return table


def _columns(block: b.Columns) -> Table:
    table = _grid("right", "left", "left")
    most = max((sum(part.count for part in parts) for _, parts in block.stacks), default=0) or 1
    for label, parts in block.stacks:
        if present := [part for part in parts if part.count]:
            bar = Text()
            for part in present:
                length = max(round(part.count / most * _BAR), 1)
                bar.append(_FILLS[part.tone] * length, _STYLES[part.tone])
            counts = ", ".join(f"{part.count:,} {part.name.lower()}" for part in present)
            table.add_row(_text(label), bar, _text(counts, "dim"))
    return table


def _cell(cell: b.Cell) -> Text:
    match cell:
        case None:
            return _text(words.UNKNOWN, "dim")
        case Rate():
            rest = f" ({words.span(cell)}; {words.tally(cell)})"
            return Text.assemble(words.percent(cell.rate), (rest, "dim"))
        case b.Link():
            return _text(cell.text, _STYLES[cell.tone])
        case int():
            return _text(f"{cell:,}")
    return _text(cell)


def _grid(*sides: str) -> Table:
    table = Table(box=None, pad_edge=False, show_header=False)
    for side in sides:
        table.add_column(justify="right" if side == "right" else "left", overflow="fold")
    return table


def _text(text: str, style: str = "") -> Text:
    return Text(output.safe(text), style)
