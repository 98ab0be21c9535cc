"""The examples, fitted and calibrated: which requests are clear enough to settle by themselves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal

import numpy as np

from handrail.measure import calibrate
from schemas.triage import OUT_OF_SCOPE, Candidate, Example, Shortlist, Trial
from steps.triage.classifier import Classifier, Floats, familiarity, fit, leads

_CANDIDATES = 4

# Out-of-scope requests cannot be listed in advance. But they are less like the examples than the
# examples are like each other, so this share of real requests is given up to keep them out.
_UNFAMILIAR_SHARE = 0.02

# Tidy examples can vouch for any lead, but a request that is about two things at once is a tie.
_NEAR_TIE = 0.35


@dataclass(frozen=True)
class Index:
    examples: Sequence[Example]
    classifier: Classifier
    drawn: int
    """So many examples, the first, are drawn like the requests to come. The rest were doubtful."""
    least_familiarity: float
    least_lead: float
    """Infinite where the examples cannot show that the bound holds."""

    @cached_property
    def intents(self) -> list[str]:
        return _intents(self.examples)

    def shortlist(self, text: str, vector: Floats) -> Shortlist:
        likeness = self.classifier.vectors @ vector
        scores = self.classifier.scores(likeness)
        return self._shortlist(text, likeness, scores, float(familiarity(likeness)))

    def trials(self) -> Iterator[Trial]:
        """The examples that would be doubtful if they were new, in a fixed, shuffled order."""
        fitted = self.classifier
        for at in np.random.default_rng(0).permutation(self.drawn):
            scores, familiar = fitted.held_out_scores[at], float(fitted.held_out_familiarity[at])
            if self._standing(scores, familiar) == "doubtful":
                likeness = fitted.vectors @ fitted.vectors[at]
                likeness[at] = -np.inf
                example = self.examples[at]
                shortlist = self._shortlist(example.text, likeness, scores, familiar)
                yield Trial(shortlist=shortlist, intent=example.intent)

    def _standing(
        self, scores: Floats, familiar: float
    ) -> Literal["clear", "doubtful", "unfamiliar"]:
        if familiar < self.least_familiarity or self.intents[scores.argmax()] == OUT_OF_SCOPE:
            return "unfamiliar"
        return "clear" if leads(scores).max() >= self.least_lead else "doubtful"

    def _shortlist(self, text: str, likeness: Floats, scores: Floats, familiar: float) -> Shortlist:
        lead = leads(scores)
        candidates = []
        for label in np.argsort(-scores)[:_CANDIDATES]:
            own = np.where(self.classifier.labels == label, likeness, -np.inf)
            if np.isfinite(own.max()):
                example = self.examples[int(own.argmax())]
                rounded = Decimal(f"{lead[label]:.3f}")
                candidates.append(
                    Candidate(intent=example.intent, lead=rounded, example=example.text)
                )
        standing = self._standing(scores, familiar)
        return Shortlist(text=text, candidates=candidates, standing=standing)


def build_index(
    examples: Sequence[Example], vectors: Floats, *, drawn: int, bound: float, confidence: float
) -> Index:
    labels_of = {intent: label for label, intent in enumerate(_intents(examples))}
    labels = np.array([labels_of[example.intent] for example in examples])
    fitted = fit(vectors, labels)

    scores, familiar = fitted.held_out_scores[:drawn], fitted.held_out_familiarity[:drawn]
    stray = labels_of.get(OUT_OF_SCOPE, -1)
    least_familiarity = float(np.quantile(familiar[labels[:drawn] != stray], _UNFAMILIAR_SHARE))
    picked, lead = scores.argmax(axis=1), leads(scores).max(axis=1)
    eligible = (familiar >= least_familiarity) & (picked != stray) & (lead > _NEAR_TIE)

    threshold = None
    if eligible.any():
        right = picked == labels[:drawn]
        threshold = calibrate(
            lead[eligible].tolist(), right[eligible].tolist(), bound=bound, confidence=confidence
        ).threshold
    least_lead = np.inf if threshold is None else threshold
    return Index(examples, fitted, drawn, least_familiarity, least_lead)


def _intents(examples: Sequence[Example]) -> list[str]:
    return sorted({example.intent for example in examples})
