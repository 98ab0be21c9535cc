from pathlib import Path

from flows.read_invoice import read_invoice
from handrail import approve, when, workflow
from schemas.payables import Posting
from steps.bills import draft_bill, headline, post
from steps.orders import compare, covers, explain, fetch_order
from steps.rules import already_booked, differs, not_all_due, numbered, over_limit, unseen_supplier


@workflow
def pay_invoice(document: Path) -> Posting:
    """Read an invoice, compare it with its order, and post it to the ledger once."""
    invoice = read_invoice(document)
    order = fetch_order(invoice.order_reference)
    differences = compare(invoice, order)
    why = when(differences, lambda found: explain(found).checked_by(covers(found)))
    bill = approve(
        draft_bill(invoice, differences, why),
        ask_if=[over_limit(), unseen_supplier(), differs(), already_booked(), not_all_due()],
        editable=["number"],
        checks=[numbered()],
        title=headline,
    )
    return post(bill)
