"""The files that leave the journal: checkpoints, exports and backups."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from handrail.errors import InputError


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """A draft that only its owner can read. It takes the name `path` once it is whole on disk."""
    if os.path.lexists(path):
        raise InputError(f"{path} exists already, and is never overwritten. Give another name.")
    try:
        with tempfile.TemporaryDirectory(prefix=".handrail-", dir=path.parent) as folder:
            draft = Path(folder) / "draft"
            draft.touch(mode=0o600)
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.rename(path)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Give a path in a folder that has room."
        ) from None


def require_known(path: Path, mark: str, known: str) -> None:
    """`known` is the version mark that this release writes, such as `handrail-export 1`."""
    kind, _, version = known.partition(" ")
    if (found := re.match(rf"{kind} (\d{{1,9}})\b", mark)) and int(found[1]) > int(version):
        raise InputError(f"{path} was written by a newer Handrail. Upgrade to read it.")


@contextmanager
def saved_text(path: Path) -> Iterator[TextIO]:
    """On its way through mail and editors, a file may gain a byte order mark or turn UTF-16."""
    try:
        with path.open("rb") as raw:
            wide = raw.read(2) in (b"\xff\xfe", b"\xfe\xff")
        text = path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    with text:
        yield text
