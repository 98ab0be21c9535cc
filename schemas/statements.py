"""A bank statement's lines, and the payments that they become in the ledger."""

from datetime import date
from decimal import Decimal

from pydantic import BaseModel, Field


class Line(BaseModel):
    """One movement on the account."""

    day: date
    amount: Decimal
    """What went out. Money that came in is negative."""

    currency: str
    text: str
    """The payee and the reference, as the bank gives them."""

    iban: str | None = None
    """The other party's."""


class Statement(BaseModel):
    lines: dict[str, Line]
    """By a key that a line has in every statement that holds it."""


class OpenBill(BaseModel):
    """A bill that is not yet paid in full, or a credit that is not yet used up."""

    id: str
    supplier: str
    number: str | None
    issue_date: date | None
    currency: str | None
    owed: Decimal
    """Negative for a credit."""


class Share(BaseModel):
    """How much of one bill a payment settles, in the bill's currency."""

    bill: str
    """Its id."""

    number: str | None
    amount: Decimal


class Payment(Line):
    """A line in the ledger. With no shares, it is known to pay no bill."""

    key: str
    shares: list[Share] = []


class Candidates(BaseModel):
    """What code can tell about a line."""

    line: Line
    open_bills: list[OpenBill] = []
    """Those that the line may have to do with."""

    bills: list[OpenBill] = []
    """Those that it pays: for certain if there is no doubt, and otherwise as a suggestion."""

    doubt: str | None = None
    payees: dict[str, list[OpenBill]] = {}
    """If only the payee is in doubt: for each that it could be, the bills that would be paid."""


class Proposal(BaseModel):
    """The supplier that a line was paid to, if the model sees one."""

    supplier: str | None


class Match(BaseModel):
    """A line with the bills that it pays. This is what a person corrects and approves."""

    bills: str | None = Field(
        description="Their numbers or ids, parted by commas. Leave it empty if it pays no bill."
    )
    line: Line
    open_bills: list[OpenBill]
    doubt: str | None


class Settling(BaseModel):
    """A line on its way to the ledger."""

    key: str
    line: Line
    warning: str | None = None
    """Why a person must see it, however well it matches."""

    named: str | None = None
    """The bills of a match that the ledger has refused."""

    payment: Payment | None = None


class Sorted(BaseModel):
    """A statement's lines, by what is to be done with them."""

    to_settle: list[Settling] = []
    known: list[Payment] = []
    passed_over: list[Line] = []


class Reconciliation(BaseModel):
    """Every line of the statement is in one of these."""

    recorded: list[Payment]
    known: list[Payment]
    """The ledger had them already, from an earlier statement."""

    passed_over: list[Line]
    """Money that came in, and what the settings ignore."""

    rejected: list[Line]
    """A person turned them down. The next run of the statement asks again."""
