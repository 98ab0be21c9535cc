"""What a check finds."""

from dataclasses import dataclass

from handrail.graph.policy import Policy


@dataclass(frozen=True)
class Problem:
    """A check's finding: a sentence, and the field it is about, such as `lines.2.amount`.

    A `policy` adds to that of the task, as when a large amount needs two people.
    """

    message: str
    field: str | None = None
    policy: Policy | None = None
