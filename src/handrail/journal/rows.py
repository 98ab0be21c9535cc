"""The rows for listing, as derived from a run's history."""

import json
from typing import Any

from pydantic_core import from_json

from handrail.journal.history import History
from handrail.journal.states import TaskState


def run_title(history: History) -> str:
    """What tells this run from others of its workflow at a glance."""
    started = history.started
    if started.files:
        return one_line(", ".join(file.name for file in started.files))
    return one_line(", ".join(_shown(name, text) for name, text in started.inputs.items()))


def _shown(name: str, text: str) -> str:
    """Text speaks for itself; a number or a list needs its name."""
    start = from_json(text[:400], allow_partial="trailing-strings") if text[0] == '"' else None
    return start[:80] if isinstance(start, str) else f"{name}={text[:80]}"


def task_row(history: History, task: TaskState) -> dict[str, Any]:
    opened, closed = task.opened, task.decided or task.withdrawn
    return {
        "id": task.id,
        "run_id": history.id,
        "workflow": history.started.workflow,
        "path": opened.path,
        "kind": opened.kind,
        "status": task.status,
        "title": one_line(opened.brief.title),
        "reason": one_line(opened.brief.reason, 500),
        "groups": json.dumps(task.groups),
        "quorum": task.quorum,
        "votes": len(task.votes),
        "claimed_by": task.claimed_by and task.claimed_by.name,
        "opened_at": opened.at,
        "due_at": task.due_at,
        "overdue": task.reminded,
        "closed_at": closed and closed.at,
        "action": task.decided and task.decided.action,
        "decided_by": task.decided and task.decided.by.name,
    }


def one_line(text: str, limit: int = 160) -> str:
    line = " ".join(text.replace("\0", " ").split(maxsplit=limit)[:limit])
    return line if len(line) <= limit else line[: limit - 1] + "…"
