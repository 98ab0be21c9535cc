"""Real git repositories for tests."""

import os
import subprocess

from handrail.workspace import bubblewrap
from tests.services import missing


def need_sandbox():
    if why := bubblewrap.fault():
        missing(f"There is no sandbox: {why}.")


class Repository:
    def __init__(self, folder, files, *init):
        self.folder = folder
        folder.mkdir(parents=True)
        self.git("init", "-q", "-b", "main", *init)
        self.commit(files)

    def __str__(self):
        return str(self.folder)

    def git(self, *arguments):
        return subprocess.run(
            ["git", "-c", "user.name=Test", "-c", "user.email=test@localhost", *arguments],
            cwd=self.folder,
            env={"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"},
            capture_output=True,
            check=True,
        ).stdout.decode(errors="replace")

    def commit(self, files):
        for name, content in files.items():
            file = self.folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "-A", "-f")
        self.git("commit", "-q", "--allow-empty", "-m", "Begin")

    def snapshot(self):
        """Every byte of it, with git's own."""
        return {
            str(file.relative_to(self.folder)): file.read_bytes()
            for file in self.folder.rglob("*")
            if file.is_file()
        }
