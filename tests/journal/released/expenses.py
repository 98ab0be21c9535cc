"""The workflow of the stored journals. Their runs wait on it, so its graph must not change."""

from decimal import Decimal
from pathlib import Path

from pydantic import BaseModel

from handrail import Policy, approve, check, each, effect, model, resource, step, workflow

BOOKS = resource(list)


class Expense(BaseModel):
    label: str
    amount: Decimal


class Claim(BaseModel):
    number: str
    expenses: list[Expense]


@step
def read(receipt: Path) -> str:
    return receipt.read_text(encoding="utf-8")


@model(Claim)
def extract(text: str) -> str:
    return f"List the expenses.\n\n{text}"


@check
def printed(claim: Claim, text: str) -> list[str]:
    return [f"{it.amount} is not printed." for it in claim.expenses if str(it.amount) not in text]


@effect
def reserve(expense: Expense, books: list = BOOKS) -> str:
    books.append(f"reserved {expense.amount}")
    return expense.label


@step
def draft(claim: Claim, reserved: list[str]) -> Claim:
    return Claim(number=claim.number, expenses=[e for e in claim.expenses if e.label in reserved])


def number_of(claim: Claim) -> str:
    return claim.number


@effect(key=number_of)
def pay(claim: Claim, receipt: Path, books: list = BOOKS) -> Decimal:
    total = sum((expense.amount for expense in claim.expenses), Decimal(0))
    books.append(f"paid {total} for {receipt.read_text(encoding='utf-8').splitlines()[0]}")
    return total


@workflow
def reimburse(receipt: Path) -> Decimal:
    text = read(receipt)
    claim = extract(text).checked_by(printed(text))
    reserved = each(claim.expenses, reserve, key=lambda expense: expense.label, at_once=1)
    approved = approve(draft(claim, reserved), policy=Policy(group="finance", quorum=2))
    return pay(approved, receipt)
