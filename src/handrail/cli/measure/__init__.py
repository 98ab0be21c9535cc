"""The commands that measure."""

import typer

from handrail.cli.measure import evaluate


def register(app: typer.Typer) -> None:
    app.command("eval")(evaluate.evaluate)
