"""A request in words, what it is about, and where it goes."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

OUT_OF_SCOPE = "out_of_scope"
"""The intent of a request that is about none of the others. Only a person settles on it."""

# It names a folder.
Queue = Annotated[str, Field(pattern=r"^\w[\w-]*$", max_length=80)]


class Example(BaseModel):
    text: str
    intent: str


class Candidate(BaseModel):
    intent: str
    lead: Decimal
    """Its score less the best other's: about 1 for a plain case, and below 0 for a runner-up."""

    example: str
    """Its labelled example that is most like the request."""


class Shortlist(BaseModel):
    """The likeliest intents of a request, best first."""

    text: str
    candidates: list[Candidate]
    standing: Literal["clear", "decided_before", "doubtful", "unfamiliar", "too_long"]
    model_threshold: Decimal | None = None
    """The lead from which this model's choice has been shown to keep the bound, if from any."""

    def lead_of(self, intent: str) -> Decimal | None:
        return next((one.lead for one in self.candidates if one.intent == intent), None)

    def as_decided(self, earlier: Example) -> "Shortlist":
        """Where a person has settled these very words."""
        only = Candidate(intent=earlier.intent, lead=Decimal(1), example=earlier.text)
        standing = "unfamiliar" if earlier.intent == OUT_OF_SCOPE else "decided_before"
        return self.model_copy(update={"candidates": [only], "standing": standing})


class Choice(BaseModel):
    intent: str


class Triage(BaseModel):
    text: str
    intent: str
    settled_by: Literal["examples", "model", "person"]


class Trial(BaseModel):
    """A doubtful example, ranked as if it were not among the examples."""

    shortlist: Shortlist
    intent: str


class ModelCalibration(BaseModel):
    """How a model did on doubtful examples. With no `threshold`, its choice never stands."""

    model: str
    asked: int
    right: int
    threshold: Decimal | None
    settled: int
    wrong: int
    """Of those settled."""


class Route(BaseModel):
    model_config = ConfigDict(extra="forbid")

    queue: Queue = "general"
    facts: str = Field(default="A colleague will look into it and reply.", max_length=500)
    """All that a reply may say."""


class Reply(BaseModel):
    text: str = Field(min_length=20, max_length=600)


class Ticket(BaseModel):
    id: str
    queue: Queue
    intent: str
    text: str
    draft: str | None = None


class TriageSettings(BaseModel):
    """`[triage]` in handrail.toml."""

    examples: Path = Path("samples/requests.jsonl")
    bound: float = Field(default=0.02, gt=0, lt=1)
    """At most this share of the requests that no person sees may be wrong."""

    confidence: float = Field(default=0.95, gt=0, lt=1)
    suggest: bool = False
    """Ask the model even where its choice cannot stand, as a suggestion for the person."""

    review_model: str | None = None
    """The model that reviews a draft. By default it is the run's, in a fresh context."""

    routes: dict[str, Route] = {}
    cache: Path | None = None
