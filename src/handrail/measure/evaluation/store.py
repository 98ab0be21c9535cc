"""Where evaluations are kept: a folder each, under `evaluations/` in the project's home."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pydantic import ValidationError

from handrail.errors import InputError
from handrail.measure.evaluation.results import FORMAT, Evaluation

PRODUCTION = "production"
"""Stands for the live journal wherever an evaluation can be named."""

_LATEST = 30
_FILE = "evaluation.json"
_NAME = re.compile(r"\w[\w.-]{0,119}")


class Store:
    def __init__(self, home: Path) -> None:
        self._root = home / "evaluations"

    def folder(self, name: str) -> Path:
        if not _NAME.fullmatch(name) or name == PRODUCTION:
            raise InputError(
                f"{name!r:.60} cannot name an evaluation. Use letters, digits, '.', '_' and '-', "
                f"and not '{PRODUCTION}'."
            )
        return self._root / name

    def save(self, evaluation: Evaluation) -> None:
        file = self.folder(evaluation.name) / _FILE
        partial = file.with_suffix(".partial")
        # Escaped, as a case's text may hold half of a surrogate pair.
        partial.write_text(json.dumps(evaluation.model_dump(mode="json")), encoding="ascii")
        partial.replace(file)

    def get(self, name: str) -> Evaluation | None:
        file = self.folder(name) / _FILE
        return _read(file) if file.is_file() else None

    def locate(self, given: str) -> Path:
        """The file of an evaluation, given by its name, its folder or that file itself."""
        named = [self._root / given / _FILE] if _NAME.fullmatch(given) else []
        for file in (*named, Path(given) / _FILE, Path(given)):
            with suppress(OSError, ValueError):
                if file.is_file():
                    return file
        names = [file.parent.name for file in self._files()][:10]
        offer = (
            f"The latest are: {', '.join(names)}." if names else "Make one with `handrail eval`."
        )
        raise InputError(f"There is no evaluation {given!r:.80}. {offer}")

    def find(self, given: str) -> Evaluation:
        evaluation = _read(self.locate(given))
        if evaluation.finished_at is None:
            raise InputError(
                f"The evaluation {evaluation.name} has not finished. "
                "Give its `handrail eval` command again to carry it on."
            )
        return evaluation

    def newest_first(self, workflow: str | None = None) -> Iterator[Evaluation]:
        """Finished or not. One that cannot be read is told of only when it is asked for by name."""
        for file in self._files():
            with suppress(InputError):
                if workflow in (None, (evaluation := _read(file)).workflow):
                    yield evaluation

    def finished(self, workflow: str | None = None) -> Iterator[Evaluation]:
        return (found for found in self.newest_first(workflow) if found.finished_at is not None)

    def by_workflow(self) -> dict[str, list[Evaluation]]:
        """The latest that are finished, oldest first."""
        found: dict[str, list[Evaluation]] = {}
        for evaluation in sorted(islice(self.finished(), _LATEST), key=lambda e: e.started_at):
            found.setdefault(evaluation.workflow, []).append(evaluation)
        return found

    def _files(self) -> list[Path]:
        files = self._root.glob(f"*/{_FILE}")
        return sorted(files, key=lambda file: file.stat().st_mtime_ns, reverse=True)


def _read(file: Path) -> Evaluation:
    try:
        data = json.loads(file.read_bytes())
        if isinstance(data, dict) and data.get("format", FORMAT) > FORMAT:
            raise InputError(f"{file} was written by a newer Handrail. Upgrade to read it.")
        return Evaluation.model_validate(data)
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None
    except (ValueError, TypeError, ValidationError):
        raise InputError(f"{file} is not an evaluation that `handrail eval` stored.") from None
