"""The part of a report that says where runs go wrong, be they of an evaluation or production."""

from collections.abc import Callable

from handrail.measure.faults import MANY, Faults, StepFigures
from handrail.measure.reports import words
from handrail.measure.reports.blocks import Block, Cell, Link, Section, Table, Text
from handrail.wording import counted

_WHOSE = {
    "model": "a model's answer",
    "code": "the code",
    "input": "the input",
    "infrastructure": "the infrastructure",
    "unknown": "unknown",
}


def where_runs_go_wrong(
    faults: Faults, hint: str, link: Callable[[StepFigures], str | None]
) -> Section:
    """`hint` says how to give steps a truth. `link` leads to the runs that a step spoilt."""
    blocks: list[Block] = []
    if cause := faults.shared_cause:
        rate = faults.first_bad[cause]
        blocks.append(
            Text(
                f"Mend {cause} first. Of {counted(rate.total, 'run')} that went wrong at a "
                f"known step, {rate.count:,.0f} began to go wrong there.",
                "bad",
            )
        )

    whose = ", ".join(f"{_WHOSE[fault]} ({count:,})" for fault, count in faults.whose.items())
    facts: list[list[Cell]] = [
        ["Wrong steps that reached the result", faults.reached_output],
        [f"Wrong runs with {MANY} or more wrong outputs", faults.many_bad_steps],
        ["Whose fault the first bad step was", whose or "no run is known to have gone wrong"],
    ]
    blocks.append(Table((), facts))

    judged = [step for step in faults.steps if step.wrong or step.on_wrong_input]
    shown = [s for s in faults.steps if s.first_bad_in or (s.wrong and s.wrong.count)]
    rows: list[list[Cell]] = [
        [
            step.address,
            step.wrong,
            step.reached_output if step in judged else None,
            step.on_wrong_input if step in judged else None,
            Link(counted(len(step.first_bad_in), "run"), link(step)) if step.first_bad_in else 0,
        ]
        for step in faults.steps
        if step in shown
    ]
    if rows:
        headings = (
            "Step",
            "Wrong by itself",
            "Reached the result",
            "Passed an error on",
            "First bad step",
        )
        blocks.append(Table(headings, rows))
    if blameless := [step for step in judged if step not in shown]:
        note = (
            f"Never wrong by itself: {words.clipped(', '.join(s.address for s in blameless), 160)}."
        )
        if passed_on := sum(step.on_wrong_input for step in blameless):
            note += f" These passed on an earlier step's error {counted(passed_on, 'time')}."
        blocks.append(Text(note, "muted"))
    if unknown := [step.address for step in faults.steps if step not in judged]:
        names = words.clipped(", ".join(unknown), 160)
        note = (
            f"Unknown, as a step that passes its checks can still be wrong: {names}. "
            f"An error there is laid on the next step that is judged. {hint}"
        )
        blocks.append(Text(note, "muted"))
    return Section("Where runs go wrong", blocks, "faults")
