"""Calls git's plumbing, so that no hook, filter or other program named in a configuration runs."""

import os
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from handrail.errors import InputError, StepError

_NO_PROGRAMS = (
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "core.fsmonitor=false"),
    *("-c", "core.alternateRefsCommand=true"),
)
_ON_DISK = ("-c", "core.fsync=committed")


class GitError(StepError):
    def __init__(self, command: str, said: str) -> None:
        super().__init__(f"git {command} failed: {said}")
        self.said = said


@dataclass(frozen=True)
class Git:
    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, *arguments: str, given: bytes = b"") -> bytes:
        with tempfile.TemporaryFile() as output:
            self._run(arguments, given, output)
            output.seek(0)
            return output.read()

    def line(self, *arguments: str, given: bytes = b"") -> str:
        return os.fsdecode(self(*arguments, given=given)).removesuffix("\n")

    def resolve(self, name: str) -> str | None:
        try:
            return self.line("rev-parse", "--verify", "--quiet", "--end-of-options", name)
        except GitError:
            return None

    def send(self, other: "Git", *revisions: str) -> None:
        """Copy the objects that `git rev-list` finds under `revisions`, and nothing else."""
        objects = self("rev-list", "--objects", "--no-object-names", *revisions, "--")
        with tempfile.TemporaryFile() as pack:
            self._run(("pack-objects", "--quiet", "--stdout"), objects, pack)
            pack.seek(0)
            other._run(("index-pack", "--stdin"), pack, subprocess.DEVNULL)

    def _run(
        self, arguments: tuple[str, ...], given: bytes | IO[bytes], output: IO[bytes] | int
    ) -> None:
        # Inside a hook, GIT_DIR and its like would aim every command at another repository.
        inherited = {name: text for name, text in os.environ.items() if not name.startswith("GIT_")}
        # With no protocol allowed, a partial clone cannot reach for its remote.
        environment = {**inherited, "LC_ALL": "C", "GIT_ALLOW_PROTOCOL": "", **self.variables}
        try:
            done = subprocess.run(
                ["git", "-C", self.folder, *_NO_PROGRAMS, *_ON_DISK, *arguments],
                input=given if isinstance(given, bytes) else None,
                stdin=None if isinstance(given, bytes) else given,
                stdout=output,
                stderr=subprocess.PIPE,
                env=environment,
            )
        except FileNotFoundError:
            raise InputError("A workspace needs git, which is not on the PATH.") from None
        if done.returncode:
            said = " ".join(done.stderr.decode(errors="replace").split())
            raise GitError(arguments[0], said.removeprefix("fatal: "))
