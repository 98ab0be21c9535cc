"""The queue as one person has narrowed it, and which of its tasks they get next."""

import json
from dataclasses import dataclass, replace
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import Depends, Query

from handrail.engine.reviewers import conflict_of, require_authority
from handrail.engine.views import Task
from handrail.errors import DecisionError, HandrailError
from handrail.journal import listing
from handrail.journal.listing import Tally, TaskFilter
from handrail.journal.tables import TaskRow
from handrail.people.accounts import Account
from handrail.web.context import Inbox

View = Literal["all", "for-me", "mine"]
Words = Annotated[str, Query(max_length=200)]

_LOOK_AHEAD = 100


@dataclass(frozen=True)
class Narrowing:
    """It travels in the address from task to task, so that "next" stays inside it."""

    view: View = "all"
    workflow: Words = ""
    kind: Words = ""
    q: Words = ""

    @property
    def query(self) -> str:
        given = {name: value for name, value in vars(self).items() if value not in ("", "all")}
        return f"?{urlencode(given)}" if given else ""

    @property
    def filter(self) -> TaskFilter:
        return TaskFilter(self.workflow or None, self.kind or None, self.q.strip() or None)

    def filter_for(self, account: Account, tallies: list[Tally]) -> TaskFilter:
        if self.view == "mine":
            return replace(self.filter, claimed_by=account.name)
        if self.view == "for-me":
            return _within_reach(self.filter, account, tallies)
        return self.filter

    def counts(self, account: Account, tallies: list[Tally]) -> dict[View, int]:
        """Of each view, apart from the search."""
        kept = [
            tally
            for tally in tallies
            if self.workflow in ("", tally.workflow) and self.kind in ("", tally.kind)
        ]
        free = (one for one in kept if one.claimed_by in (None, account.name))
        return {
            "all": sum(one.tasks for one in kept),
            "for-me": sum(one.tasks for one in free if is_in_groups(account, one.groups)),
            "mine": sum(one.tasks for one in kept if one.claimed_by == account.name),
        }


Narrowed = Annotated[Narrowing, Depends()]


def is_in_groups(account: Account, groups: str) -> bool:
    return account.can_decide and set(json.loads(groups)) <= set(account.groups)


def is_plain(row: TaskRow) -> bool:
    """Whether a task may be approved from the list, which must be able to show all its reason."""
    return row.kind == "approval" and row.quorum == 1 and not row.reason.endswith("…")


def bar_to_deciding(account: Account, task: Task) -> str | None:
    """The engine's own words for why it would take no decision from this person."""
    try:
        require_authority(task.state, account.as_reviewer())
    except DecisionError as error:
        return str(error)
    return None


def next_task(
    inbox: Inbox, account: Account, narrowing: Narrowing, after: str | None
) -> TaskRow | None:
    """The next that this person can approve and nobody else has claimed, going round at the end."""
    database = inbox.database
    tallies = listing.tallies(database)
    wanted = narrowing.filter_for(account, tallies)
    if account.can_decide:
        wanted = _within_reach(wanted, account, tallies)

    here = listing.find_task(database, after) if after else None
    for start in (here, None) if here else (None,):
        rows = listing.queue(database, wanted, limit=_LOOK_AHEAD + 1, after=start)
        for number, row in enumerate(rows):
            # Each look reads a run. Past the bound, the task's own page tells of a conflict.
            if row.id != after and (number == _LOOK_AHEAD or _can_approve(inbox, account, row)):
                return row
    return None


def _within_reach(wanted: TaskFilter, account: Account, tallies: list[Tally]) -> TaskFilter:
    groups = {tally.groups for tally in tallies if is_in_groups(account, tally.groups)}
    return replace(wanted, free_for=account.name, groups=groups)


def _can_approve(inbox: Inbox, account: Account, row: TaskRow) -> bool:
    try:
        task = inbox.engine.get_task(row.id)
    except HandrailError:
        return False  # One damaged run must not stop the queue.
    return conflict_of(task.history, task.state, account.name) is None
