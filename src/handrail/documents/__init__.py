"""Files as input: their text and layout, the amounts and dates in them, and their pictures."""

from handrail.documents.amounts import Amount, find_currencies
from handrail.documents.document import Cell, Document, Page
from handrail.documents.files import load_document
from handrail.documents.notation import Notation
from handrail.documents.pictures import Box, locate, page_count, render_page
from handrail.documents.printed import Printed
from handrail.documents.spelling import fold, words_in
from handrail.documents.spreadsheets import render_table
from handrail.documents.table_row import TableRow
from handrail.documents.tables import read_table

__all__ = [
    "Amount",
    "Box",
    "Cell",
    "Document",
    "Notation",
    "Page",
    "Printed",
    "TableRow",
    "find_currencies",
    "fold",
    "load_document",
    "locate",
    "page_count",
    "read_table",
    "render_page",
    "render_table",
    "words_in",
]
