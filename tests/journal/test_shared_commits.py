"""Writers that queue for SQLite share one commit."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from handrail.journal.shared_commits import SharedCommits
from tests.commands import wait_until

TABLES = """
PRAGMA journal_mode=WAL;
CREATE TABLE names (name TEXT PRIMARY KEY, needs REFERENCES names DEFERRABLE INITIALLY DEFERRED);
"""


class Names:
    def __init__(self, file):
        self.file = file
        self.statements = []
        self.connection = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
        self.connection.executescript(TABLES + "PRAGMA foreign_keys=ON;")
        self.connection.set_trace_callback(self.statements.append)
        self.commits = SharedCommits(
            lambda: self.connection.execute("BEGIN").connection, lambda _: None
        )

    def on_disk(self):
        with closing(sqlite3.connect(self.file)) as other:
            return {name for (name,) in other.execute("SELECT name FROM names")}

    def write(self, name):
        with self.commits.transaction() as connection:
            needs = "nobody" if name == "unfit" else None
            connection.execute("INSERT INTO names VALUES (?, ?)", (name, needs))
            if name.startswith("raises"):
                raise LookupError(name)
        return name in self.on_disk()

    def together(self, *names):
        with ThreadPoolExecutor(len(names)) as pool:
            with self.commits.alone():
                futures = [pool.submit(self.write, name) for name in names]
                wait_until(lambda: len(self.commits._queue) == len(names))
            return [future.exception() or future.result() for future in futures]


@pytest.fixture
def names(tmp_path):
    made = Names(tmp_path / "names.db")
    yield made
    made.connection.close()


def test_each_writer_goes_on_only_once_the_shared_commit_is_on_disk(names):
    assert names.together(*"abcdef") == [True] * 6
    assert names.statements.count("COMMIT") == 1


def test_a_writer_that_raises_takes_back_its_own_work_alone(names):
    outcomes = names.together("raises 1", "a", "raises 2", "b", "raises 3")

    assert [type(outcome) for outcome in outcomes[::2]] == [LookupError] * 3
    assert names.on_disk() == {"a", "b"}


def test_a_commit_that_fails_fails_for_all_and_the_next_one_works(names):
    outcomes = names.together("a", "unfit", "b")

    assert [type(outcome) for outcome in outcomes] == [sqlite3.IntegrityError] * 3
    assert names.write("c")
    assert names.on_disk() == {"c"}


def test_a_writer_is_not_left_waiting_by_one_that_gave_up_in_the_queue(names):
    names.commits._queue.add(ticket := object())
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(names.write, "a")
        wait_until(lambda: any("INSERT" in statement for statement in names.statements))
        names.commits._queue.discard(ticket)

        assert writing.result()
