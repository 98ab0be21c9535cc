import sqlite3
from contextlib import closing

import pytest

from handrail.audit.locating import require_journal
from handrail.errors import InputError, JournalError
from tests.audit.claims import PERSONAL


def test_an_audit_from_checkpoint_to_erasure(handrail, settle, sql):
    run = settle()

    assert handrail("audit", "checkpoint", "monday.txt", "--json").json["runs"] == 1
    assert handrail("audit", "export", run.id, "-o", "run.json").code == 0
    assert handrail("audit", "erase", run.id, "--as", "officer", "--json").json["erased"] == [
        run.id
    ]
    sound = handrail("audit", "verify", "--checkpoint", "monday.txt")
    assert sound.code == 0
    assert f"{run.id} was erased since" in sound.out and "Intact" in sound.out

    sql("DELETE FROM events WHERE number = 2")
    damaged = handrail("audit", "verify", "--json")
    assert (damaged.code, damaged.json["intact"]) == (1, False)
    assert [finding["run"] for finding in damaged.json["findings"]] == [run.id]

    offline = ["audit", "verify", "--export", "run.json", "--checkpoint", "monday.txt"]
    assert handrail(*offline, HANDRAIL_DATABASE_URL="sqlite:///none/journal.db").code == 0
    assert not (handrail.project / "none").exists()


def test_a_restore_warns_of_effects_done_after_the_backup(handrail, submit, journal_file):
    run = submit()

    assert handrail("audit", "backup", "copy.db").code == 0
    restored = handrail("audit", "restore", "copy.db", HANDRAIL_DATABASE_URL="sqlite:///new.db")

    assert restored.code == 0
    assert run.id in restored.out and "would do it again" in restored.err


def test_a_missing_journal_does_not_pass_as_intact(handrail, database_url):
    refused = handrail("audit", "verify")
    assert (refused.code, "There is no journal" in refused.err) == (2, True)
    with pytest.raises(InputError, match="no journal"):  # None was made meanwhile.
        require_journal(database_url)


def test_erase_with_no_run_and_no_age_erases_nothing(handrail, engine, settle):
    run = settle()
    assert handrail("audit", "erase").code == 2
    assert engine.get_run(run.id).output == f"Paid to {PERSONAL}"


def test_a_journal_from_a_newer_release_is_refused_unchanged(settle, sql, open_engine):
    settle()
    sql("UPDATE handrail_version SET version_num = '9999'")
    tables = ("handrail_version", "runs", "events")
    before = [sql(f"SELECT * FROM {table}") for table in tables]

    with pytest.raises(JournalError, match="newer Handrail"):
        open_engine()
    assert [sql(f"SELECT * FROM {table}") for table in tables] == before


@pytest.mark.parametrize("mode", ["WAL", "DELETE"])
def test_a_newer_journal_keeps_every_byte(handrail, engine, settle, sql, journal_file, mode):
    run = settle()
    sql("UPDATE handrail_version SET version_num = '9999'")
    engine.close()
    with closing(sqlite3.connect(journal_file)) as database:
        database.execute(f"PRAGMA journal_mode={mode}")
    before = journal_file.read_bytes()

    refused = handrail("audit", "erase", run.id)

    assert (refused.code, "newer Handrail" in refused.err) == (1, True)
    assert journal_file.read_bytes() == before
