"""`handrail probe`."""

from pathlib import Path
from typing import Annotated

import typer

from handrail.cli import output
from handrail.cli.measure.evaluate import run_cases
from handrail.cli.measure.options import From, Html, present, rehearsal_of, store
from handrail.cli.options import AsJson, Flow, Model
from handrail.errors import InputError


def probe(
    flow: Flow,
    cases: Annotated[
        Path | None,
        typer.Argument(metavar="CASES", help="They are run first, unless they have been."),
    ] = None,
    source: From = None,
    most: Annotated[
        int,
        typer.Option(
            "--answers", min=1, metavar="N", help="The most right answers to use of each step."
        ),
    ] = 100,
    model: Model = None,
    html: Html = None,
    as_json: AsJson = False,
) -> None:
    """Test the checks: damage right answers, and count the mistakes that each check catches."""
    from handrail.measure.evaluation import probing, running
    from handrail.measure.reports.probe import probe_report

    if cases and source:
        raise InputError("Give either CASES or --from, not both.")
    if model and not cases:
        raise InputError(
            "--model goes with CASES. An evaluation's answers came from its own model."
        )
    with output.users_code():
        rehearsal = rehearsal_of(flow, model)
        name = rehearsal.workflow.name
        if cases:
            planned = running.plan(rehearsal, cases)
            evaluation = running.done_before(rehearsal, planned) or run_cases(rehearsal, planned)
        elif found := store().of_workflow(name, source):
            evaluation = found
        else:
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
