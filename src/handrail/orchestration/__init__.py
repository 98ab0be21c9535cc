"""Prefect schedules, launches and shows runs; the journal stays the truth.

`flows` wraps each workflow and sweep in a Prefect flow, which `deploying` registers. A run that
waits suspends its flow run (`asking`). Whatever happens while no process is there, such as a
decision or a death, the `watchdog` finds in the journal and passes on to Prefect.
"""

from typing import TYPE_CHECKING

from handrail.orchestration.folders import files_in
from handrail.orchestration.sweeps import Item, Later, sweep

if TYPE_CHECKING:
    from handrail.orchestration.embedding import run_in_flow

__all__ = ["Item", "Later", "files_in", "run_in_flow", "sweep"]

if not TYPE_CHECKING:
    # Declaring a sweep must not import Prefect: it is slow, and reads its settings as it loads.
    def __getattr__(name: str) -> object:
        if name != "run_in_flow":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from handrail.orchestration.embedding import run_in_flow

        return run_in_flow
