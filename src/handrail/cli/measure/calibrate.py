"""`handrail calibrate`."""

from typing import Annotated, Literal

import typer

from handrail.cli.measure.options import exit_unless, present, share_option, store
from handrail.cli.options import AsJson


def calibrate(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE", help="An evaluation, or a table with the columns score and right."
        ),
    ],
    bound: Annotated[float, share_option("The most that may be silently wrong.")],
    score: Annotated[
        str, typer.Option(metavar="FIELD", help="The field or column. Higher means surer.")
    ] = "score",
    confidence: Annotated[float, share_option("How sure the promise must be.")] = 0.95,
    among: Annotated[
        Literal["accepted", "all"], typer.Option(help="The cases that the bound is a share of.")
    ] = "accepted",
    as_json: AsJson = False,
) -> None:
    """Find the score above which answers may pass with no person. Exit 1 if there is none."""
    from handrail.measure import calibration
    from handrail.measure.evaluation import labelled_scores
    from handrail.measure.reports.calibration import calibration_report

    scored = labelled_scores.read_scores(store(), source, score)

    found = calibration.calibrate(
        [value for value, _ in scored],
        [right for _, right in scored],
        bound=bound,
        confidence=confidence,
        among=among,
    )
    present(lambda: [calibration_report(found, score)], found, as_json)
    exit_unless(found.threshold is not None)
