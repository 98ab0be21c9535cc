"""A full disk, a locked database, a PostgreSQL restart, and limits under a cap on memory."""

import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from handrail import HandrailError, effect, step, workflow
from tests.services import postgres_server

CAPPED = """
import os, resource
from pathlib import Path
from handrail import each, effect, step, workflow

if cap := os.environ.get("DISK"):
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(cap), int(cap)))
if cap := os.environ.get("MEMORY"):
    resource.setrlimit(resource.RLIMIT_DATA, (int(cap), int(cap)))

@step
def text(size: int) -> str:
    return "x" * size

@step
def numbers(size: int) -> list[int]:
    return [0] * size

@step
def depths(size: int) -> list:
    nest = []
    for _ in range(size):
        nest = [nest]
    return nest

@effect
def post(text: str) -> int:
    with open("ledger", "a") as file:
        return file.write("x")

large = workflow(lambda size: post(text(size)))
wide = workflow(lambda size: each(numbers(size), text))
deep = workflow(lambda size: depths(size))

@workflow
def filed(size: Path) -> Path:
    return size
"""


def test_a_full_disk_stops_the_run_before_its_effect_and_loses_nothing(handrail, tmp_path):
    """The disk is full for this process alone: no file of its may grow past a limit."""
    handrail.variables.clear()
    handrail.write("capped.py", CAPPED)
    command = ("run", "capped.py:large", "size=3000000", "--key", "k")

    stopped = handrail(*command, DISK=str(2**20))

    assert (stopped.code, "Traceback" in stopped.err) == (1, False)
    assert "The journal at" in stopped.err
    assert not (handrail.project / "ledger").exists()
    assert (handrail(*command).code, (handrail.project / "ledger").read_text()) == (0, "x")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory.")
@pytest.mark.parametrize(
    ("flow", "size", "code", "why"),
    [
        ("large", 100 * 2**20, 1, "over the limit of 16 MB"),
        ("wide", 2_000_000, 1, "over the limit of 100,000"),
        ("deep", 1_000_000, 1, "cannot be stored"),
        ("filed", "huge", 2, "larger than the limit of 50 MB"),
    ],
)
def test_what_is_over_a_limit_is_refused_within_768_mb(handrail, flow, size, code, why):
    handrail.write("capped.py", CAPPED)
    with (handrail.project / "huge").open("wb") as sparse:
        sparse.truncate(20 * 2**30)

    refused = handrail("run", f"capped.py:{flow}", f"size={size}", MEMORY=str(768 * 2**20))

    assert (refused.code, why in refused.err) == (code, True), refused.err


def test_a_locked_database_is_reported_and_the_run_carries_on_later(open_engine, tmp_path):
    (tmp_path / "handrail.toml").write_text(
        "[engine]\ndatabase_patience_seconds = 0.1\nlease_seconds = 0.3"
    )
    engine = open_engine(database_url=f"sqlite:///{tmp_path}/locked.db")
    other = sqlite3.connect(tmp_path / "locked.db", check_same_thread=False)
    locks, ledger = [1], []

    @step
    def lock() -> int:
        if locks:
            other.execute("BEGIN IMMEDIATE")
        return 1

    @effect
    def post(amount: int) -> None:
        ledger.append(amount)

    flow = workflow(lambda: post(lock()))
    with pytest.raises(HandrailError, match="database is locked"):
        engine.submit(flow, {}, key="k")
    assert ledger == []

    locks.clear()
    other.close()
    while (run := engine.submit(flow, {}, key="k")).status == "running":
        pass
    assert (run.status, ledger) == ("completed", [1])


@pytest.mark.slow
def test_a_run_outlives_a_restart_of_postgresql(open_engine):
    ledger = []
    with postgres_server() as server, ThreadPoolExecutor() as pool:

        @effect
        def post(amount: int) -> int:
            ledger.append(amount)
            if amount == 1:
                server.stop()
                pool.submit(server.start)
            return amount + 1

        engine = open_engine(database_url=server.url)
        run = engine.run(workflow(lambda: post.named("again")(post(1))))

        assert (engine.get_run(run.id).status, ledger) == ("completed", [1, 2])
