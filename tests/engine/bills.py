"""A small payment workflow's parts, for the engine's tests."""

from decimal import Decimal

from pydantic import BaseModel

from handrail import Problem, check, effect, model, resource, step


class Bill(BaseModel):
    supplier: str = "Acme"
    net: Decimal
    tax: Decimal
    total: Decimal


GOOD = {"supplier": "Acme", "net": "100", "tax": "19", "total": "119"}
BAD = GOOD | {"total": "191"}
WORSE = GOOD | {"total": "911"}


def no_ledger():
    raise AssertionError("A test must hand in its own ledger.")


LEDGER = resource(no_ledger)


@model(Bill)
def extract(text: str) -> str:
    return f"Extract: {text}"


@check
def adds_up(bill: Bill) -> Problem | None:
    if bill.net + bill.tax != bill.total:
        return Problem(f"Net and tax make {bill.net + bill.tax}, not {bill.total}.", "total")
    return None


@check
def over(bill: Bill, limit: int) -> str | None:
    return f"It is over {limit}." if bill.total > limit else None


@step
def draft(total: Decimal) -> Bill:
    return Bill(net=total, tax=Decimal(0), total=total)


@effect
def post(bill: Bill, ledger: list = LEDGER) -> int:
    ledger.append(bill)
    return len(ledger)
