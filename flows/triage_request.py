from handrail import after, approve, when, workflow
from schemas.triage import Triage
from steps.triage.sorting import (
    by_person,
    choose,
    find_candidates,
    headline,
    in_doubt,
    known_intent,
    learn,
    shortlisted,
    weigh,
)


@workflow
def triage_request(text: str) -> Triage:
    """Say what a request is about. A person settles the doubtful ones, and those are learned."""
    found = find_candidates(text)
    choice = choose(found).checked_by(shortlisted(found))
    triage = approve(
        weigh(found, choice),
        ask_if=[in_doubt(found)],
        editable=["intent"],
        checks=[known_intent()],
        title=headline,
    )
    return after(when(by_person(triage), lambda: learn(triage)), triage)
