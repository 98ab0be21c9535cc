"""An expense claim that passes every kind of step, with personal text in every place it can be."""

from pathlib import Path

from pydantic import BaseModel

from handrail import approve, check, each, effect, model, resource, step, workflow

PAID = resource(list)
PERSONAL = "Quillfeather"


class Claim(BaseModel):
    name: str
    amount: int


@step
def read(receipt: Path) -> str:
    return receipt.read_text()


@model(Claim)
def extract(text: str) -> str:
    return f"Who claims what? {text}"


@check
def printed(claim: Claim, text: str) -> str | None:
    return None if claim.name in text else f"{claim.name} is not on the receipt."


@check
def positive(claim: Claim) -> str | None:
    return None if claim.amount > 0 else "The amount must be above zero."


@check
def unusual(claim: Claim) -> str:
    return f"{claim.name} has not claimed before."


def claimant(claim: Claim) -> str:
    return claim.name


def take_back(claim: Claim, paid: list = PAID) -> None:
    paid.remove(claim.amount)


@effect(key=claimant, compensate=take_back)
def pay(claim: Claim, paid: list = PAID) -> str:
    paid.append(claim.amount)
    return f"Paid to {claim.name}"


@workflow
def reimburse(receipt: Path) -> str:
    text = read(receipt)
    claim = extract(text).checked_by(printed(text))
    approved = approve(
        claim, ask_if=[unusual()], editable=["amount"], checks=[positive()], title=claimant
    )
    return pay(approved)


@workflow
def pay_first(claim: Claim) -> str:
    return approve(pay(claim))


@workflow
def pay_each(claims: list[Claim]) -> list[str]:
    return each(claims, lambda claim: approve(pay(claim)), key=claimant, drop_rejected=True)


@step
def shout(text: str) -> str:
    if not text.isalpha():
        raise ValueError(f"{text} is no word")
    return text.upper()


@workflow(audit=1)
def greet(text: str) -> str:
    return shout(text)
