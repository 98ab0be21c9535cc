"""`handrail graph`, `init` and `demo`."""

import os
import shlex
import shutil
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from handrail.cli import connect, output
from handrail.cli.options import AsJson, Flow, Model
from handrail.cli.run import summary, until_free
from handrail.errors import InputError

_PARTS = ("flows", "steps", "schemas", "samples", "deployments", "handrail.toml")


def graph(
    flow: Flow,
    mermaid: Annotated[bool, typer.Option("--mermaid", help="As a Mermaid flowchart.")] = False,
    as_json: AsJson = False,
) -> None:
    """Draw a workflow."""
    from handrail.engine.loading import Catalogue
    from handrail.graph import drawing

    with output.users_code():
        workflow = Catalogue(Path.cwd().resolve()).find(flow)
    if as_json:
        output.print_json(drawing.as_json(workflow))
    else:
        print(drawing.as_mermaid(workflow) if mermaid else drawing.as_text(workflow))


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to make it.")]) -> None:
    """Make a project, with the reference workflows and their samples."""
    package = Path(__file__).parents[1]
    # A wheel carries the template; in a checkout it is the checkout's own folders.
    template = package / "template" if (package / "template").is_dir() else package.parents[1]
    parts = [part for part in _PARTS if (template / part).exists()]
    if taken := [part for part in parts if (folder / part).exists()]:
        raise InputError(f"{folder / taken[0]} exists, and was left as it is. Choose a new folder.")

    try:
        folder.mkdir(parents=True, exist_ok=True)
        for part in parts:
            if (template / part).is_dir():
                skip = shutil.ignore_patterns("__pycache__")
                shutil.copytree(template / part, folder / part, ignore=skip)
            else:
                shutil.copyfile(template / part, folder / part)
        if not (ignore := folder / ".gitignore").exists():
            ignore.write_text(".handrail/\n__pycache__/\n")
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from None
    print(f"Made a project in {folder}. Next:\n\n  cd {shlex.quote(str(folder))}\n  handrail demo")


def demo(model: Model = None, as_json: AsJson = False) -> None:
    """Pay the sample invoices: some post untouched, and some wait for you."""
    files = sorted(file for file in Path("samples/invoices").glob("[!.]*") if file.is_file())
    if not files:
        raise InputError("There is no samples/invoices here. Make a project: `handrail init DIR`.")

    with connect.engine(model=model, progress=True) as engine:
        workflow = engine.catalogue.find("pay_invoice")
        spec = engine.services.models.choose(None)
        output.note(
            f"Running pay_invoice on {len(files)} sample invoices, with the model {spec}.\n"
        )
        runs, began = [], time.time()
        for file in files:
            run = engine.submit(workflow, {"document": file}, key=f"demo:{file.name}")
            if run.status == "failed" and run.history.started.at < began:
                run = engine.resume(run.id)
            runs.append(run := until_free(engine, run))
            output.note(f"{file.name}: {summary(run)}")
            if run.status == "failed":
                sys.exit(output.exit_code(run))

    if as_json:
        output.print_json([run.as_json() for run in runs])
        return
    tasks = [task for run in runs for task in run.tasks]
    posted = sum(run.status == "completed" for run in runs)
    untouched = sum(run.status == "completed" and not run.history.tasks for run in runs)
    print(f"\n{posted} posted, {untouched} of them untouched. {len(tasks)} waiting for a person.")

    commands = [f"runs show {runs[0].id}", "graph pay_invoice"]
    if first := min(tasks, key=lambda task: task.kind != "approval", default=None):
        commands[:0] = ["tasks list", f"tasks show {first.id}"]
        if first.kind == "approval":
            commands.insert(2, f"tasks approve {first.id}")
    by_path = min(os.path.relpath(sys.argv[0]), sys.argv[0], key=len)
    program = "handrail" if shutil.which("handrail") else by_path
    print("\nType next:\n", *(f"  {program} {command}" for command in commands), sep="\n")
