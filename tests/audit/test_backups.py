import os
import shutil
import sqlite3
import subprocess
from contextlib import ExitStack, closing

import pytest

from handrail import InputError
from handrail.audit.backups import back_up, restore
from handrail.audit.checkpoints import Checkpoint
from handrail.audit.verifying import verify
from handrail.errors import JournalError
from handrail.journal import schema
from tests import services
from tests.audit.claims import PERSONAL, reimburse


@pytest.fixture
def backup(tmp_path, journal_file):
    return tmp_path / "backup.db"


def test_a_waiting_run_finishes_from_a_backup_alone(
    engine, submit, backup, database_url, open_office, tmp_path
):
    run = submit()
    assert back_up(database_url, backup).report.intact
    saved = backup.read_bytes()
    engine.close()
    shutil.rmtree(engine.settings.home)
    (tmp_path / f"{PERSONAL}.txt").unlink()

    copy = restore(backup, database_url)

    assert (copy.report.intact, copy.unfinished) == (True, [run.id])
    assert open_office().approve(run.tasks[0].id, by="reviewer").output == f"Paid to {PERSONAL}"
    assert backup.read_bytes() == saved
    assert list(tmp_path.glob("backup.db*")) == [backup]
    assert backup.stat().st_mode & 0o077 == 0


def test_a_backup_holds_what_is_committed_while_another_writes(
    settle, backup, database_url, journal_file
):
    settle()
    with closing(sqlite3.connect(journal_file)) as writer:
        writer.execute("DELETE FROM events")
        report = back_up(database_url, backup).report
    assert (report.intact, report.runs) == (True, 1)


def test_a_later_checkpoint_names_the_runs_that_a_restore_set_back(
    engine, submit, settle, backup, database_url, open_office, tmp_path
):
    settle("Before")
    waiting = submit()
    back_up(database_url, backup)
    engine.approve(waiting.tasks[0].id, by="reviewer")
    later = settle("After")
    checkpoint = Checkpoint.take(engine.journal.database, tmp_path / "checkpoint")

    restore(backup, url := f"sqlite:///{tmp_path / 'new' / 'journal.db'}")

    report = verify(open_office(database_url=url).journal.database, [checkpoint])
    assert {finding.run for finding in report.findings} == {waiting.id, later.id}


def test_a_restore_overwrites_no_journal(engine, settle, backup, database_url):
    back_up(database_url, backup)
    run = settle()
    with pytest.raises(InputError, match="overwrites nothing"):
        restore(backup, database_url)
    assert engine.get_run(run.id).status == "completed"


@pytest.mark.parametrize("kept", [0, 10, 20_000])
def test_a_backup_that_was_cut_short_restores_nothing(settle, backup, database_url, tmp_path, kept):
    settle()
    back_up(database_url, backup)
    backup.write_bytes(backup.read_bytes()[:kept])

    with pytest.raises((InputError, JournalError), match=r"backup\.db"):
        restore(backup, f"sqlite:///{tmp_path / 'new' / 'journal.db'}")
    assert list((tmp_path / "new").iterdir()) == []


def test_a_backup_made_by_a_later_release_opens_in_the_one_that_wrote_the_journal(
    settle, backup, database_url, open_office, monkeypatch, tmp_path
):
    run = settle()
    migrations = shutil.copytree(schema.SNAPSHOT.parent, tmp_path / "migrations")
    (migrations / "versions" / "9999_next.py").write_text(
        f"revision, down_revision = '9999', '{schema.known_versions()[-1]}'\ndef upgrade(): pass\n"
    )

    with monkeypatch.context() as later_release:
        later_release.setattr(schema, "_MIGRATIONS", migrations)
        assert back_up(database_url, backup).report.intact

    for url in (database_url, f"sqlite:///{backup}"):
        assert open_office(database_url=url).get_run(run.id).status == "completed"


def test_postgresql_is_pointed_to_its_own_tool(tmp_path):
    with pytest.raises(InputError, match="pg_dump"):
        back_up("postgresql://127.0.0.1/unused", tmp_path / "backup.db")


@pytest.mark.slow
def test_a_waiting_run_finishes_from_pg_dump(open_office, tmp_path):
    def call(*command):
        subprocess.run(command, check=True, capture_output=True, cwd=tmp_path)

    with ExitStack() as stack:
        server = os.environ.get("HANDRAIL_TEST_POSTGRES")
        server = server or stack.enter_context(services.postgres_server()).url
        urls = []
        for name in (f"dumped_{os.getpid()}", f"restored_{os.getpid()}"):
            call("createdb", "--maintenance-db", server, name)
            stack.callback(call, "dropdb", "--force", "--maintenance-db", server, name)
            urls.append(f"{server.rpartition('/')[0]}/{name}")

        (receipt := tmp_path / "receipt.txt").write_text(f"{PERSONAL} spent 40.")
        first = open_office(database_url=urls[0])
        run = first.run(reimburse, receipt)
        checkpoint = Checkpoint.take(first.journal.database, tmp_path / "checkpoint")

        call("pg_dump", "--format=custom", "--file=journal.dump", urls[0])
        call(
            "pg_restore", "--single-transaction", "--no-owner", "--dbname", urls[1], "journal.dump"
        )

        second = open_office(database_url=urls[1], home=tmp_path / "elsewhere")
        report = verify(second.journal.database, [checkpoint])
        assert (report.findings, report.checkpointed, report.documents) == ([], 1, 1)
        assert second.approve(run.tasks[0].id, by="reviewer").status == "completed"
