"""What accounts payable keeps: suppliers, orders and bills."""

from datetime import date
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from schemas.invoice import Kind


class Supplier(BaseModel):
    name: str


class OrderLine(BaseModel):
    description: str
    quantity: Decimal
    unit_price: Decimal


class Order(BaseModel):
    """A purchase order. Its prices are before tax."""

    reference: str
    supplier: str
    currency: str
    lines: list[OrderLine]

    @property
    def net(self) -> Decimal:
        return sum((line.quantity * line.unit_price for line in self.lines), Decimal(0))


class Difference(BaseModel):
    """One way in which an invoice departs from its order."""

    kind: Literal["order", "supplier", "currency", "item", "quantity", "unit_price", "net"]
    subject: str
    ordered: str | None = None
    invoiced: str

    def __str__(self) -> str:
        if self.kind == "order":
            return f"The ledger has no order {self.invoiced}."
        if self.kind == "item":
            return f"{self.subject} is invoiced at {self.invoiced}, but is not on the order."
        what = self.kind.replace("_", " ")
        return (
            f"The {what} of {self.subject} is {self.invoiced} on the invoice "
            f"and {self.ordered} on the order."
        )


class Explanation(BaseModel):
    """A note for the approver on each difference, in the same order."""

    notes: list[str]


class Bill(BaseModel):
    """What is to be booked. Its amounts are negative for a credit, however they were printed."""

    supplier: str
    number: str | None
    kind: Kind
    issue_date: date | None
    currency: str | None
    net: Decimal | None
    tax: Decimal | None
    total: Decimal
    amount_due: Decimal | None
    order_reference: str | None
    differences: list[Difference] = []
    explanation: list[str] = []


class Posting(BaseModel):
    """A bill's entry in the ledger."""

    id: str
    supplier: str
    number: str | None
    currency: str | None
    total: Decimal
