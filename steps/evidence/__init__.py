"""What code can tell about an invoice by itself: the candidates for each field, and their labels.

The prompt offers the candidates to the model. The checks then hold its choice to the labels.
"""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from handrail.documents import Document
from schemas.invoice import Invoice, Kind
from schemas.settings import Reading
from steps.evidence import heading
from steps.evidence.candidates import Shortlist, T
from steps.evidence.figures import figures_of
from steps.evidence.grid import Grid
from steps.evidence.parties import suppliers
from steps.evidence.sums import Sums
from steps.evidence.table import Item, blocks_of
from steps.evidence.vocabulary import SELF_BILLED, Title, plain
from steps.names import name_key


class Evidence:
    def __init__(self, document: Document, reading: Reading) -> None:
        self.grid = grid = Grid(document)
        figures = figures_of(grid)
        self.sums = Sums(figures, blocks_of(grid, figures))
        self.title, self.title_text = heading.title_of(grid)

        self.supplier = suppliers(grid, reading.own_names)
        self.number = heading.numbers(grid, self.title)
        self.issue_date = heading.issue_dates(grid)
        self.order_reference = heading.order_references(grid)
        self.total = self.sums.totals()
        self.amount_due = self.sums.amounts_due()
        total_rows = {one.row for one in self.total.favourites}
        self.currency = heading.currencies(grid, total_rows, reading.dollar)

    @property
    def kind(self) -> Kind:
        return "credit_note" if self.title is Title.CREDIT_NOTE else "invoice"

    def objection_to_kind(self, kind: Kind) -> str | None:
        if self.title is Title.NO_INVOICE:
            return f"The document is headed '{self.title_text}', so it may not be an invoice."
        if self.title is Title.BOTH:
            return f"The document is headed as an invoice, but also says '{self.title_text}'."
        if self.title is Title.CREDIT_NOTE and SELF_BILLED.search(plain(self.grid.text)):
            return "The document speaks of self-billing, so it may not be a credit note."
        if kind != self.kind:
            return f"By its title, the document's kind is {self.kind}, not {kind}."
        return None

    def spelling_of(self, supplier: str) -> str:
        """The name as it is printed, since a person may type it without its legal form."""
        printed = (one.value for one in self.supplier.candidates)
        return next((name for name in printed if name_key(name) == name_key(supplier)), supplier)

    def invoice(
        self,
        supplier: str,
        number: str | None,
        issue_date: date | None,
        total: Decimal,
        items: Sequence[Item] | None = None,
    ) -> Invoice:
        """The whole invoice that follows from these choices."""
        breakdown = self.sums.breakdown(total)
        lines, charges = self.sums.itemise(total, breakdown, items)
        return Invoice(
            number=number,
            kind=self.kind,
            issue_date=issue_date,
            currency=_likeliest(self.currency),
            supplier=supplier,
            net=breakdown.net,
            tax=breakdown.tax,
            total=total,
            amount_due=_likeliest(self.amount_due),
            order_reference=_likeliest(self.order_reference),
            lines=lines,
            charges=charges,
        )


def _likeliest(shortlist: Shortlist[T]) -> T | None:
    return next((one.value for one in shortlist.favourites), None)
