"""The queue of open tasks."""

from fastapi import APIRouter, Request, Response

from handrail.journal import listing
from handrail.web.context import TheInbox
from handrail.web.pages import render

router = APIRouter()


@router.get("/")
def queue(request: Request, inbox: TheInbox) -> Response:
    return render(request, "queue.html", rows=listing.list_tasks(inbox.database, limit=50))
