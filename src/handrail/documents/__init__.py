"""Files as input: their text and layout, the amounts and dates in them, and their pictures."""

from handrail.documents.amounts import Amount, find_currencies
from handrail.documents.document import Cell, Document, Page
from handrail.documents.files import load_document
from handrail.documents.notation import Notation
from handrail.documents.pictures import Box, locate, page_count, render_page
from handrail.documents.printed import Printed
from handrail.documents.spelling import fold, words_in

__all__ = [
    "Amount",
    "Box",
    "Cell",
    "Document",
    "Notation",
    "Page",
    "Printed",
    "find_currencies",
    "fold",
    "load_document",
    "locate",
    "page_count",
    "render_page",
    "words_in",
]
