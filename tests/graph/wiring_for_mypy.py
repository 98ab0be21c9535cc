"""Read by mypy, never run. A line that must be rejected says so with its error's code, and
`--strict` reports any such comment that turns out to be needless."""

from decimal import Decimal
from typing import assert_type

from pydantic import BaseModel

import handrail
from handrail import approve, check, each, effect, loop, model, resource, step, when, workflow


class Bill(BaseModel):
    total: Decimal
    lines: list[str]


def open_ledger() -> list[Bill]:
    return []


LEDGER = resource(open_ledger)


@step(retries=2)
async def read(name: str) -> str:
    return name


@step
def find(name: str) -> Bill | None:
    return None


@model(Bill)
def extract(text: str) -> str:
    return text


@check
def printed_in(bill: Bill, text: str) -> str | None:
    return None


@check(slow=True)
def short(text: str) -> str | None:
    return None


@effect(idempotent=True)
def post(bill: Bill, ledger: list[Bill] = LEDGER) -> int:
    return 1


@workflow
def right(name: str) -> int:
    text = assert_type(read(name=name), str)
    bill = assert_type(extract(text).checked_by(printed_in(text)), Bill)
    assert_type(when(find(name), lambda found: found.total), Decimal | None)
    assert_type(when(find(name), lambda: text, otherwise=lambda: bill), str | Bill)
    assert_type(when(text, {"a": lambda: bill}, otherwise=lambda: bill), Bill)
    assert_type(each(bill.lines, read), list[str])
    assert_type(loop(text, read, until=lambda state: not state, at_most=3), str)
    return post(approve(bill, ask_if=[printed_in(text)]))


@workflow
def wrong(name: str) -> int:
    text = read(name)
    bill = extract(text).checked_by(printed_in(text))
    post(text)  # type: ignore[arg-type]
    post(find(name))  # type: ignore[arg-type]
    post(extract(text))  # type: ignore[arg-type]
    read(extract(text).lines[0])  # type: ignore[attr-defined]
    extract(text).checked_by()  # type: ignore[call-arg]
    extract(text).checked_by(short())  # type: ignore[arg-type]
    extract(text).checked_by(printed_in(bill))  # type: ignore[arg-type]
    post(approve(bill, ask_if=[short()]))  # type: ignore[misc]
    read(bill.lnes[0])  # type: ignore[attr-defined]
    loop(text, read, until=bool)  # type: ignore[call-arg]
    return right(bill)  # type: ignore[arg-type]


assert_type(handrail.run(right, name="a").output, int | None)
handrail.run(right, nme="a")  # type: ignore[call-arg]
