"""The report of `calibrate`."""

from handrail.measure.calibration import Calibration
from handrail.measure.reports import words
from handrail.measure.reports.blocks import Block, Cell, Report, Section, Table, Text
from handrail.wording import counted


def calibration_report(found: Calibration, score: str) -> Report:
    among = "the accepted answers" if found.among == "accepted" else "all cases"
    promise = (
        f"at most {found.bound * 100:g}% of {among} silently wrong, "
        f"with {found.confidence * 100:g}% confidence"
    )
    blocks: list[Block]
    if found.threshold is None:
        why = (
            f"It takes at least {found.fewest_cases:,} cases, even if none is wrong."
            if found.cases < found.fewest_cases
            else "Too many of the highest scores are wrong, or there are too few of them: it takes "
            f"{found.fewest_cases:,} with no error at the very least."
        )
        blocks = [
            Text(f"These cases cannot support {promise}.", "bad"),
            Text(f"{why} Label more cases, find a better score, or allow a higher bound."),
        ]
    else:
        rows: list[list[Cell]] = [
            ["Accepted", f"{found.accepted:,} ({words.percent(found.accepted / found.cases)})"],
            ["Wrong among them", found.wrong],
            ["Left for a person", found.cases - found.accepted],
        ]
        note = (
            "The promise holds for new cases that are drawn like these, as long as the score was "
            "not tuned on these. Calibrate again when the model or the prompt changes."
        )
        blocks = [
            Text(f"Accept where {score} is {found.threshold!r} or more: {promise}.", "good"),
            Table((), rows),
            Text(note, "muted"),
        ]
    return Report("Calibration", [counted(found.cases, "case")], [Section("", blocks)])
