"""The currency of a row in a table."""

import re

from handrail.documents import TableRow

CURRENCY_HEADINGS = "currency, currency code, curr, ccy, währung, devise, munt, moneda, divisa"


def stated_currency(row: TableRow) -> str | None:
    """The ISO code that the field `currency` gives, if it is filled."""
    if not (text := row.get("currency")):
        return None
    if re.fullmatch("[A-Za-z]{3}", text):
        return text.upper()
    if len(codes := row.currencies("currency")) != 1:
        row.refuse(f"has '{text}' for the currency: write its code, such as EUR or USD")
    return codes[0]


def require_currency(row: TableRow, field: str, currency: str) -> None:
    """Refuses an amount that is marked with the sign of another currency."""
    if (codes := row.currencies(field)) and currency not in codes:
        row.refuse(f"has '{row.text(field)}' in {codes[0]}, but its currency is {currency}")
