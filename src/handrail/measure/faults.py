"""Where many runs went wrong. A figure that no truth supports is None, never zero."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from handrail.measure.blame import StepResult
from handrail.measure.statistics.rates import Rate, by_case

MANY = 3
"""So many bad steps in one run seldom come by chance: one error has spread."""


@dataclass(frozen=True)
class Blamed:
    case: str
    run: str
    ended_wrong: bool
    """Whether it gave a wrong result, or none. One that waits for a person has done neither."""
    steps: Sequence[StepResult]

    @property
    def first_bad(self) -> StepResult | None:
        return next((step for step in self.steps if step.is_bad), None)


@dataclass(frozen=True)
class StepFigures:
    address: str
    kind: str
    visits: int
    fates: dict[str, int]
    wrong: Rate | None
    """Of the times that its truth is known and nothing is known against its input."""
    on_wrong_input: int
    reached_output: int
    first_bad_in: list[str]
    """The runs in which it was the first bad step."""
    first_attempt_wrong: Rate | None
    first_attempt_refused: Rate | None
    retry_wrong: Rate | None
    caught: Rate | None
    false_alarms: Rate | None
    cost_per_attempt: Decimal | None


@dataclass(frozen=True)
class Faults:
    steps: list[StepFigures]
    reached_output: Rate | None
    """Of the steps that were wrong by themselves."""
    many_bad_steps: Rate | None
    """Of the runs that ended wrong, and have enough labelled steps to tell."""
    first_bad: dict[str, Rate]
    """By address, of the runs that went wrong at a known step."""
    whose: dict[str, int]
    """Whose fault the first bad step was. `unknown` counts the wrong runs with none."""

    @property
    def shared_cause(self) -> str | None:
        """The one step, among several that are judged, at which most wrong runs begin."""
        if sum(step.wrong is not None or step.on_wrong_input > 0 for step in self.steps) < 2:
            return None
        return next((address for address, rate in self.first_bad.items() if rate.low > 0.5), None)


def find_faults(runs: Sequence[Blamed]) -> Faults:
    firsts = [
        (run, first)
        for run in runs
        if (first := run.first_bad) and (run.ended_wrong or first.fate == "escalated")
    ]
    whose: Counter[str] = Counter(first.fault or "unknown" for _, first in firsts)
    whose["unknown"] += sum(run.ended_wrong and not run.first_bad for run in runs)

    visits: dict[str, list[tuple[str, StepResult]]] = defaultdict(list)
    for run in runs:
        for step in run.steps:
            visits[step.address].append((run.case, step))
    places = Counter(first.address for _, first in firsts)

    return Faults(
        steps=[
            _figures(address, seen, [run.run for run, first in firsts if first.address == address])
            for address, seen in visits.items()
        ],
        reached_output=by_case(
            (run.case, step.reached_output)
            for run in runs
            for step in run.steps
            if step.reached_output is not None
        ),
        many_bad_steps=by_case(
            (run.case, sum(step.is_bad for step in run.steps) >= MANY)
            for run in runs
            if run.ended_wrong and _is_labelled(run.steps)
        ),
        first_bad={
            address: rate
            for address, _ in places.most_common()
            if (rate := by_case((run.case, first.address == address) for run, first in firsts))
        },
        whose=dict((+whose).most_common()),
    )


def _is_labelled(steps: Sequence[StepResult]) -> bool:
    known = sum(step.truth is not None for step in steps)
    return known >= MANY or 0 < known == len(steps)


def _figures(address: str, seen: list[tuple[str, StepResult]], firsts: list[str]) -> StepFigures:
    steps = [step for _, step in seen]
    fair = [(case, step) for case, step in seen if not step.wrong_input]
    attempts = [
        (case, number, tried)
        for case, step in fair
        for number, tried in enumerate(step.attempts)
        if tried.right is not None
    ]
    costs = [step.cost for step in steps if step.cost is not None]
    made = sum(len(step.attempts) for step in steps)
    return StepFigures(
        address=address,
        kind=steps[0].kind,
        visits=len(steps),
        fates=dict(Counter(step.fate for step in steps)),
        wrong=by_case((case, step.truth == "wrong") for case, step in fair if step.truth),
        on_wrong_input=sum(step.truth == "right_on_wrong_input" for step in steps),
        reached_output=sum(bool(step.reached_output) for step in steps),
        first_bad_in=firsts,
        first_attempt_wrong=by_case(
            (case, not t.right) for case, later, t in attempts if not later
        ),
        first_attempt_refused=by_case(
            (case, not s.attempts[0].accepted) for case, s in fair if s.attempts
        ),
        retry_wrong=by_case((case, not t.right) for case, later, t in attempts if later),
        caught=by_case((case, not t.accepted) for case, _, t in attempts if not t.right),
        false_alarms=by_case((case, not t.accepted) for case, _, t in attempts if t.right),
        cost_per_attempt=sum(costs, Decimal(0)) / (made or 1) if len(costs) == len(steps) else None,
    )
