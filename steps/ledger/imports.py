"""Suppliers, orders and goods receipts, from a file into the ledger: all of its rows or none."""

import re
from functools import cache
from pathlib import Path

from handrail import Problem, check, effect, step
from handrail.documents import find_currencies
from schemas.payables import Imported, Order, OrderLine, Receipt, Records, Supplier
from schemas.settings import Payables
from steps.ledger.columns import Cells, read_table
from steps.ledger.erp import BOOKS, PAYABLES, Books
from steps.ledger.names import code_key, is_iban, item_key, name_key, number_key
from steps.payables.approvers import ask

_SUPPLIER = "supplier, vendor, lieferant, fournisseur"
_SUPPLIER_NAME = "supplier name, vendor name"
_ORDER = "order number, order no, order reference, po number, po no, purchase order, po, order"
_ITEM = "description, item description, item name, bezeichnung, désignation, item, product"

SUPPLIER_COLUMNS = {
    "name": f"{_SUPPLIER_NAME}, company name, name, {_SUPPLIER}, company",
    "vat_id": "vat id, vat number, vat no, vat, tax id, ust-idnr",
    "iban": "iban, ibans, iban number, iban no, bank account",
}
ORDER_COLUMNS = {
    "order": f"{_ORDER}, bestellnummer, commande, reference",
    "supplier": f"{_SUPPLIER_NAME}, {_SUPPLIER}",
    "currency": "currency, currency code, curr, ccy, währung, devise",
    "description": _ITEM,
    "quantity": "quantity ordered, ordered, quantity, qty, menge, quantité",
    "unit_price": "unit price, net price, unit cost, einzelpreis, prix unitaire, price",
    "needs_receipt": "needs receipt",
}
RECEIPT_COLUMNS = {
    "receipt": "receipt number, receipt no, goods receipt, grn, receipt, delivery note, reference",
    "order": f"{_ORDER}, bestellnummer, commande",
    "description": _ITEM,
    "quantity": "quantity received, qty received, received, quantity, qty, menge, quantité",
}

_YES_OR_NO = {
    **dict.fromkeys(("yes", "y", "true", "1", "x", "ja", "wahr", "oui", "vrai"), True),
    **dict.fromkeys(("no", "n", "false", "0", "nein", "falsch", "non", "faux"), False),
}


@step
def read_suppliers(file: Path) -> Records:
    """A supplier with several accounts has a row for each, or all of them in one cell."""
    found: dict[str, Supplier] = {}

    def take(cells: Cells) -> None:
        name, vat_id = (
            _company(cells, "name"),
            code_key(cells.optional("vat_id") or "").upper() or None,
        )
        known = found.setdefault(name_key(name), Supplier(name=name))
        if code_key(known.name) != code_key(name):
            cells.refuse(f"has {name}, which cannot be told from {known.name}: keep one of them")
        if vat_id and known.vat_id not in (None, vat_id):
            cells.refuse(f"gives {name} a second VAT id")
        known.vat_id = known.vat_id or vat_id
        known.ibans = list(dict.fromkeys([*known.ibans, *_ibans(cells)]))

    read_table(file, SUPPLIER_COLUMNS, ["name"], take)
    return Records(suppliers=list(found.values()))


def _company(cells: Cells, field: str) -> str:
    name = cells.text(field)
    if not any(letter.isalpha() for letter in name):
        cells.refuse(f"has '{name}' for the supplier: give its name a column 'supplier name'")
    return name


def _ibans(cells: Cells) -> list[str]:
    given = [part for part in re.split("[;,|]", cells.optional("iban") or "") if part.strip()]
    if wrong := [part for part in given if not is_iban(part)]:
        cells.refuse(f"has '{wrong[0].strip()}', which is no IBAN with the right check digits")
    return [code_key(part).upper() for part in given]


