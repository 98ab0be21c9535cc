"""A share with its 95% interval, where the runs of one case are not independent of each other.

The interval is Gaffke's: weigh the cases at random, together with one unseen case that is as bad
as can be (for one end) or as good (for the other). A beta distribution with the same mean and
variance stands for the weighted share. With one run a case, that is exactly Clopper and Pearson's
interval. With repeats it narrows as far as the cases agree, but never forgets that a kind of case
that always fails may be missing from the sample, as an interval from the observed spread would.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

CONFIDENCE = 0.95
_TAIL = (1 - CONFIDENCE) / 2

Cluster = tuple[float, float]
"""One case's hits, and its tries."""


@dataclass(frozen=True)
class Rate:
    """`count` of `total`. A rate that nothing was measured for is None, never a Rate of zero."""

    count: float
    total: float
    rate: float
    low: float
    high: float


def binomial(count: int, total: int) -> Rate | None:
    """Of tries that are independent of each other."""
    if not total:
        return None
    low = _beta_quantile(count, total - count + 1, _TAIL)
    high = _beta_quantile(count + 1, total - count, 1 - _TAIL)
    return Rate(count, total, count / total, low, high)


def by_case(observations: Iterable[tuple[Hashable, bool]]) -> Rate | None:
    """Of hits and misses, each with the case that it belongs to."""
    cases: dict[Hashable, list[bool]] = defaultdict(list)
    for case, hit in observations:
        cases[case].append(hit)
    return clustered([(sum(hits), len(hits)) for hits in cases.values()])


def clustered(clusters: Sequence[Cluster]) -> Rate | None:
    count, total = sum(hits for hits, _ in clusters), sum(tries for _, tries in clusters)
    if not total:
        return None
    unseen = sum(tries**2 for _, tries in clusters) / total
    low = _weighted_quantile([*clusters, (0, unseen)], _TAIL)
    high = _weighted_quantile([*clusters, (unseen, unseen)], 1 - _TAIL)
    return Rate(count, total, count / total, low, high)


def _weighted_quantile(clusters: Sequence[Cluster], quantile: float) -> float:
    total = sum(tries for _, tries in clusters)
    mean = sum(hits for hits, _ in clusters) / total
    spread = sum((hits - mean * tries) ** 2 for hits, tries in clusters) / total**2
    if spread < 1e-18:
        return mean

    cases = sum(tries > 0 for _, tries in clusters)
    size = mean * (1 - mean) / (spread * cases / (cases + 1)) - 1
    return _beta_quantile(mean * size, (1 - mean) * size, quantile)


def _beta_quantile(hits: float, misses: float, quantile: float) -> float:
    from scipy.special import betaincinv

    if hits <= 0 or misses <= 0:
        return float(hits > 0)
    return float(betaincinv(hits, misses, quantile))
