"""`handrail probe`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from handrail.cli import output
from handrail.cli.measure.evaluate import run_cases
from handrail.cli.measure.options import From, Html, evaluation_of, present, rehearsal_of, store
from handrail.cli.options import AsJson, Flow, Model
from handrail.errors import InputError

if TYPE_CHECKING:
    from handrail.measure.evaluation.rehearsal import Rehearsal
    from handrail.measure.evaluation.results import Evaluation


def probe(
    flow: Flow,
    cases: Annotated[
        Path | None,
        typer.Argument(metavar="[CASES]", help="They are run first, unless they have been."),
    ] = None,
    source: From = None,
    most: Annotated[
        int, typer.Option("--answers", min=1, metavar="N", help="At most so many for each step.")
    ] = 100,
    model: Model = None,
    html: Html = None,
    as_json: AsJson = False,
) -> None:
    """Test the checks: damage right answers, and count the mistakes that each check catches."""
    from handrail.measure.evaluation import probing
    from handrail.measure.reports.probe import probe_report

    if cases and source:
        raise InputError("Give either CASES or --from, not both.")
    with output.users_code():
        rehearsal = rehearsal_of(flow, model)
        name = rehearsal.workflow.name
        evaluation = _of_cases(rehearsal, cases) if cases else evaluation_of(name, source)
        if evaluation is None:
            raise InputError(f"{name} has no evaluation to take right answers from. Give CASES.")
        steps = probing.probe(
            rehearsal,
            evaluation,
            store().locate(source or evaluation.name).parent,
            most=most,
            progress=lambda step, count: output.note(f"Probing {step} with {count:,} answers."),
        )

    document = {"workflow": name, "evaluation": evaluation.name, "steps": steps}
    present(lambda: [probe_report(name, evaluation.name, steps)], document, as_json, html)


def _of_cases(rehearsal: "Rehearsal", file: Path) -> "Evaluation":
    from handrail.measure.evaluation import running

    planned = running.plan(rehearsal, file)
    earlier = (
        found
        for found in store().finished(planned.workflow)
        if running.same_cases(found, planned) and found.model == planned.model
    )
    return next(earlier, None) or run_cases(rehearsal, planned)
