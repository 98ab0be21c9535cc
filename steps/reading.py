"""Reading an invoice: code finds candidates, a model chooses, and checks hold it to the page."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from handrail import Problem, Prompt, check, context, model, setting, step
from handrail.documents import Document, load_document
from schemas.invoice import Invoice
from schemas.settings import Reading

if TYPE_CHECKING:
    from steps.evidence import Evidence

READING = setting(Reading, "reading")

COPIED = ("supplier", "number", "issue_date", "net", "total", "amount_due", "lines.*.amount")
"""The fields that are always printed as they are. The tax may be the sum of several."""

# Of the total. No tax on sales comes near it, so a larger one is the amount that was taxed.
_HIGHEST_TAX = Decimal("0.3")


@step
def read_document(path: Path) -> Document:
    return load_document(path)


def headline(invoice: Invoice) -> str:
    kind = invoice.kind.replace("_", " ").capitalize()
    parts = (kind, invoice.number, f"from {invoice.supplier}:", invoice.total, invoice.currency)
    return " ".join(str(part) for part in parts if part is not None)


@model(Invoice, title=headline)
def extract(document: Document, reading: Reading = READING) -> Prompt:
    from steps import questions

    evidence = _evidence(document, reading)
    if context().attempt == 1:
        return questions.from_excerpt(document, evidence)
    return questions.by_elimination(document, evidence, context().problems)


@check
def labels_agree(invoice: Invoice, document: Document, reading: Reading = READING) -> list[Problem]:
    """The page itself says that each value is what it was taken for, and says so of no other."""
    evidence = _evidence(document, reading)
    objections = {
        "supplier": evidence.supplier.objection(evidence.spelling_of(invoice.supplier)),
        "number": evidence.number.objection(invoice.number),
        "issue_date": evidence.issue_date.objection(invoice.issue_date),
        "currency": evidence.currency.objection(invoice.currency),
        "total": evidence.total.objection(invoice.total),
        "kind": evidence.objection_to_kind(invoice.kind),
    }
    # Many invoices state neither of these.
    if invoice.amount_due is not None or evidence.amount_due.favourites:
        objections["amount_due"] = evidence.amount_due.objection(invoice.amount_due)
    if invoice.order_reference or evidence.order_reference.favourites:
        objections["order_reference"] = evidence.order_reference.objection(invoice.order_reference)
    return [Problem(message, field) for field, message in objections.items() if message]


@check
def sums_explained(
    invoice: Invoice, document: Document, reading: Reading = READING
) -> list[Problem]:
    """No sum passes for lack of anything to compare it with."""
    return list(_unexplained(invoice, _evidence(document, reading)))


def _unexplained(invoice: Invoice, evidence: "Evidence") -> Iterator[Problem]:
    sums, total, tax, due = evidence.sums, invoice.total, invoice.tax, invoice.amount_due

    if not invoice.lines:
        yield Problem("No items were read, so nothing confirms the total.", "lines")

    taxes = [one for one in sums.taxes() if one]
    if not tax and taxes:
        yield Problem(f"The document shows a tax of {taxes[0]}, which is left out.", "tax")
    elif tax and invoice.net is None and (taxes != [tax] or abs(tax) > abs(total) * _HIGHEST_TAX):
        yield Problem(f"Nothing in the document confirms that {tax} is the tax.", "tax")

    if due and due != total and (abs(due) > abs(total) or not sums.was_paid(total - due)):
        message = f"The amount due is {due} and the total {total}, but no payment makes up the gap."
        yield Problem(message, "amount_due")


def _evidence(document: Document, reading: Reading) -> "Evidence":
    # Its patterns take a moment to compile, which a command that only lists workflows is spared.
    from steps.evidence import Evidence

    return Evidence(document, reading)
