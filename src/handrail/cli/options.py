"""The arguments and options that several commands share."""

from typing import Annotated

import typer


def group(help_text: str) -> typer.Typer:
    # Plain help, because Rich would double the time that `--help` takes.
    return typer.Typer(
        help=help_text,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


Flow = Annotated[
    str, typer.Argument(metavar="FLOW", help="A workflow in flows/, or path/to/file.py:name.")
]
RunId = Annotated[str, typer.Argument(metavar="ID", help="The run's id.")]
TaskId = Annotated[str, typer.Argument(metavar="ID", help="The task's id.")]

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="SPEC",
        help="local, local:REPO-OR-FILE, anthropic:MODEL or openai:MODEL.",
    ),
]
As = Annotated[
    str | None,
    typer.Option("--as", metavar="NAME", help="Who does this; recorded as unauthenticated."),
]
OfWorkflow = Annotated[
    str | None, typer.Option("--workflow", metavar="NAME", help="Only those of this workflow.")
]
Limit = Annotated[
    int | None,
    typer.Option(
        min=1, max=10**9, metavar="N", help="At most this many. [default: 50; all with --json]"
    ),
]
Value = Annotated[str | None, typer.Option(metavar="JSON", help="The whole value; or @FILE, or -.")]
Override = Annotated[
    str | None, typer.Option(metavar="REASON", help="Accept the value although checks fail.")
]
