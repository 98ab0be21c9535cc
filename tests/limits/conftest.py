import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import Finished

WORKFLOWS = Path(__file__).with_name("workflows.py")
MEMORY_CAP = 512 * 2**20

CAPPED_COMMAND = f"""
import resource
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_CAP}, {MEMORY_CAP}))
from handrail.cli import main
main()
"""


@pytest.fixture
def command(tmp_path):
    """`handrail`, in a process that is refused any memory beyond the cap."""
    if sys.platform != "linux":
        pytest.skip("Only Linux holds a process to RLIMIT_DATA.")

    def run(*arguments):
        ended = subprocess.run(
            [sys.executable, "-c", CAPPED_COMMAND, *map(str, arguments), "--json"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        return Finished(ended.returncode, ended.stdout, ended.stderr)

    return run


@pytest.fixture
def capped(command):
    return lambda workflow, *arguments: command("run", f"{WORKFLOWS}:{workflow}", *arguments)
