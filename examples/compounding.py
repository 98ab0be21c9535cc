"""How errors multiply along a workflow, and what checks and code do about it.

The model is simulated: it gets a step wrong 5% of the time. So are the checks: one catches four
errors in five, and the other none. Their luck is seeded, so every evaluation comes out the same.

    python examples/compounding.py 1000 > cases.jsonl
    handrail eval examples/compounding.py:six_checked cases.jsonl
    handrail forecast examples/compounding.py:six_checked --assume error=5% --assume catch=80%
"""

import json
import random
import sys

from pydantic import BaseModel

from handrail import check, context, model, step, workflow

STEPS = 20
ERROR_RATE = 0.05


class Count(BaseModel):
    """Each step adds one. A slip adds more, so no later slip can make up for it."""

    case: int
    total: int


def happens(chance: float, *seed: object) -> bool:
    return random.Random(repr(seed)).random() < chance


@step
def begin(case: int) -> Count:
    return Count(case=case, total=0)


@step
def add_in_code(count: Count) -> Count:
    return Count(case=count.case, total=count.total + 1)


@model(Count)
def add_by_model(count: Count) -> Count:
    """A real step would return a prompt here. This one plays the model itself."""
    attempt = context().attempt
    slips = happens(ERROR_RATE, "model", count.case, context().path, attempt)
    return Count(case=count.case, total=count.total + 1 + slips * 100 * attempt)


@check
def spot_check(answer: Count, before: Count, catch_rate: float) -> str | None:
    wrong = answer.total != before.total + 1
    if wrong and happens(catch_rate, "check", answer.case, context().path, answer.total):
        return f"{before.total} and 1 do not make {answer.total}."
    return None


def chain(case: int, model_steps: int, catch_rate: float) -> Count:
    count = begin(case)
    for number in range(1, model_steps + 1):
        answer = add_by_model.named(f"step_{number}")(count)
        count = answer.checked_by(spot_check(count, catch_rate))
    for number in range(model_steps + 1, STEPS + 1):
        count = add_in_code.named(f"step_{number}")(count)
    return count


@workflow
def twenty_unchecked(case: int) -> Count:
    return chain(case, model_steps=20, catch_rate=0)


@workflow
def six_unchecked(case: int) -> Count:
    return chain(case, model_steps=6, catch_rate=0)


@workflow
def twenty_checked(case: int) -> Count:
    return chain(case, model_steps=20, catch_rate=0.8)


@workflow
def six_checked(case: int) -> Count:
    return chain(case, model_steps=6, catch_rate=0.8)


def cases(how_many: int) -> str:
    steps = {f"step_{number}": {"total": number} for number in range(1, STEPS + 1)}
    return "\n".join(
        json.dumps({"id": n, "input": {"case": n}, "expected": {"total": STEPS}, "steps": steps})
        for n in range(1, how_many + 1)
    )


if __name__ == "__main__":
    print(cases(int(sys.argv[1]) if len(sys.argv) > 1 else 1000))
