"""The shell examples of the manual, against code-only workflows of the names that they use."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import finish, wait_until

pytestmark = pytest.mark.slow

DOCS = Path(__file__).parents[2] / "docs"

FLOWS = """
from pathlib import Path
from handrail import approve, step, workflow

@step
def read(document: Path) -> str:
    return document.read_text()

@workflow
def pay_invoice(document: Path) -> str:
    return approve(read(document))

@workflow
def settle_claim(text: str) -> str:
    return approve(text)
"""


def blocks(page):
    return re.findall(r"```sh\n(.*?)```", (DOCS / f"{page}.md").read_text(), re.DOTALL)


@pytest.fixture
def shell(handrail):
    handrail.write("flows/examples.py", FLOWS)

    def run(script, typed="", **variables):
        # Waiting for a person is no failure.
        command = f'handrail() {{ "{sys.executable}" -m handrail "$@" || [ $? = 3 ]; }}\n{script}'
        done = subprocess.run(
            ["sh", "-ec", command],
            cwd=handrail.project,
            env=os.environ | handrail.variables | {"no_proxy": "*"} | variables,
            input=typed,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_each_way_to_start_runs_starts_them(handrail, shell):
    for name in ("invoice.pdf", "post/a.pdf", "post/b.pdf"):
        handrail.write(name, name)
    handrail.write("claims.jsonl", '{"text": "Bus 2.00"}\n{"text": "Tea 3.00"}\n')

    shell(*blocks("commands"))

    assert len(handrail("tasks", "list", "--json").json) == 7


def test_the_accounts_are_as_the_inbox_page_leaves_them(handrail, shell):
    (accounts,) = (block for block in blocks("inbox") if "accounts add" in block)

    shell(accounts, typed="a few words in a row\n")

    auditor, clerk = handrail("accounts", "list", "--json").json
    assert (auditor["role"], auditor["has_password"]) == ("viewer", True)
    assert (clerk["groups"], clerk["disabled"]) == (["board", "finance"], True)


@pytest.mark.skipif(not shutil.which("curl"), reason="The examples use curl.")
def test_curl_starts_a_run_and_approves_it(handrail, shell):
    handrail.write("samples/invoices/2-over-the-limit.pdf", "8470.00")
    inbox = handrail.start("inbox", "--port", 0)
    try:
        address = inbox.stdout.readline().split()[-1]
        start, decide = (one.replace("http://127.0.0.1:8420", address) for one in blocks("api"))
        shell(start)
        (task,) = wait_until(lambda: handrail("tasks", "list", "--json").json)
        token = handrail("tokens", "create", "mailroom").out.strip()
        decided = json.loads(shell(decide, TASK=task["id"], TOKEN=token))
    finally:
        inbox.terminate()
        finish(inbox)

    assert (decided["value"], decided["decision"]["by"]) == ("8470.00", "mailroom")
