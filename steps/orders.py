"""Comparing an invoice with its order. Code finds the differences, and a model words them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from difflib import SequenceMatcher

from handrail import Problem, Prompt, check, context, model, setting, step
from handrail.documents import Notation, words_in
from schemas.invoice import Invoice, Line
from schemas.payables import Difference, Explanation, Order, OrderLine
from schemas.settings import Payables
from steps.erp import ERP, Erp
from steps.names import name_key

PAYABLES = setting(Payables, "payables")

# How alike two descriptions must be to mean one item, from 0 to 1.
_SAME_ITEM = 0.6

_UP = r"\b(?:more|higher|above|increased?|raised|extra|rose|exceeds?)\b"
_DOWN = r"\b(?:less|fewer|lower|below|decreased?|reduced|cheaper|fell)\b"

_CAUSES = {
    "order": ("the reference may be mistyped", "the order may not be entered yet"),
    "supplier": ("the reference may be mistyped", "the supplier may have changed its name"),
    "currency": ("the supplier may have converted the prices", "the reference may be mistyped"),
    "item": ("it may have been added later", "the order may call it something else"),
    "quantity": ("the order may have been changed", "the delivery may differ from the order"),
    "unit_price": ("the price may have changed", "an agreed price may not have been applied"),
    "net": ("the invoice may cover only part of the order", "there may be charges or discounts"),
}


@step(retries=2)
def fetch_order(reference: str | None, erp: Erp = ERP) -> Order | None:
    return erp.order(reference) if reference else None


@step
def compare(invoice: Invoice, order: Order | None, rules: Payables = PAYABLES) -> list[Difference]:
    if not invoice.order_reference:
        return []
    if order is None:
        return [Difference(kind="order", subject="the order", invoiced=invoice.order_reference)]

    subject = f"order {order.reference}"
    if name_key(invoice.supplier) != name_key(order.supplier):
        ordered, invoiced = order.supplier, invoice.supplier
        return [Difference(kind="supplier", subject=subject, ordered=ordered, invoiced=invoiced)]
    if invoice.currency != order.currency:
        ordered, invoiced = order.currency, invoice.currency or "not stated"
        return [Difference(kind="currency", subject=subject, ordered=ordered, invoiced=invoiced)]
    if invoice.kind == "credit_note" or invoice.total < 0:
        return []  # A credit gives back some of an order, and cannot be expected to match it.

    found = list(_line_differences(invoice.lines, order.lines, rules.tolerance))
    net = invoice.total - (invoice.tax or 0)
    if not found and abs(net - order.net) > rules.tolerance:
        ordered = f"{order.net:.2f}"
        found.append(Difference(kind="net", subject=subject, ordered=ordered, invoiced=str(net)))
    return found


def _line_differences(
    lines: Sequence[Line], ordered: Sequence[OrderLine], tolerance: Decimal
) -> Iterator[Difference]:
    pairs = _paired(lines, ordered)
    for number, line in enumerate(lines):
        if (wanted := pairs.get(number)) is None:
            if line.amount:
                yield Difference(kind="item", subject=line.description, invoiced=str(line.amount))
            continue

        if line.quantity is not None and line.quantity != wanted.quantity:
            yield Difference(
                kind="quantity",
                subject=wanted.description,
                ordered=str(wanted.quantity),
                invoiced=str(line.quantity),
            )
        # A fraction of a cent on the price matters when there are thousands of the item.
        gap = 0 if line.unit_price is None else line.unit_price - wanted.unit_price
        if abs(gap * wanted.quantity) > tolerance:
            yield Difference(
                kind="unit_price",
                subject=wanted.description,
                ordered=str(wanted.unit_price),
                invoiced=str(line.unit_price),
            )


def _paired(lines: Sequence[Line], ordered: Sequence[OrderLine]) -> dict[int, OrderLine]:
    """Each line's place in the order. The most alike are paired first, and none twice."""
    scores = [
        (_likeness(line.description, wanted.description), number, place)
        for number, line in enumerate(lines)
        for place, wanted in enumerate(ordered)
    ]
    places: dict[int, int] = {}
    for score, number, place in sorted(scores, key=lambda scored: -scored[0]):
        if score >= _SAME_ITEM and number not in places and place not in places.values():
            places[number] = place
    return {number: ordered[place] for number, place in places.items()}


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, " ".join(words_in(one)), " ".join(words_in(other))).ratio()


@model(Explanation)
def explain(differences: list[Difference]) -> Prompt:
    """First in the model's own words. If those fail, it only picks each difference's cause."""
    names = [f"note_{number}" for number in range(1, len(differences) + 1)]
    listed = "\n".join(f"{name}: {one}" for name, one in zip(names, differences, strict=True))

    if context().attempt == 1:
        return Prompt(
            listed,
            system=(
                "An invoice differs from its purchase order. Explain each difference to the "
                "approver in one short sentence, with its figures and no others. Answer in JSON."
            ),
            examples=[
                (
                    "note_1: The quantity of Desk lamp is 12 on the invoice and 10 on the order.",
                    '{"note_1": "We are billed 12 for Desk lamp, but the order says 10."}',
                )
            ],
            schema=_answers({name: {"type": "string", "maxLength": 200} for name in names}),
            parse=lambda answer: Explanation(notes=[answer[name] for name in names]),
        )

    asked = list(zip(names, differences, strict=True))
    return Prompt(
        f"An invoice differs from its purchase order. Choose the likelier cause of each.\n{listed}",
        schema=_answers({n: {"type": "string", "enum": list(_CAUSES[d.kind])} for n, d in asked}),
        parse=lambda answer: Explanation(
            notes=[f"{one} {answer[name].capitalize()}." for name, one in asked]
        ),
    )


def _answers(properties: Mapping[str, object]) -> dict[str, object]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


@check
def covers(explanation: Explanation, differences: list[Difference]) -> list[Problem]:
    """Each difference has a note that gives its figures, adds none, and does not reverse them."""
    if len(explanation.notes) != len(differences):
        return [Problem(f"There must be {len(differences)} notes, one for each.", "notes")]
    pairs = enumerate(zip(explanation.notes, differences, strict=True))
    return [
        Problem(f"Note {number + 1} {fault}.", f"notes.{number}")
        for number, (note, difference) in pairs
        if (fault := _fault(note, difference))
    ]


def _fault(note: str, difference: Difference) -> str | None:
    notation = Notation(decimal_mark=".")
    for value in filter(None, (difference.invoiced, difference.ordered)):
        if not notation.spans(value, note):
            return f"does not mention {value}"

    given = {found.value for found in notation.amounts(str(difference))}
    for found in notation.amounts(note):
        if found.value not in given:
            return f"has the figure {found.text}, which is in neither the invoice nor the order"

    if difference.ordered and difference.kind in ("quantity", "unit_price", "net"):
        rose = Decimal(difference.invoiced) > Decimal(difference.ordered)
        said = note.replace(difference.subject, "").lower()
        if wrong := re.search(_DOWN if rose else _UP, said):
            return f"says '{wrong.group()}', but the invoice is the {'higher' if rose else 'lower'}"
    return None
