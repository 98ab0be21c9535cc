"""The flow run states that Handrail sets, and what a flow run's past states say."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from prefect.states import Cancelled, Completed, Failed, State

from handrail.engine.views import Run

RESUMING = "Resuming"
"""Prefect's own name for a suspended flow run that is due again."""
RECOVERING = "Recovering"
GAVE_UP = "GaveUp"
PAUSE_PREFIX = "task-"


def final_state(run: Run[Any]) -> State[Any]:
    if run.status == "completed":
        return Completed(message=f"Run {run.id} completed.")
    if run.status == "failed":
        return Failed(message=run.error)
    return Cancelled(name=run.status.capitalize(), message=run.error)


def is_asking(state: State[Any]) -> bool:
    """Suspended for a task, and not by an operator."""
    return state.is_paused() and (state.state_details.pause_key or "").startswith(PAUSE_PREFIX)


def recoveries(past: Sequence[State[Any]]) -> int:
    """How many there have been in a row."""
    return sum(1 for _ in takewhile(RECOVERING.__eq__, _launches(past)))


def was_woken(past: Sequence[State[Any]]) -> bool:
    """Whether the flow run was launched for a decision, rather than by a schedule or Retry."""
    return next((name for name in _launches(past) if name != RECOVERING), None) == RESUMING


def was_retried(past: Sequence[State[Any]]) -> bool:
    """Only a person's word may start a failed run again."""
    return next(iter(_launches(past)), None) not in (RESUMING, RECOVERING)


def _launches(past: Sequence[State[Any]]) -> list[str]:
    """Latest first."""
    ordered = sorted(past, key=lambda state: state.timestamp, reverse=True)
    return [state.name or "" for state in ordered if state.is_scheduled()]
