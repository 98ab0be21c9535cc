"""Two evaluations side by side: case by case where they share their cases, else set by set."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from handrail.errors import InputError
from handrail.measure.evaluation.results import OUTCOMES, Case, CaseRun, Evaluation, Outcome
from handrail.measure.evaluation.summary import outcome_rates
from handrail.measure.statistics.differences import Difference, paired, unpaired
from handrail.measure.statistics.rates import Rate

Verdict = Literal["better", "worse", "mixed", "cannot_tell"]

DECISIVE: Mapping[Outcome, int] = {"correct": 1, "silent_errors": -1}
"""The shares that the verdict rests on, with the direction in which each is good."""

_RANKS: Mapping[Outcome, int] = {"correct": 2, "escalated": 1, "failed": 1, "silent_errors": 0}

Key = tuple[str, int]
Sample = tuple[Case, list[CaseRun]]


@dataclass(frozen=True)
class Flip:
    case: str
    before: dict[Outcome, int]
    after: dict[Outcome, int]
    change: Literal["better", "worse", "other"]
    example: CaseRun
    """A run that shows what is wrong, or else what was."""


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    verdict: Verdict
    """Of `b`."""
    more_cases: int | None
    paired: bool
    cases: tuple[int, int]
    left_out: int
    """Paired, those that only one side has. Unpaired, those that both have."""
    relabelled: list[str]
    rates: tuple[dict[Outcome, Rate], dict[Outcome, Rate]]
    differences: dict[Outcome, Difference]
    flips: list[Flip]


def compare(a: Evaluation, b: Evaluation) -> Comparison:
    first, second = _by_input(a), _by_input(b)
    shared = [key for key in first if key in second]
    is_paired = 2 * len(shared) >= min(len(first), len(second))
    one, other = (
        [side[key] for key in shared] if is_paired else [side[k] for k in side if k not in rest]
        for side, rest in ((first, second), (second, first))
    )
    if not one or not other:
        raise InputError(f"{a.name} and {b.name} have no runs to compare.")

    rates = _rates(one), _rates(other)
    pairs = list(zip(one, other, strict=True)) if is_paired else []
    if is_paired:
        differences = _case_by_case(pairs)
    else:
        smaller = min(len(one), len(other))
        differences = {
            outcome: unpaired(rates[0][outcome], rates[1][outcome], smaller, len(DECISIVE))
            for outcome in OUTCOMES
        }

    verdict = _verdict(differences)
    return Comparison(
        a=a.name,
        b=b.name,
        verdict=verdict,
        more_cases=_more_cases(differences) if verdict == "cannot_tell" else None,
        paired=is_paired,
        cases=(len(one), len(other)),
        left_out=len(first) + len(second) - 2 * len(shared) if is_paired else len(shared),
        relabelled=[new.id for (old, _), (new, _) in pairs if old.expected != new.expected],
        rates=rates,
        differences=differences,
        flips=sorted(
            filter(None, (_flip(before, after) for (_, before), (_, after) in pairs)),
            key=lambda flip: flip.change != "worse",
        ),
    )


def _by_input(evaluation: Evaluation) -> dict[Key, Sample]:
    """An id proves nothing: two sets may both count from 1."""
    runs: dict[str, list[CaseRun]] = defaultdict(list)
    for run in evaluation.runs:
        runs[run.case].append(run)
    seen: Counter[str] = Counter()
    found = {}
    for case in evaluation.cases:
        seen[case.digest] += 1
        found[case.digest, seen[case.digest]] = case, runs[case.id]
    return found


def _rates(samples: list[Sample]) -> dict[Outcome, Rate]:
    return outcome_rates([run for _, runs in samples for run in runs])


def _share(runs: list[CaseRun], outcome: Outcome) -> Fraction:
    return Fraction(sum(run.outcome == outcome for run in runs), len(runs))


def _case_by_case(pairs: list[tuple[Sample, Sample]]) -> dict[Outcome, Difference]:
    changes = {
        outcome: [_share(new, outcome) - _share(old, outcome) for (_, old), (_, new) in pairs]
        for outcome in OUTCOMES
    }
    # Where every loss of a right run is a silent error, the two shares ask one question.
    questions = {tuple(sign * change for change in changes[o]) for o, sign in DECISIVE.items()}
    tests = max(sum(map(any, questions)), 1)
    return {outcome: paired(changes[outcome], tests) for outcome in OUTCOMES}


def _verdict(differences: Mapping[Outcome, Difference]) -> Verdict:
    gains = {
        differences[outcome].difference * sign > 0
        for outcome, sign in DECISIVE.items()
        if differences[outcome].is_real
    }
    if len(gains) != 1:
        return "mixed" if gains else "cannot_tell"
    return "better" if gains.pop() else "worse"


def _more_cases(differences: Mapping[Outcome, Difference]) -> int:
    decisive = [differences[outcome] for outcome in DECISIVE]
    seen = [found for found in decisive if found.difference] or decisive
    return min(found.more_cases for found in seen if found.more_cases)


def _flip(before: list[CaseRun], after: list[CaseRun]) -> Flip | None:
    if all(_share(before, outcome) == _share(after, outcome) for outcome in OUTCOMES):
        return None
    gain = sum(rank * (_share(after, o) - _share(before, o)) for o, rank in _RANKS.items())
    return Flip(
        case=after[0].case,
        before=dict(Counter(run.outcome for run in before)),
        after=dict(Counter(run.outcome for run in after)),
        change="better" if gain > 0 else "worse" if gain < 0 else "other",
        example=min(before if gain > 0 else after, key=lambda run: _RANKS[run.outcome]),
    )
