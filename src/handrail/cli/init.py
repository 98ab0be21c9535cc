"""`handrail init`."""

import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from handrail.errors import InputError

_PACKAGE = Path(__file__).parents[1]
_STARTER = Path(__file__).with_name("starter")

_REFERENCE = ("flows", "steps", "schemas", "samples", "deployments", "handrail.toml")


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to make it.")],
    empty: Annotated[
        bool, typer.Option("--empty", help="Leave out the reference workflows.")
    ] = False,
) -> None:
    """Make a project, with the reference workflows and their samples.

    Nothing that is already in DIR is overwritten.
    """
    # A wheel carries the reference project; in a checkout it is the checkout's own folders.
    reference = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parents[1]
    parts = () if empty else _REFERENCE
    for part in parts or ("handrail.toml",):
        if (folder / part).exists():
            raise InputError(f"{folder / part} exists, and was left as it is. Choose a new folder.")

    try:
        folder.mkdir(parents=True, exist_ok=True)
        for part in parts:
            _copy(reference / part, folder / part)
        kept = [
            *_write_starter(_STARTER / "both", folder),
            *_write_starter(_STARTER / ("empty" if empty else "reference"), folder),
        ]
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from None

    print(f"Made a project in {folder}.")
    if kept:
        print(f"Left as they were: {', '.join(kept)}.")
    if ".gitignore" in kept:
        print("Add .handrail/ to .gitignore: it holds the journal.")
    first = "cat README.md" if empty else "handrail demo"
    print(f"Next:\n\n  cd {shlex.quote(str(folder))}\n  {first}")


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copyfile(source, target)


def _write_starter(starter: Path, folder: Path) -> list[str]:
    """Gives the names that were taken. The suffix `.in` hides the files from our own tools."""
    taken = []
    for source in sorted(starter.rglob("*.in")):
        name = source.relative_to(starter).with_suffix("")
        if (folder / name).exists():
            taken.append(str(name))
        else:
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(source, folder / name)
    return taken
