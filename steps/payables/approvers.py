"""Who may settle the tasks of an invoice: anyone, or the group `payables.approvers`."""

import functools
from dataclasses import replace
from typing import Any, TypeVar, cast

from handrail import Policy, Problem, check, context
from schemas.settings import Payables

Declared = TypeVar("Declared")


def ask(rules: Payables, message: str, field: str) -> Problem:
    return Problem(message, field, _policy(rules))


def for_approvers(declared: Declared) -> Declared:
    """The same check, but only an approver settles what it finds.

    Whoever corrects a reading could take out the account or the order that a rule would ask about.
    """
    plain = cast(Any, declared).fn

    @functools.wraps(plain)
    def restricted(*args: Any, **kwargs: Any) -> list[Problem]:
        policy = _policy(context().settings.section("payables", Payables))
        found = plain(*args, **kwargs)
        return [replace(problem, policy=problem.policy or policy) for problem in found]

    return cast(Declared, check(cast(Any, restricted)))


def _policy(rules: Payables) -> Policy | None:
    return Policy(group=rules.approvers) if rules.approvers else None
