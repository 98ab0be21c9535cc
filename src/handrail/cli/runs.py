"""`handrail runs`."""

from typing import Annotated, Literal

import typer

from handrail.cli import changes, connect, output
from handrail.cli.options import As, AsJson, Limit, OfWorkflow, RunId, group

app = group("List, show, resume, cancel and fork runs.")

Status = Literal["running", "waiting", "completed", "rejected", "failed", "cancelled"]


@app.command("list")
def list_runs(
    status: Annotated[Status | None, typer.Option(help="Only those with this status.")] = None,
    workflow: OfWorkflow = None,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """List runs, newest first."""
    from handrail.cli import formats
    from handrail.engine.views import moment
    from handrail.journal import listing

    with connect.engine() as engine:
        most = limit or (None if as_json else 50)
        rows = listing.list_runs(
            engine.journal.database, status=status, workflow=workflow, limit=most
        )

    if as_json:
        shown = {"id", "workflow", "status", "key", "title"}
        output.print_json(
            [
                row.model_dump(include=shown) | {"started_at": moment(row.started_at).isoformat()}
                for row in rows
            ]
        )
    elif not rows:
        print("No runs.")
    else:
        table = formats.table("RUN", "WORKFLOW", "STATUS", "STARTED", "INPUT")
        for row in rows:
            started, title = formats.ago(row.started_at), output.safe(row.title)
            table.add_row(row.id, row.workflow, formats.state(row.status), started, title)
        output.console().print(table)


@app.command()
def show(
    run_id: RunId,
    details: Annotated[
        bool, typer.Option("--details", help="Also inputs, outputs, prompts and raw answers.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show a run's steps, with their fates and costs."""
    from handrail.cli.run_view import show_run

    with connect.engine() as engine:
        run = engine.get_run(run_id)
    if as_json:
        output.print_json(run.as_json(steps=True))
        return
    show_run(run, details=details)
    if run.status == "failed":
        print(output.safe(run.error))


@app.command()
def resume(run_id: RunId, as_json: AsJson = False) -> None:
    """Carry on a run that was interrupted or has failed."""
    with connect.engine(progress=True) as engine:
        run = engine.resume(run_id)
    output.report(run, as_json)


@app.command()
def cancel(
    run_id: RunId,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why.")] = None,
    name: As = None,
    as_json: AsJson = False,
) -> None:
    """Stop a run, withdraw its tasks and undo what can be undone."""
    with connect.engine(progress=True) as engine:
        run = engine.cancel(run_id, by=connect.person(engine, name), reason=reason)
    output.report(run, as_json, output.DONE if run.status == "cancelled" else None)


app.command()(changes.fork)
app.command()(changes.check)
