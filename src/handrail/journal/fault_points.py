"""The instants at which a crash matters most: around each commit, and around each effect.

Each is raised as a Python audit event, so a test can stop the process there with
`sys.addaudithook`, and production has no switch that could be left on.
"""

import sys
from typing import Literal

EVENT = "handrail.fault_point"


def reach(
    point: Literal["before_commit", "after_commit", "before_effect", "after_effect"], what: str
) -> None:
    """`what` is the type of the commit's last event, or the effect's path."""
    sys.audit(EVENT, point, what)
