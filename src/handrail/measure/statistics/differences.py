"""Whether two rates differ: on the same cases, or on two sets of cases."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from handrail.measure.statistics.rates import CONFIDENCE, Rate, clustered

POWER = 0.8
WORTH_FINDING = 0.05
"""The difference to plan for where none was seen."""


@dataclass(frozen=True)
class Difference:
    """The second rate less the first."""

    difference: float
    low: float
    high: float
    is_real: bool
    p_value: float | None = None
    more_cases: int | None = None
    """How many more would show a difference of this size four times in five."""


def paired(changes: Sequence[int], unit: int = 1, tests: int = 1) -> Difference:
    """From each case's change in its share of hits, where `unit` is the change from none to all.

    Where a verdict rests on several `tests`, they share the chance of a false one between them.
    """
    halves = clustered([(change + unit, 2 * unit) for change in changes])
    assert halves is not None
    mean, low, high = sum(changes) / len(changes) / unit, 2 * halves.low - 1, 2 * halves.high - 1
    p_value = _sign_flip_test(changes)
    if p_value <= (1 - CONFIDENCE) / tests and (low > 0 or high < 0):
        return Difference(mean, low, high, True, p_value)

    size = abs(mean) or WORTH_FINDING
    squares = sum(change**2 for change in changes) / len(changes) / unit**2
    variance = (squares if mean else max(squares, size)) - size**2
    return Difference(mean, low, high, False, p_value, _more(len(changes), size, variance, tests))


def unpaired(first: Rate, second: Rate, cases: int, tests: int = 1) -> Difference:
    """Newcombe's interval, from those of the two rates. `cases` is the size of the smaller set."""
    change = second.rate - first.rate
    low = change - math.hypot(second.rate - second.low, first.high - first.rate)
    high = change + math.hypot(second.high - second.rate, first.rate - first.low)
    margin = change - low if change > 0 else high - change
    if abs(change) > margin * _reach(tests) / _reach(1):
        return Difference(change, low, high, True)

    size = abs(change) or WORTH_FINDING
    variance = max(sum(side.rate * (1 - side.rate) for side in (first, second)), size * (1 - size))
    return Difference(change, low, high, False, more_cases=_more(cases, size, variance, tests))


def _sign_flip_test(changes: Sequence[int]) -> float:
    """Exact: between equal systems each change is as likely to have gone the other way.

    With one run a case, this is McNemar's exact test.
    """
    import numpy as np

    unit = math.gcd(*changes)
    steps = [change // unit for change in changes if change]
    chances = np.ones(1)
    for step in steps:
        chances = np.convolve(chances, [0.5, *[0] * (abs(step) - 1), 0.5])

    gains = sum(step for step in steps if step > 0)
    losses = -sum(step for step in steps if step < 0)
    return min(1.0, 2 * float(chances[: min(gains, losses) + 1].sum()))


def _reach(tests: int) -> float:
    return NormalDist().inv_cdf(1 - (1 - CONFIDENCE) / 2 / tests)


def _more(cases: int, size: float, variance: float, tests: int) -> int:
    reach = _reach(tests) + NormalDist().inv_cdf(POWER)
    # The last term is the price of counting whole cases, which the normal curve does not pay.
    needed = reach**2 * variance / size**2 + 2 / size
    more = max(math.ceil(needed - cases), math.ceil(cases / 4), 6 - cases)
    rounding: int = 10 ** max(len(str(more)) - 2, 0)
    return math.ceil(more / rounding) * rounding
