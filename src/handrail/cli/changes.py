"""`handrail runs fork` and `check`: for runs whose code or data has changed."""

import sys
from typing import Annotated

import typer

from handrail.cli import connect, output
from handrail.cli.options import As, AsJson, Model, OfWorkflow, Override, RunId, Value
from handrail.cli.parsing import read_json


def fork(
    run_id: RunId,
    step: Annotated[
        str | None,
        typer.Option("--from", metavar="STEP", help="Do this step again, and all that follows it."),
    ] = None,
    value: Value = None,
    override: Override = None,
    model: Model = None,
    name: As = None,
    as_json: AsJson = False,
) -> None:
    """Go back to a step in a new run, with a corrected result, new code or another model."""
    from handrail.engine.corrections import UNCHANGED

    with connect.engine(progress=True) as engine:
        run = engine.fork(
            run_id,
            by=connect.person(engine, name),
            step=step,
            value=UNCHANGED if value is None else read_json(value, "--value"),
            override=override,
            model=model,
        )
    output.report(run, as_json)


def check(workflow: OfWorkflow = None, as_json: AsJson = False) -> None:
    """Say what this code would do to unfinished runs. Exits 1 if one would strand or fail."""
    from handrail.journal import listing

    with connect.engine() as engine:
        if workflow and not listing.list_runs(engine.journal.database, workflow=workflow, limit=1):
            engine.catalogue.find(workflow)  # A misspelt name must not pass a deploy.
        outlooks = [
            engine.outlook(row.id)
            for status in ("waiting", "running")
            for row in listing.list_runs(engine.journal.database, status=status, workflow=workflow)
        ]

    affected = [outlook for outlook in outlooks if outlook.verdict != "unchanged"]
    if as_json:
        output.print_json(
            [
                {
                    "id": o.run_id,
                    "workflow": o.workflow,
                    "verdict": o.verdict,
                    "findings": o.findings,
                }
                for o in affected
            ]
        )
    else:
        for outlook in affected:
            print(f"{outlook.run_id}  {outlook.workflow}  {outlook.verdict}")
            print(*(f"  {output.safe(finding)}" for finding in outlook.findings), sep="\n")
        print(f"{len(affected)} of {len(outlooks)} unfinished runs would be affected.")
    harmed = any(outlook.verdict in ("stranded", "fails") for outlook in affected)
    sys.exit(output.FAILED if harmed else output.DONE)
