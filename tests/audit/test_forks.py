"""A fork copies its parent's values and takes over its business keys."""

from datetime import timedelta

import pytest

from handrail import InputError
from handrail.audit import erasure
from handrail.audit.erasure import erase, erase_older
from handrail.audit.exports import export, save, verify_export
from handrail.audit.verifying import verify
from tests.audit.claims import PERSONAL, Claim, pay_first
from tests.audit.traces import files_that_tell, is_intact, tables_that_tell


@pytest.fixture
def fork(engine):
    return lambda run, **options: engine.fork(run.id, by="reviewer", **options)


@pytest.fixture
def line(settle, fork):
    """A run that has paid, and two forks of it. All three have ended."""
    first = settle()
    return [first, fork(first), fork(first, override=f"{PERSONAL} asked for it.")]


def found(engine):
    return [(it.run, it.part) for it in verify(engine.journal.database).findings]


def test_a_line_of_forks_verifies_and_its_newest_must_hold_the_key(engine, line, sql):
    assert found(engine) == []
    sql("DELETE FROM business_keys")
    assert found(engine) == [(line[-1].id, "business_key")]


def test_a_fork_that_is_removed_whole_is_missed_without_a_checkpoint(engine, line, sql):
    for table in ("events", "run_values", "run_files", "business_keys"):
        sql(f"DELETE FROM {table} WHERE run_id = ?", line[-1].id)
    sql("DELETE FROM runs WHERE id = ?", line[-1].id)

    assert found(engine) == [(line[-1].id, "listing")]


def test_a_key_may_be_let_go_before_or_after_a_fork_and_taken_again(engine, fork, paid, sql):
    first = engine.run(pay_first, Claim(name="Undone", amount=1))
    engine.cancel(fork(first).id, by="reviewer")
    assert (paid, found(engine)) == ([], [])

    last = fork(first)
    assert found(engine) == []

    engine.decide(last.tasks[0].id, "repeat", by="reviewer")
    assert (paid, found(engine)) == ([1], [])
    sql("DELETE FROM business_keys")
    assert found(engine) == [(last.id, "business_key")]


@pytest.mark.parametrize("named", range(3))
def test_erasing_any_run_of_a_line_erases_them_all(engine, line, named):
    done = erase(engine, line[named].id, by="officer")

    assert (done.erased, done.problems) == ([run.id for run in line], [])
    assert (tables_that_tell(engine), files_that_tell(engine)) == (set(), [])
    assert is_intact(engine)


@pytest.mark.parametrize("named", [0, 2])
def test_an_erasure_that_broke_off_within_a_line_is_finished(engine, line, monkeypatch, named):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(erasure, "_remove_names", interrupt)
        erase(engine, line[named].id, by="officer")

    assert erase(engine, line[named].id, by="officer").erased == [run.id for run in line[1:]]
    assert (tables_that_tell(engine), files_that_tell(engine)) == (set(), [])


def test_nothing_is_erased_while_a_fork_waits(engine, submit, fork):
    first = submit()
    waiting = fork(first)

    with pytest.raises(InputError, match=f"{waiting.id} is waiting"):
        erase(engine, first.id, by="officer")
    done = erase_older(engine, timedelta(0), by="officer")

    assert (done.erased, done.problems) == ([], [])
    assert engine.get_run(first.id).status == "cancelled"


def test_retention_waits_for_the_newest_fork(engine, submit, fork, clock):
    first = submit()
    waiting, month = fork(first), timedelta(days=30)
    clock.advance(month)
    engine.approve(waiting.tasks[0].id, by="reviewer")
    assert erase_older(engine, month, by="officer").erased == []

    clock.advance(month)
    for dry_run in (True, False):
        done = erase_older(engine, month, by="officer", dry_run=dry_run)
        assert done.erased == [first.id, waiting.id]


def test_a_forks_export_names_its_origin_and_does_not_claim_its_effects(engine, line, tmp_path):
    first, newest = (export(engine.journal, line[place].id) for place in (0, -1))
    save(newest, tmp_path / "fork.json")

    assert (first["forked_into"], newest["forked_from"]) == (line[1].id, line[0].id)
    assert [[it["inherited"] for it in told["effects"]] for told in (first, newest)] == [
        [False],
        [True],
    ]
    assert verify_export(tmp_path / "fork.json").intact
