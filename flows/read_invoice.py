from pathlib import Path

from handrail import workflow
from handrail.checks import totals_reconcile
from schemas.invoice import Invoice
from steps.reading.extraction import as_stated, extract, labels_agree, sums_explained
from steps.reading.intake import listed_suppliers, read_document
from steps.reading.matching import INVOICE_FIELDS, signed_as_labelled


@workflow(compare=INVOICE_FIELDS, align=signed_as_labelled)
def read_invoice(document: Path) -> Invoice:
    """Read an invoice or a receipt: a PDF, a scan, a photo, an e-invoice, a mail or text."""
    source = read_document(document)
    known = listed_suppliers(source)
    return extract(source, known).checked_by(
        as_stated(source, known),
        labels_agree(source, known),
        totals_reconcile(),
        sums_explained(source, known),
    )
