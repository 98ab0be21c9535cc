"""From an invoice to a bill in the ledger."""

from decimal import Decimal

from handrail import StepError, effect, step
from schemas.invoice import Invoice
from schemas.payables import Bill, Difference, Explanation, Posting
from steps.erp import ERP, Erp
from steps.names import bill_key


@step
def draft_bill(invoice: Invoice, differences: list[Difference], why: Explanation | None) -> Bill:
    # A credit is marked by its title, by its signs or by both, and must be negated only once.
    negate = invoice.kind == "credit_note" and invoice.total > 0

    def booked(amount: Decimal | None) -> Decimal | None:
        return -amount if negate and amount is not None else amount

    return Bill(
        supplier=invoice.supplier,
        number=invoice.number,
        kind=invoice.kind,
        issue_date=invoice.issue_date,
        currency=invoice.currency,
        net=booked(invoice.net),
        tax=booked(invoice.tax),
        total=-invoice.total if negate else invoice.total,
        amount_due=booked(invoice.amount_due),
        order_reference=invoice.order_reference,
        differences=differences,
        explanation=why.notes if why else [],
    )


def headline(bill: Bill) -> str:
    amount = f"{bill.total} {bill.currency or ''}".strip()
    return f"Post {amount} from {bill.supplier} ({bill.number or 'no number'})"


def _is_entry_of(posting: Posting, bill: Bill) -> bool:
    return (posting.total, posting.currency) == (bill.total, bill.currency)


def _posted(bill: Bill, erp: Erp = ERP) -> Posting | None:
    found = erp.posting(bill)
    return found if found and _is_entry_of(found, bill) else None


def _simulated(bill: Bill) -> Posting:
    return Posting(
        id="simulated",
        supplier=bill.supplier,
        number=bill.number,
        currency=bill.currency,
        total=bill.total,
    )


@effect(key=bill_key, lookup=_posted, simulate=_simulated)
def post(bill: Bill, erp: Erp = ERP) -> Posting:
    posting = erp.post(bill)
    if not _is_entry_of(posting, bill):
        raise StepError(
            f"{bill.number} from {bill.supplier} is already booked as {posting.id}, for "
            f"{posting.total} and not {bill.total}. Run it again, and change the number "
            "when you approve it."
        )
    return posting
