"""Reading an invoice: code finds candidates, a model chooses, and checks hold it to the page."""

from typing import TYPE_CHECKING

from handrail import Problem, Prompt, check, context, model
from handrail.checks import occurs_in
from handrail.documents import Document
from schemas.invoice import Invoice
from schemas.payables import Supplier
from schemas.settings import Reading
from steps.payables.approvers import approvers
from steps.reading.intake import READING

if TYPE_CHECKING:
    from steps.reading.sources import Sources

# The fields that are always printed as they are. The tax may be the sum of several.
_COPIED = (
    *("supplier", "supplier_vat_id", "number", "issue_date"),
    *("net", "total", "amount_due", "lines.*.amount"),
)


def headline(invoice: Invoice) -> str:
    kind = invoice.kind.replace("_", " ").capitalize()
    parts = (kind, invoice.number, f"from {invoice.supplier}:", invoice.total, invoice.currency)
    return " ".join(str(part) for part in parts if part is not None)


@model(Invoice, policy=approvers, title=headline)
def extract(
    document: Document, known: list[Supplier], reading: Reading = READING
) -> Prompt | Invoice:
    """No model is asked about an e-invoice, or about a page that leaves nothing to choose."""
    from steps.reading import questions

    sources = _sources(document, reading, known)
    if sources.electronic:
        return sources.electronic.invoice
    assert sources.page, "read_document refuses a file with neither"
    if context().attempt == 1:
        return questions.from_excerpt(document, sources.page)
    return questions.by_elimination(document, sources.page, context().problems)


@check
def as_stated(
    invoice: Invoice, document: Document, known: list[Supplier], reading: Reading = READING
) -> list[Problem]:
    """Each value is the one in the XML, or else is printed, and was read beyond doubt."""
    sources = _sources(document, reading, known)
    problems = list(sources.problems())
    if sources.electronic:
        return problems + [
            Problem(f"The XML gives {_shown(stated)} for {field}.", field)
            for field, stated in sources.electronic.invoice
            if getattr(invoice, field) != stated
        ]
    if sources.page:
        problems += occurs_in.fn(invoice, sources.page.grid.searchable, _COPIED)
        problems += sources.page.misreadings(invoice)
    return problems


@check
def labels_agree(
    invoice: Invoice, document: Document, known: list[Supplier], reading: Reading = READING
) -> list[Problem]:
    """The page itself says that each value is what it was taken for, and says so of no other."""
    from steps.reading.evidence.comparison import disagreements

    sources = _sources(document, reading, known)
    if sources.page and sources.electronic:
        return list(disagreements(sources.electronic, sources.page))
    return list(sources.page.objections(invoice)) if sources.page else []


@check
def sums_explained(
    invoice: Invoice, document: Document, known: list[Supplier], reading: Reading = READING
) -> list[Problem]:
    """No sum passes for lack of anything to compare it with, and the XML agrees with itself."""
    sources = _sources(document, reading, known)
    if sources.electronic:
        return list(sources.electronic.contradictions)
    return list(sources.page.sums.unexplained(invoice)) if sources.page else []


def _shown(value: object) -> str:
    return "other rows" if isinstance(value, list) else "nothing" if value is None else str(value)


def _sources(document: Document, reading: Reading, known: list[Supplier]) -> "Sources":
    from steps.reading.sources import sources_of

    return sources_of(document, reading, known)
