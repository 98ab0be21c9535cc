"""When a bill needs a person. These rules decide, whatever the document or a model says."""

from handrail import Problem, check
from schemas.payables import Bill
from schemas.settings import Payables
from steps.erp import ERP, Erp
from steps.names import code_key
from steps.orders import PAYABLES


@check
def over_limit(bill: Bill, rules: Payables = PAYABLES) -> Problem | None:
    limit = f"the limit of {rules.limit} {rules.currency}"
    if bill.currency != rules.currency:
        given = f"in {bill.currency}" if bill.currency else "in no stated currency"
        return Problem(f"The bill is {given}, so it cannot be held to {limit}.", "currency")
    if abs(bill.total) > rules.limit:
        return Problem(f"The total of {bill.total} {bill.currency} is over {limit}.", "total")
    return None


@check
def unseen_supplier(bill: Bill, erp: Erp = ERP) -> Problem | None:
    if erp.supplier(bill.supplier):
        return None
    return Problem(f"{bill.supplier} is not in the ledger. Approving adds it.", "supplier")


@check
def differs(bill: Bill) -> list[Problem]:
    return [Problem(str(difference), "differences") for difference in bill.differences]


@check
def already_booked(bill: Bill, erp: Erp = ERP) -> Problem | None:
    if (posting := erp.posting(bill)) is None:
        return None
    return Problem(
        f"This supplier and number are already booked as {posting.id}, for {posting.total}. "
        "Reject a duplicate. If the supplier has reused the number, change it here.",
        "number",
    )


@check
def not_all_due(bill: Bill) -> Problem | None:
    if bill.amount_due in (None, bill.total):
        return None
    return Problem(f"Of the total {bill.total}, {bill.amount_due} is due.", "amount_due")


@check
def numbered(bill: Bill) -> Problem | None:
    if code_key(bill.number or ""):
        return None
    return Problem("The bill needs a number, by which a duplicate can be told.", "number")
