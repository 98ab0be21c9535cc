"""The report of `probe`."""

from collections import Counter
from collections.abc import Sequence

from handrail.measure.evaluation.probing import FieldFigures, StepProbe
from handrail.measure.reports import words
from handrail.measure.reports.blocks import Block, Cell, Report, Section, Share, Shares, Table, Text
from handrail.wording import counted

_CAVEAT = (
    "Each damaged answer has one mistake. A model may make others, or several that agree with each "
    "other, so these rates rank the checks and do not predict the silent error rate. An answer "
    "counts as right by its labelled fields alone, so a false alarm may be a true one."
)


def probe_report(workflow: str, evaluation: str, steps: Sequence[StepProbe]) -> Report:
    sections = [Section(f"The checks of {step.address}", _blocks(step)) for step in steps]
    sections.append(Section("", [Text(_CAVEAT, "muted")]))
    return Report(f"Probe of {workflow}", [f"right answers from {evaluation}"], sections)


def _blocks(step: StepProbe) -> list[Block]:
    if not step.right_answers:
        why = 'no answer is known to be right. Give a case "steps", with the output expected.'
        return [Text(f"Unknown: {why}", "muted")]

    blocks: list[Block] = []
    if step.unguarded:
        blocks.append(Text(f"Nothing guards: {', '.join(step.unguarded)}.", "bad"))
    if weak := [name for name, field in step.fields.items() if 0 < field.caught.rate < 0.5]:
        blocks.append(Text(f"Most mistakes get through in: {', '.join(weak)}.", "warn"))
    shares = [
        Share("Mistakes caught", step.caught, "good", unknown="No right answer passed the checks."),
        Share("Right answers refused", step.false_alarms, "warn"),
    ]
    checks: list[list[Cell]] = [
        [
            name + (f" (raised an error {counted(c.raised, 'time')})" if c.raised else ""),
            c.caught,
            c.caught_alone,
            c.false_alarms,
        ]
        for name, c in step.checks.items()
    ]
    headings = ("Check", "Mistakes caught", "By it alone", "Right answers refused")
    blocks += [Shares(shares), Table(headings, checks)]

    if step.fields:
        weakest = sorted(step.fields.items(), key=lambda item: item[1].caught.rate)
        fields: list[list[Cell]] = [[name, f.caught, _missed(f)] for name, f in weakest]
        kinds: list[list[Cell]] = [
            [kind, rate] for kind, rate in sorted(step.kinds.items(), key=lambda i: i[1].rate)
        ]
        blocks.append(Table(("Field", "Mistakes caught", "Most often missed"), fields))
        blocks.append(Table(("Mistake", "Caught"), kinds))
    return blocks


def _missed(field: FieldFigures) -> str:
    if not field.misses:
        return ""
    kind = Counter(miss.kind for miss in field.misses).most_common(1)[0][0]
    miss = next(miss for miss in field.misses if miss.kind == kind)
    if isinstance(miss.before, list):
        return f"{kind}, as in {miss.case}"
    before, after = (words.clipped(words.shown(value), 24) for value in (miss.before, miss.after))
    return f"{kind}: {after} for {before}"
