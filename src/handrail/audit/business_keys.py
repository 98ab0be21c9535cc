"""Compares the table of business keys with the events. A lost row would let an effect be redone."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from handrail.audit.findings import Finding
from handrail.audit.replaying import ERASED, Replayed
from handrail.journal import events as e
from handrail.journal.derived import frees_key
from handrail.journal.history import History
from handrail.journal.sql import Transaction


@dataclass
class _Keys:
    """What one run did with business keys, each known by its digest."""

    held: dict[str, e.EffectStarted] = field(default_factory=dict)
    """With the start that took it, if that was not undone."""
    latest: dict[str, str | None] = field(default_factory=dict)
    """For each that it took or inherited: the last key of that effect, or None once let go.

    Forks are matched by this, as the paths of erased runs cannot be compared.
    """


def _keys_of(run: History) -> _Keys:
    keys, so_far = _Keys(), History(run.id, run.started)
    at_path: dict[str, set[str]] = {}
    # A fork begins with copies of another run's events, and these take no key.
    copied = run.started.lineage is not None
    for event in run.events[1:]:
        so_far.apply(event)
        copied = copied and not isinstance(event, e.RunContinued)
        if isinstance(event, e.EffectStarted) and event.claim:
            at_path.setdefault(event.path, set()).add(event.claim)
            keys.latest |= dict.fromkeys(at_path[event.path], event.claim)
            if not copied:
                keys.held[event.claim] = event
        elif isinstance(event, e.StepEvent) and (path := frees_key(so_far, event)):
            for key in at_path.pop(path, ()):
                keys.latest[key] = None
                keys.held.pop(key, None)
    return keys


class BusinessKeys:
    """Told of each run in turn. It remembers little of those that are in order."""

    def __init__(self, sql: Transaction) -> None:
        self._sql = sql
        rows = sql.execute('SELECT "key", run_id, path FROM claims')
        self._unmatched = {row["key"]: (row["run_id"], row["path"]) for row in rows}
        self._without_row: dict[tuple[str, str], float] = {}
        self._damaged_runs: set[str] = set()
        self._forked_into: dict[str, str] = {}
        self._in_lines: dict[str, _Keys] = {}

    def excuse(self, run_id: str) -> None:
        self._damaged_runs.add(run_id)

    def match(self, replayed: Replayed) -> None:
        history = replayed.history
        keys = _keys_of(history)
        if history.started.lineage or history.forked_into:
            self._in_lines[history.id] = keys
        if history.forked_into:
            self._forked_into[history.id] = history.forked_into
            return
        for key, start in keys.held.items():
            self._expect(history.id, key, start, ERASED if replayed.erased else start.path)

    def findings(self) -> Iterator[Finding]:
        for run_id, fork in self._forked_into.items():
            if fork not in self._in_lines and fork not in self._damaged_runs:
                yield Finding(fork, "listing", f"This fork of run {run_id} was removed.")
            self._hand_on(run_id)

        for key, (run_id, _) in self._unmatched.items():
            if run_id not in self._damaged_runs:
                yield Finding(run_id, "claim", f"It holds the business key {key:.12} by no event.")

        takers = self._takers() if self._without_row else {}
        for (key, run_id), since in self._without_row.items():
            # When a person says "repeat", the key passes to the run that repeats the effect.
            others = (at for other, at in takers[key] if self._newest(other) != run_id)
            if not any(at >= since for at in others):
                yield Finding(run_id, "claim", f"Its hold on the business key {key:.12} is gone.")

    def _expect(self, run_id: str, key: str, start: e.EffectStarted, path: str | None) -> None:
        holder, held_at = self._unmatched.get(key, (None, None))
        if holder == run_id and path in (None, held_at):
            del self._unmatched[key]
        else:
            self._without_row[key, run_id] = start.at

    def _hand_on(self, run_id: str) -> None:
        """The newest fork holds the keys of the runs before it, but for those that were let go."""
        line = [run_id, *self._forks_of(run_id)]
        if not all(run in self._in_lines for run in line):
            return
        for key, start in self._in_lines[run_id].held.items():
            known_as: str | None = key
            for run in line:
                known_as = known_as and self._in_lines[run].latest.get(known_as, known_as)
            if known_as:
                self._expect(line[-1], key, start, None)

    def _forks_of(self, run_id: str) -> list[str]:
        forks: list[str] = []
        while (fork := self._forked_into.get(run_id)) and fork not in forks:
            forks.append(run_id := fork)
        return forks

    def _newest(self, run_id: str) -> str:
        return [run_id, *self._forks_of(run_id)][-1]

    def _takers(self) -> dict[str, list[tuple[str, float]]]:
        takers: dict[str, list[tuple[str, float]]] = {key: [] for key, _ in self._without_row}
        starts = "SELECT run_id, data FROM events WHERE type = ? AND data LIKE ?"
        for row in self._sql.execute(starts, e.EffectStarted.type, '%"claim":%'):
            # Both another key and an unreadable event, which has been reported, are passed over.
            with suppress(ValueError, KeyError, TypeError):
                started = json.loads(row["data"])
                takers[started["claim"]].append((row["run_id"], float(started["at"])))
        return takers
