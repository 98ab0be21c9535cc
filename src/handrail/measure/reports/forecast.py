"""The report of `forecast`."""

from collections.abc import Iterator, Mapping, Sequence

from handrail.measure.evaluation.results import OUTCOMES, Outcome
from handrail.measure.forecast import CHANGES, Change, Forecast, Gain, Outlook, StepRates
from handrail.measure.reports import words
from handrail.measure.reports.blocks import Block, Cell, Report, Section, Table, Text
from handrail.measure.statistics.rates import Rate
from handrail.wording import counted, dollars

_NAMES: Mapping[Change, str] = {
    "better_model": "A model that errs half as often",
    "better_check": "A check that misses half as much",
    "into_code": "Moving it into code",
}
_MOST_STEPS = 5


def forecast_report(found: Forecast) -> Report:
    steps, expected, measured = found.steps, found.expected, found.measured or {}
    evaluation = found.evaluation
    rows: list[list[Cell]] = [
        [words.NAMES[outcome], words.percent(getattr(expected, outcome)), measured.get(outcome)]
        for outcome in OUTCOMES
    ]
    cost = dollars(expected.cost)
    blocks: list[Block] = [
        Table(("", "Forecast", f"Measured in {evaluation}" if evaluation else "Measured"), rows),
        Text(f"A whole run takes {expected.attempts:.1f} model attempts. Its cost: {cost}."),
        *_caveats(
            expected, measured, any("error" in s.measured for s in steps if s.kind == "model")
        ),
    ]
    sections = [Section("", blocks), *_gains(found.gains), _rates(steps)]
    models = sum(step.kind == "model" for step in steps)
    facts = [f"{counted(len(steps), 'step')}, {models} of them by a model"]
    return Report(f"Forecast for {found.workflow}", facts, sections)


def _caveats(expected: Outlook, measured: Mapping[Outcome, Rate], reused: bool) -> Iterator[Text]:
    if any(not r.low <= getattr(expected, outcome) <= r.high for outcome, r in measured.items()):
        yield Text("The forecast lies outside what was measured. Believe the measurement.", "warn")
    elif reused:
        yield Text(
            "The steps' rates come from that evaluation, so the two tend to agree. They are taken "
            "at face value, however few runs they rest on.",
            "muted",
        )
    yield Text(
        "The forecast assumes that errors are independent, and that each wrong step spoils the "
        "result. Real errors bunch together on hard inputs, and some do no harm."
        + ("" if measured else " Measure with `handrail eval`."),
        "muted",
    )


def _gains(gains: Sequence[Gain]) -> Iterator[Section]:
    single = [gain for gain in gains if gain.address and (gain.correct or gain.silent_errors)]
    if not single:
        return
    best = single[0]
    sentence = f"Moving {best.address} into code gains most, if code can do its work."
    if other := next((gain for gain in single if gain.change != "into_code"), None):
        sentence += f" Short of that: {_NAMES[other.change].lower()}, at {other.address}."

    found = {(gain.address, gain.change): gain for gain in gains}
    places = list(dict.fromkeys(gain.address for gain in single))[:_MOST_STEPS]
    rows: list[list[Cell]] = [
        [
            place or "every model step",
            *(
                f"{words.points(gain.correct)} right, {words.points(gain.silent_errors)} silent"
                for gain in (found[place, change] for change in CHANGES)
            ),
        ]
        for place in (*places, None)
        if (place, best.change) in found
    ]
    table = Table(("In points, at", *(_NAMES[change] for change in CHANGES)), rows)
    yield Section("What would gain most", [Text(sentence), table])


def _rates(steps: Sequence[StepRates]) -> Section:
    def cell(step: StepRates, name: str) -> str:
        value = getattr(step, name)
        text = f"{value:.3g}" if name == "times" else words.percent(value)
        return text if name in step.measured else f"{text}*"

    names = ("times", "error", "catch", "false_alarms", "asks", "fails")
    unused = {"model": ("asks",), "other": ("catch", "false_alarms")}
    alike: dict[tuple[str, ...], list[str]] = {}
    for step in steps:
        if step.kind in ("model", "human") or step.error or step.fails or step.asks:
            blank = unused.get(step.kind, unused["other"])
            cells = tuple("" if name in blank else cell(step, name) for name in names)
            alike.setdefault(cells, []).append(step.address)

    rows: list[list[Cell]] = [
        [addresses[0] + (f" and {len(addresses) - 1} more" if addresses[1:] else ""), *cells]
        for cells, addresses in alike.items()
    ]
    headings = ("Step", "Times a run", "Errs", "Caught", "False alarms", "Asks", "Fails")
    note = Text(
        "* Assumed, not measured. Steps that are not listed are taken never to err.", "muted"
    )
    return Section("What it rests on", [Table(headings, rows), note] if rows else [note])
