"""From a file to the document that is to be read, and the suppliers that it may be from."""

from contextlib import suppress
from pathlib import Path

from handrail import InputError, setting, step
from handrail.documents import Document, load_document
from schemas.payables import Supplier
from schemas.settings import Reading
from steps.ledger.erp import ERP, Erp

READING = setting(Reading, "reading")


@step
def read_document(path: Path, reading: Reading = READING) -> Document:
    # The patterns take a moment to compile, which a command that only lists workflows is spared.
    from steps.reading.sources import sources_of

    document = load_document(path)
    sources = sources_of(document, reading)
    if not document.pages and not sources.electronic:
        fault = sources.xml_fault or "it is not a UBL or CII invoice or credit note"
        raise InputError(f"{path} cannot be read as an e-invoice: {fault}.")

    # A font can map its letters to other letters. Then the text is neat, and means nothing.
    is_recognised = all(page.recognised for page in document.pages)
    if sources.page and sources.page.is_gibberish and not (sources.electronic or is_recognised):
        with suppress(InputError):
            return load_document(path, ocr=True)
    return document


@step
def listed_suppliers(
    document: Document, reading: Reading = READING, erp: Erp = ERP
) -> list[Supplier]:
    """Those of the names on the page that the supplier list has."""
    from steps.reading.sources import sources_of

    page = sources_of(document, reading).page
    found = (erp.supplier(one.value) for one in page.supplier.open) if page else ()
    return list({supplier.name: supplier for supplier in found if supplier}.values())
