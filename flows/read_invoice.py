from pathlib import Path

from handrail import workflow
from handrail.checks import occurs_in, totals_reconcile
from schemas.invoice import Invoice
from steps.matching import INVOICE_FIELDS, signed_as_labelled
from steps.reading import COPIED, extract, labels_agree, read_document, sums_explained


@workflow(compare=INVOICE_FIELDS, align=signed_as_labelled)
def read_invoice(document: Path) -> Invoice:
    """Read an invoice from a PDF or a text file."""
    source = read_document(document)
    return extract(source).checked_by(
        occurs_in(source, COPIED),
        labels_agree(source),
        totals_reconcile(),
        sums_explained(source),
    )
