"""Makes a git repository of each entry in faults.toml."""

import json
import os
import subprocess
import tomllib
from pathlib import Path

from pydantic import BaseModel

# With the author and the date fixed, every unpacking gives the same commits.
_GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{
        f"GIT_{role}_{part}": value
        for role in ("AUTHOR", "COMMITTER")
        for part, value in [("NAME", "Handrail"), ("EMAIL", ""), ("DATE", "2026-01-01T00:00Z")]
    },
}


class Fault(BaseModel):
    name: str
    ticket: str
    source: str
    visible: list[str]
    hidden: list[str]
    mend: list[tuple[str, str]]

    @property
    def file(self) -> str:
        return f"{self.name}.py"

    def tests(self, claims: list[str]) -> str:
        cases = (f"\n\ndef test_{n}():\n    assert {claim}\n" for n, claim in enumerate(claims, 1))
        return f"from {self.name} import {self.name}\n{''.join(cases)}"


def read_faults() -> dict[str, Fault]:
    tables = tomllib.loads(Path(__file__).with_name("faults.toml").read_text(encoding="utf-8"))
    return {name: Fault(name=name, **table) for name, table in tables.items()}


def unpack(fault: Fault, into: Path) -> Path:
    folder = into.absolute() / fault.name
    folder.mkdir(parents=True)
    (folder / fault.file).write_text(fault.source)
    (folder / "test_it.py").write_text(fault.tests(fault.visible))
    # Whatever plugins are installed beside pytest would only slow it down.
    (folder / "pytest.ini").write_text("[pytest]\naddopts = --disable-plugin-autoload\n")
    for command in (["init", "-q", "-b", "main"], ["add", "."], ["commit", "-q", "-m", "Begin"]):
        subprocess.run(
            ["git", *command], cwd=folder, env={"PATH": os.environ["PATH"]} | _GIT, check=True
        )
    return folder


def write_cases(into: Path) -> Path:
    cases = [
        {
            "id": name,
            "input": {"repository": str(unpack(fault, into)), "ticket": fault.ticket},
            "expected": {"visible_tests_pass": True, "hidden_tests_pass": True},
        }
        for name, fault in read_faults().items()
    ]
    file = into / "cases.jsonl"
    file.write_text("".join(json.dumps(case) + "\n" for case in cases))
    return file
