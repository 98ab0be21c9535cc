"""When an evaluation counts an invoice as read right: every labelled field must agree."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from steps.ledger.names import name_key

_SUMS = ("net", "tax", "total", "amount_due")


def same_company(expected: str, actual: str) -> bool:
    """The whole name counts, but not its legal form."""
    return name_key(expected) == name_key(actual)


INVOICE_FIELDS: Mapping[str, Any] = {
    "supplier": same_company,
    # A line counts by its amount. Labels differ on where a description ends, and on units.
    "lines": "any_order",
    "lines.description": "ignore",
    "lines.quantity": "ignore",
    "lines.unit_price": "ignore",
    "charges": "any_order",
    "charges.description": "ignore",
}


def signed_as_labelled(expected: dict[str, Any], actual: dict[str, Any]) -> dict[str, Any]:
    """A credit note means the same with every sign turned. An invoice does not."""
    labelled = Decimal(str(expected.get("total") or 0))
    if actual["kind"] != "credit_note" or labelled * Decimal(actual["total"]) >= 0:
        return actual

    turned = {name: _turned(actual[name]) for name in _SUMS}
    rows = {
        name: [row | {"amount": _turned(row["amount"])} for row in actual[name]]
        for name in ("lines", "charges")
    }
    return actual | turned | rows


def _turned(amount: str | None) -> str | None:
    return None if amount is None else str(-Decimal(amount))
