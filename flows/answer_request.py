from flows.triage_request import triage_request
from handrail import workflow
from handrail.checks import reviewed
from schemas.triage import Ticket
from steps.triage.replies import (
    CRITERIA,
    attach_draft,
    draft_reply,
    find_review_model,
    find_route,
    invents_nothing,
    open_ticket,
)


@workflow
def answer_request(text: str) -> Ticket:
    """Put a request in its team's queue, and add a draft reply that a second model has reviewed."""
    triage = triage_request(text)
    route = find_route(triage.intent)
    ticket = open_ticket(triage, route)
    reply = draft_reply(text, route).checked_by(
        invents_nothing(text, route),
        reviewed(
            CRITERIA, source={"request": text, "facts": route.facts}, model=find_review_model()
        ),
    )
    return attach_draft(ticket, reply)
