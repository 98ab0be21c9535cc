"""The tree of commands."""

from typing import Annotated

import typer

from handrail.cli import audit, inbox, measure, operate, project, run, runs, tasks
from handrail.cli.options import group

app = group("Workflows of plain code and a few checked model calls, with a person for the rest.")

app.command()(run.run)
app.add_typer(runs.app, name="runs")
app.add_typer(tasks.app, name="tasks")
app.command()(project.graph)
app.command()(project.init)
app.command()(project.demo)
for commands in (operate, inbox, measure, audit):
    commands.register(app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"handrail {version('handrail')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    pass
