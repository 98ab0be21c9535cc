"""The tutorial, followed block by block. A scripted model takes the first of its options."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import Handrail
from tests.orchestration.scripted_model import scripted_model

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"
BLOCK = re.compile(r'```(\w+)(?: title="(.*?)")?\n(.*?)```', re.DOTALL)


def follow(handrail):
    """Saves each titled block, runs each command but the server, and gives what they printed."""
    printed = {}
    for language, file, text in BLOCK.findall(TUTORIAL.read_text()):
        if language != "sh":
            assert file, f"This block is saved nowhere: {text}"
            with (handrail.project / file).open("a") as saved:
                saved.write(text)
            continue

        for command in text.splitlines():
            match shlex.split(command):
                case ["cd", folder]:
                    handrail.project /= folder
                case ["handrail", "up"]:
                    pass
                case ["handrail", *words]:
                    task = "ID" in words and handrail("tasks", "list", "--json").json[0]["id"]
                    done = handrail(*(task if word == "ID" else word for word in words))
                    assert done.code == (3 if words[0] == "run" else 0), done.out + done.err
                    printed[" ".join(words[:2])] = done.out
                case ["pytest"]:
                    pytest_ = [sys.executable, "-P", "-m", "pytest"]
                    subprocess.run(pytest_, cwd=handrail.project, check=True)
                case _:
                    pytest.fail(f"The tutorial has a command that is not tested: {command}")
    return printed


@pytest.mark.slow
def test_the_tutorial_does_what_it_says(tmp_path, monkeypatch):
    monkeypatch.delenv("HANDRAIL_HOME")
    with scripted_model() as variables:
        printed = follow(handrail := Handrail(tmp_path, variables))

        again = handrail("run", "reconcile", "statement.csv", "--json").json
        done = handrail("tasks", "approve", *again["tasks"], "--override", "Discount", "--json")

    assert "8470.00, but 8300.60 was paid" in printed["tasks show"]
    assert re.search(r"Right, with no person +1 of 1", printed["eval reconcile"])
    assert done.json["status"] == "completed"
    assert len((handrail.project / ".handrail" / "payments.jsonl").read_text().splitlines()) == 3
