"""A small workflow to measure, and a scripted model that gets it right or wrong on demand."""

import json
import re
from datetime import date
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from handrail import StepError, check, model, step, workflow
from handrail.testing import ScriptedModel


class Receipt(BaseModel):
    shop: str
    total: Decimal
    number: str | None = None
    day: date | None = None
    kind: Literal["sale", "cash_refund"] = "sale"
    paid: bool = True
    items: list[Decimal] = []


@step
def tidy(text: str) -> str:
    if "torn" in text:
        raise StepError("The receipt is torn.")
    return text.strip()


@model(Receipt)
def extract(text: str) -> str:
    return text


@check
def total_printed(receipt: Receipt, text: str) -> str | None:
    return None if f" {receipt.total} " in f"{text} " else f"{receipt.total} is not printed."


def reader(**options):
    @workflow(**options)
    def read(text: str) -> Receipt:
        clean = tidy(text)
        return extract(clean).checked_by(total_printed(clean))

    return read


read = reader()


def answer(request):
    """Reads `SHOP TOTAL`. A later word in the text makes it go wrong."""
    text = request.messages[-1].text
    shop, total = text.split()[:2]
    retry = "not accepted" in text
    if "stuck" in text or ("slip" in text and not retry):
        total = "999"
    if "comma" in text:
        total = re.sub(",", ".", total)
    return {"shop": "Elsewhere" if "misread" in text else shop, "total": total}


def scripted(**options):
    return ScriptedModel(answer, **options)


def case(text, case_id=None, **more):
    shop, total = text.split()[:2]
    expected = {"shop": shop, "total": total.replace(",", ".")}
    return {"id": case_id or text, "input": {"text": text}, "expected": expected, **more}


def as_lines(cases):
    return "".join(json.dumps(one) + "\n" for one in cases)
