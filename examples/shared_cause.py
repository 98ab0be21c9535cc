"""One early misreading spoils every later step, and the report traces them all back to it.

The model is simulated, with seeded luck. It reads a price, and half the time it takes a decimal
comma for a thousands separator. Three more model steps work on that price, and each slips once in a
hundred. Every check passes, as it sees only that an amount is positive.

    python examples/shared_cause.py 200 > cases.jsonl
    handrail eval examples/shared_cause.py:quote cases.jsonl
"""

import json
import random
import sys
from decimal import Decimal

from pydantic import BaseModel

from handrail import check, context, model, workflow

QUANTITY, SHIPPING, TAX = 4, Decimal(5), Decimal("1.2")


class Amount(BaseModel):
    value: Decimal


def happens(chance: float, given: object) -> bool:
    return random.Random(f"{context().path} {given}").random() < chance


def nearly_always(right: Decimal) -> Amount:
    return Amount(value=right + happens(0.01, right))


@model(Amount)
def read_price(printed: str) -> Amount:
    return Amount(value=Decimal(printed.replace(",", "" if happens(0.5, printed) else ".")))


@model(Amount)
def multiply(price: Amount) -> Amount:
    return nearly_always(price.value * QUANTITY)


@model(Amount)
def add_shipping(goods: Amount) -> Amount:
    return nearly_always(goods.value + SHIPPING)


@model(Amount)
def add_tax(net: Amount) -> Amount:
    return nearly_always(net.value * TAX)


@check
def positive(amount: Amount) -> str | None:
    return None if amount.value > 0 else f"{amount.value} is not a positive amount."


@workflow
def quote(printed: str) -> Amount:
    price = read_price(printed).checked_by(positive())
    goods = multiply(price).checked_by(positive())
    net = add_shipping(goods).checked_by(positive())
    return add_tax(net).checked_by(positive())


def case(number: int) -> str:
    """Two prices in five are printed with a comma."""
    price = Decimal(1000 + 37 * number) / 100
    printed = f"{price:.2f}".replace(".", "," if number % 5 < 2 else ".")
    net = price * QUANTITY + SHIPPING
    steps = {"read_price": price, "multiply": price * QUANTITY, "add_shipping": net}
    return json.dumps(
        {
            "id": number,
            "input": {"printed": printed},
            "expected": {"value": str(net * TAX)},
            "steps": {name: {"value": str(value)} for name, value in steps.items()},
        }
    )


if __name__ == "__main__":
    print("\n".join(map(case, range(1, 1 + (int(sys.argv[1]) if len(sys.argv) > 1 else 200)))))