@step
def read_orders(file: Path, rules: Payables = PAYABLES) -> Records:
    """A row for each item. Only an order's first row needs its supplier and currency."""
    found: dict[str, Order] = {}

    def take(cells: Cells) -> None:
        reference, currency = cells.text("order"), _currency(cells)
        if (order := found.get(code_key(reference))) is None:
            order = found[code_key(reference)] = Order(
                reference=reference,
                supplier=_company(cells, "supplier"),
                currency=currency or rules.currency,
                lines=[],
            )
        if name_key(cells.optional("supplier") or order.supplier) != name_key(order.supplier):
            cells.refuse(f"gives order {reference} a second supplier")
        if currency not in (None, order.currency):
            cells.refuse(f"gives order {reference} a second currency")

        line = _order_line(cells, order.currency)
        if _item(order, line.description):
            cells.refuse(
                f"has {line.description} a second time on order {reference}: "
                "make one row of the two, or describe them differently"
            )
        order.lines.append(line)

    read_table(
        file, ORDER_COLUMNS, ["order", "supplier", "description", "quantity", "unit_price"], take
    )
    return Records(orders=list(found.values()))


def _currency(cells: Cells) -> str | None:
    if (text := cells.optional("currency")) is None:
        return None
    signs = [sign.readings for sign in find_currencies(text) if sign.text == text]
    if signs and len(signs[0]) == 1:
        return signs[0][0]
    if not re.fullmatch("[A-Za-z]{3}", text):
        cells.refuse(f"has '{text}' for the currency: write its code, such as EUR or USD")
    return text.upper()


def _order_line(cells: Cells, currency: str) -> OrderLine:
    needs_receipt = _YES_OR_NO.get((cells.optional("needs_receipt") or "yes").casefold())
    if needs_receipt is None:
        cells.refuse(f"has '{cells.text('needs_receipt')}' under 'needs receipt': write yes or no")
    line = OrderLine(
        description=cells.text("description"),
        quantity=cells.number("quantity"),
        unit_price=cells.number("unit_price", currency),
        needs_receipt=needs_receipt,
    )
    if line.quantity < 0 or line.unit_price < 0:
        cells.refuse("has a quantity or a price below zero: take a discount off the item's price")
    return line


def _item(order: Order, description: str) -> OrderLine | None:
    key = item_key(description)
    return next((line for line in order.lines if item_key(line.description) == key), None)


@step
def read_receipts(file: Path, books: Books = BOOKS) -> Records:
    found: dict[tuple[str, str, str], Receipt] = {}
    order_of = cache(books.order)

    def take(cells: Cells) -> None:
        reference, description = cells.text("receipt"), cells.text("description")
        if (order := order_of(cells.text("order"))) is None:
            cells.refuse(f"is for order {cells.text('order')}, which has to be imported first")
        if (item := _item(order, description)) is None:
            cells.refuse(f"has {description}, which is not on order {order.reference}")
        if (key := (number_key(reference), order.reference, item.description)) in found:
            cells.refuse(f"has {description} a second time on {reference}: make one row of the two")
        found[key] = Receipt(
            reference=reference,
            order=order.reference,
            description=item.description,
            quantity=cells.number("quantity"),
        )

    read_table(file, RECEIPT_COLUMNS, list(RECEIPT_COLUMNS), take)
    return Records(receipts=list(found.values()))


@check
def changes_account(
    records: Records, books: Books = BOOKS, rules: Payables = PAYABLES
) -> list[Problem]:
    """Or an edited list would be a way round the rule on new bank details."""
    problems = []
    for place, supplier in enumerate(records.suppliers):
        known = books.supplier(supplier.name)
        if known and (new := [iban for iban in supplier.ibans if iban not in known.ibans]):
            held = ", ".join(known.ibans) or "none"
            message = f"{supplier.name} gets the account {', '.join(new)}. The ledger has {held}."
            problems.append(ask(rules, message, f"suppliers.{place}.ibans"))
    return problems


@effect(idempotent=True, simulate=lambda: Imported())
def store(records: Records, books: Books = BOOKS) -> Imported:
    return books.add(records)
