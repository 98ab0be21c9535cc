"""`handrail up`, `deploy`, `worker` and `reconcile`."""

import logging
from typing import TYPE_CHECKING, Annotated

import typer

from handrail.cli import output
from handrail.cli.options import AsJson, Model

if TYPE_CHECKING:
    from handrail.orchestration.options import PrefectOptions
    from handrail.settings import Settings

Pool = Annotated[
    str | None, typer.Option(metavar="NAME", help="The work pool. [default: handrail]")
]
AtOnce = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Flow runs at a time. [default: 4]")
]


def register(app: typer.Typer) -> None:
    for command in (up, deploy, worker, reconcile):
        app.command()(command)


def up(
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="Prefect's.")] = 4200,
    inbox_port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, metavar="N", help="The inbox's. [default: 8420]"),
    ] = None,
    inbox: Annotated[bool, typer.Option(help="Start the inbox too.")] = True,
    limit: AtOnce = None,
    model: Model = None,
) -> None:
    """Start Prefect, deploy flows/ and run them, until Ctrl-C.

    With PREFECT_API_URL set, that server is used instead of a new one.
    """
    from handrail.orchestration import serving
    from handrail.web.options import InboxOptions

    settings, options = _prepare(model, limit=limit)
    web = InboxOptions.of(settings, port=inbox_port)
    inbox_at = serving.Inbox(web.port, web.address) if inbox else None
    serving.up(settings, options, port, inbox_at, lambda line: print(line, flush=True))


def deploy(pool: Pool = None, as_json: AsJson = False) -> None:
    """Register flows/ with the server at PREFECT_API_URL. Schedules are kept."""
    from handrail.orchestration import serving

    with output.users_code():
        names = serving.deploy(*_prepare(pool=pool))
    if as_json:
        output.print_json(names)
    else:
        print(*(f"Deployed {name}" for name in names), sep="\n")


def worker(pool: Pool = None, limit: AtOnce = None, model: Model = None) -> None:
    """Run a work pool's flow runs on this machine, with a reconciler."""
    from handrail.orchestration import serving

    serving.work(*_prepare(model, pool=pool, limit=limit))


def reconcile(
    pool: Pool = None,
    once: Annotated[bool, typer.Option("--once", help="Make one pass, and exit.")] = False,
) -> None:
    """Keep Prefect in line with the journal, beside workers of your own."""
    from handrail.orchestration import serving

    serving.reconcile(*_prepare(pool=pool), once)


def _prepare(model: str | None = None, **flags: object) -> tuple["Settings", "PrefectOptions"]:
    import os

    from handrail.models.specs import resolve_spec
    from handrail.orchestration.options import PrefectOptions
    from handrail.settings import Settings

    if model:
        os.environ["HANDRAIL_MODEL"] = resolve_spec(model)  # Flow runs are child processes.

    log = logging.getLogger("handrail.orchestration")
    log.addHandler(_Notes())
    log.setLevel(logging.INFO)
    log.propagate = False

    settings = Settings.load()
    given = {name: value for name, value in flags.items() if value is not None}
    return settings, PrefectOptions.of(settings).model_copy(update=given)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        output.note(record.getMessage())
