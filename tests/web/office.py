"""Workflows that between them raise every kind of task, for the inbox's tests and screenshots."""

from datetime import date, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from handrail import Budget, Policy, Problem, approve, check, each, effect, model, step, workflow
from handrail.agents import agent, search
from handrail.checks import occurs_in, totals_reconcile
from handrail.documents import Document, load_document
from schemas.invoice import Invoice
from tests.engine.bills import Bill, adds_up, post

PROJECT = Path(__file__).parents[2]
INVOICES = PROJECT / "samples" / "invoices"
PDF = INVOICES / "1-office-supplies.pdf"
PRINTED = ("supplier", "number", "issue_date", "total", "lines.*.amount")
DAY = timedelta(days=1)


def transcript(toner="172.00"):
    """What `PDF` says, with the amount of its second line as given."""
    rows = [
        ("Copy paper A4, box of 5 reams", "8", "24.50", "196.00"),
        ("Toner cartridge, black", "2", "86.00", toner),
        ("Archive boxes, pack of 10", "3", "17.90", "53.70"),
    ]
    names = ("description", "quantity", "unit_price", "amount")
    return {
        "supplier": "Tallowmere Office Supplies Ltd",
        "number": "TM-20418",
        "issue_date": "2026-03-09",
        "currency": "EUR",
        "net": "421.70",
        "tax": "96.99",
        "total": "518.69",
        "order_reference": "PO-7101",
        "lines": [dict(zip(names, row, strict=True)) for row in rows],
    }


@step
def read_document(file: Path) -> Document:
    return load_document(file)


@step
def draft_bill(invoice: Invoice) -> Bill:
    return Bill(supplier=invoice.supplier, net=invoice.net, tax=invoice.tax, total=invoice.total)


@model(Invoice, title=lambda one: f"Invoice {one.number} from {one.supplier}: {one.total} EUR")
def transcribe(document: Document) -> str:
    return f"Transcribe this invoice.\n\n{document.text}"


@workflow
def book_invoice(document: Path) -> int:
    source = read_document(document)
    invoice = transcribe(source).checked_by(occurs_in(source, PRINTED), totals_reconcile())
    return post(draft_bill(invoice))


@step
def size_of(file: Path) -> int:
    return file.stat().st_size


@workflow
def sign_off(file: Path) -> int:
    return approve(size_of(file))


@step
def draft(supplier: str, total: Decimal) -> Bill:
    return Bill(supplier=supplier, net=total, tax=Decimal(0), total=total)


def heading(bill):
    return f"{bill.supplier}, {bill.total} EUR"


def paying(policy=None):
    @workflow
    def pay(supplier: str, total: Decimal) -> int:
        bill = draft(supplier, total)
        return post(approve(bill, policy=policy, editable=True, checks=[adds_up()], title=heading))

    return pay


pay = paying()
pay_with_two = paying(Policy(group="finance", quorum=2, deadline=2 * DAY))
pay_apart = paying(Policy(independent=True))
pay_by_tomorrow = paying(Policy(deadline=DAY, overdue="reject"))
pay_or_pass_on = paying(
    Policy(group="finance", deadline=DAY, overdue="pass_on", next_group="board")
)


class Urgency(Enum):
    LOW = "low"
    HIGH = "high"


class Address(BaseModel):
    street: str
    city: str


class Transfer(BaseModel):
    method: Literal["transfer"] = "transfer"
    iban: str


class Cheque(BaseModel):
    method: Literal["cheque"] = "cheque"
    payee: str


class Damage(BaseModel):
    item: str
    count: int
    worth: Decimal


class Claim(BaseModel):
    policy_number: str = Field(description="As on the certificate.")
    happened_on: date
    urgency: Urgency
    injured: bool
    excess: Decimal | None = None
    place: Address | None = None
    payout: Annotated[Transfer | Cheque, Field(discriminator="method")]
    damages: list[Damage]
    witnesses: list[str] = []
    references: dict[str, int] = {}


LETTER = """\
To the claims desk,

On 14 February 2026 a pipe burst in our store room at 3 Mill Lane, Sligo. Nobody was hurt.
We lost 2 laptops worth 1,840.00 and 1 label printer worth 215.50.

Our policy is HP-55102. Please pay by cheque to Larkmoor Bindery.
"""
CLAIM = {
    "policy_number": "HP-55120",
    "happened_on": "2026-02-14",
    "urgency": "low",
    "injured": False,
    "payout": {"method": "cheque", "payee": "Larkmoor Bindery"},
    "damages": [
        {"item": "laptops", "count": 2, "worth": "1840.00"},
        {"item": "label printer", "count": 1, "worth": "215.50"},
    ],
}


@model(Claim, retries=0, title=lambda claim: f"Claim on policy {claim.policy_number}")
def read_claim(letter: str) -> str:
    return letter


@workflow
def take_claim(letter: str) -> Claim:
    return read_claim(letter).checked_by(occurs_in(letter, ["policy_number"]))


class Mended(BaseModel):
    code: str


CODE = "def mean(numbers):\n    total = sum(numbers)\n    return total / len(numbers) + 1\n"


@model(Mended, retries=0)
def mend(source: str) -> str:
    return source


@check
def keeps_no_offset(mended: Mended) -> Problem | None:
    return Problem("The mean is still off by one.", "code") if " 1\n" in mended.code else None


@workflow
def mend_code(source: str) -> Mended:
    return mend(source).checked_by(keeps_no_offset())


@effect
def wire(bill: Bill) -> int:
    raise TimeoutError("the bank did not answer")


@workflow
def wire_money(supplier: str, total: Decimal) -> int:
    return wire(draft(supplier, total))


@workflow(audit=1)
def audited(supplier: str, total: Decimal) -> Bill:
    return draft(supplier, total)


@model(Bill)
def estimate(text: str) -> str:
    return text


@workflow(budget=Budget(calls=1))
def thrifty(text: str) -> Bill:
    return estimate(text).checked_by(adds_up())


@step
def invert(number: int) -> float:
    """One divided by the number."""
    return 1 / number


@workflow
def invert_all(numbers: list[int]) -> list[float]:
    return each(numbers, invert)


@check
def spells(text: str, word: str) -> str | None:
    return None if text == word else "It is not the word."


def shared_letters(text: str) -> int:
    return sum(a == b for a, b in zip(text, "cart", strict=False)) - text.count("x")


@search(str, score=shared_letters, at_most=6)
def respell(text: str) -> str:
    return text


@workflow
def spell() -> str:
    return respell("").checked_by(spells("cart"))


SPELLINGS = [f'"{text}"' for text in ("c", "caz", "cazx", "cazxx", "cx", "cart")]


@agent(
    str, tools=[invert], may_ask=str, caps=Budget(calls=9, tokens=99_000, dollars=1, seconds=1e6)
)
def helper(request: str) -> str:
    return request


@workflow
def assist(request: str) -> str:
    return helper(request).checked_by(spells("done"))
