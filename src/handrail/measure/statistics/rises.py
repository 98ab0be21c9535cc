"""Tells a real rise in a rate from chance, however often someone looks.

After every 25th run, the latest 50, 100 and 200 runs are each set against the runs before them by
Fisher's exact test. The tests of 1,000 runs share a 5% chance of a false alarm between them, so
that bound holds for any steady rate, which need not be known.
"""

from dataclasses import dataclass

FALSE_ALARM_CHANCE = 0.05
FALSE_ALARM_RUNS = 1000

_LOOK_EVERY = 25
_BASELINE = 2000
# Each window's part of the chance: a short one finds a sharp rise soon, a long one a mild rise.
_WINDOWS = ((50, 0.15), (100, 0.25), (200, 0.6))


@dataclass(frozen=True)
class Rise:
    before: float
    after: float


@dataclass
class Series:
    """One rate of one step, since its last alarm."""

    seen: int = 0
    latest: str = ""
    """A 1 for each hit and a 0 for each miss, oldest first."""

    def add(self, hit: bool) -> Rise | None:
        self.seen += 1
        self.latest = (self.latest + "01"[hit])[-_BASELINE - _WINDOWS[-1][0] :]
        if self.seen % _LOOK_EVERY or not (rise := self._look()):
            return None
        # The new level is the one to judge by from now on, so that one rise is told once.
        self.seen, self.latest = 0, ""
        return rise

    def _look(self) -> Rise | None:
        level = FALSE_ALARM_CHANCE * _LOOK_EVERY / FALSE_ALARM_RUNS
        for size, part in _WINDOWS:
            earlier = len(self.latest) - size
            if earlier <= 0:
                break
            hits, recent = self.latest.count("1"), self.latest[-size:].count("1")
            rise = Rise((hits - recent) / earlier, recent / size)
            if rise.after > rise.before and _fisher(recent, size, hits, earlier) <= level * part:
                return rise
        return None


def _fisher(recent: int, size: int, hits: int, earlier: int) -> float:
    # Most looks end here, far from any alarm, and SciPy's statistics are slow to load and call.
    runs = size + earlier
    expected = hits * size / runs
    if (recent - expected) ** 2 < 4 * expected * (1 - hits / runs) * earlier / runs:
        return 1

    from scipy.stats import hypergeom

    return float(hypergeom.sf(recent - 1, size + earlier, hits, size))
