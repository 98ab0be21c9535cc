"""`handrail cases`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from handrail.cli import connect, output
from handrail.cli.options import AsJson, Flow, group

app = group("Labelled cases, for `handrail eval`.")


@app.command()
def export(
    flow: Flow,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new JSON Lines file.")],
    only: Annotated[
        Literal["audits", "corrections"] | None,
        typer.Option(help="Audits are a random sample. Corrections are the hard cases."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write production's audits and corrections as cases, with their documents beside them."""
    from handrail.measure.production.exports import export_cases

    with connect.engine() as engine:
        counts = export_cases(engine, engine.catalogue.find(flow).name, file, only)

    audits, corrections, no_truth = (counts[n] for n in ("audits", "corrections", "no_truth"))
    if as_json:
        written = str(file) if audits + corrections else None
        return output.print_json(
            {"file": written, "audits": audits, "corrections": corrections, "left_out": no_truth}
        )
    if audits + corrections:
        print(
            output.safe(f"Wrote {file}: {audits:,} from audits, {corrections:,} from corrections.")
        )
    else:
        print("There is no audit or correction to write.")
    if no_truth:
        print(f"Left out {no_truth:,} for which nobody gave the right value, as in a rejection.")
