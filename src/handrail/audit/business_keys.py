"""Compares the table of business keys with the events. A lost row would let an effect be redone."""

import json
from collections.abc import Iterator
from contextlib import suppress

from handrail.audit.findings import Finding
from handrail.audit.replaying import Replayed
from handrail.journal import events as e
from handrail.journal.sql import Transaction

Holds = dict[str, e.EffectStarted]


class BusinessKeys:
    """Told of each run in turn. It remembers little of those that are in order."""

    def __init__(self, sql: Transaction) -> None:
        self._sql = sql
        rows = sql.execute('SELECT "key", run_id, path FROM claims')
        self._unmatched = {row["key"]: (row["run_id"], row["path"]) for row in rows}
        self._without_row: dict[tuple[str, str], float] = {}
        self._damaged_runs: set[str] = set()

        self._forked_into: dict[str, str] = {}
        self._handed_on: dict[str, Holds] = {}
        self._freed_by_fork: dict[str, set[str]] = {}

    def excuse(self, run_id: str) -> None:
        self._damaged_runs.add(run_id)

    def match(self, replayed: Replayed) -> None:
        history = replayed.history
        if history.started.lineage:
            self._freed_by_fork[history.id] = replayed.freed
        if history.forked_into:
            self._forked_into[history.id] = history.forked_into
            self._handed_on[history.id] = replayed.claims
        else:
            self._expect(history.id, replayed.claims)

    def findings(self) -> Iterator[Finding]:
        for run_id, holds in self._handed_on.items():
            yield from self._hand_on(run_id, holds)

        for key, (run_id, _) in self._unmatched.items():
            if run_id not in self._damaged_runs:
                yield Finding(run_id, "claim", f"It holds the business key {key:.12} by no event.")

        takers = self._takers() if self._without_row else {}
        for (key, run_id), since in self._without_row.items():
            # When a person says "repeat", the key passes to the run that repeats the effect.
            others = (at for other, at in takers[key] if self._newest(other) != run_id)
            if not any(at >= since for at in others):
                yield Finding(run_id, "claim", f"Its hold on the business key {key:.12} is gone.")

    def _expect(self, run_id: str, holds: Holds) -> None:
        for key, effect in holds.items():
            if self._unmatched.get(key) == (run_id, effect.path):
                del self._unmatched[key]
            else:
                self._without_row[key, run_id] = effect.at

    def _hand_on(self, run_id: str, holds: Holds) -> Iterator[Finding]:
        """The newest fork holds the keys of the runs before it, but for those that were let go."""
        for fork in self._forks_of(run_id):
            if fork not in self._freed_by_fork:
                if fork not in self._damaged_runs and fork == self._forked_into[run_id]:
                    yield Finding(fork, "listing", f"This fork of run {run_id} was removed.")
                return
            freed = self._freed_by_fork[fork]
            holds = {key: effect for key, effect in holds.items() if effect.path not in freed}
        self._expect(self._newest(run_id), holds)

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
