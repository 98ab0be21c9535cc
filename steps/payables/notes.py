"""Code finds a bill's differences from its order. A model words them for the approver."""

import re
from collections.abc import Mapping
from decimal import Decimal

from handrail import Problem, Prompt, check, context, model
from handrail.documents import Notation
from schemas.payables import Difference, Explanation

_UP = r"\b(?:more|higher|above|increased?|raised|extra|rose|exceeds?)\b"
_DOWN = r"\b(?:less|fewer|lower|below|decreased?|reduced|cheaper|fell)\b"

# More notes than these help nobody, and take a small model minutes.
_MOST_NOTES = 4

_NOT_RECEIVED = ("the goods may still be on their way", "the receipt may not be entered yet")
_CAUSES = {
    "order": ("the reference may be mistyped", "the order may not be entered yet"),
    "supplier": ("the reference may be mistyped", "the supplier may have changed its name"),
    "currency": ("the supplier may have converted the prices", "the reference may be mistyped"),
    "item": ("it may have been added later", "the order may call it something else"),
    "charges": ("there may be shipping or handling", "the prices may have gone up a little"),
    "quantity": ("the order may have been changed", "the delivery may differ from the order"),
    "unit_price": ("the price may have changed", "an agreed price may not have been applied"),
    "net": ("there may be charges that were not ordered", "some of it may be billed twice"),
    "quantity_received": _NOT_RECEIVED,
    "net_received": _NOT_RECEIVED,
}


@model(Explanation)
def explain(differences: list[Difference]) -> Prompt | Explanation:
    """First in the model's own words. If those fail, it only picks each difference's cause."""
    if len(differences) > _MOST_NOTES:
        return Explanation(notes=[str(one) for one in differences])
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
    for value in filter(None, (difference.invoiced, difference.expected, difference.billed_before)):
        if not notation.spans(value, note):
            return f"does not mention {value}"

    given = {found.value for found in notation.amounts(str(difference))}
    for found in notation.amounts(note):
        if found.value not in given:
            return f"has the figure {found.text}, which is in neither the invoice nor the order"

    if difference.expected and difference.kind not in ("supplier", "currency"):
        billed = Decimal(difference.invoiced) + Decimal(difference.billed_before or 0)
        rose = billed > Decimal(difference.expected)
        said = note.replace(difference.subject, "").lower()
        if wrong := re.search(_DOWN if rose else _UP, said):
            return f"says '{wrong.group()}', but the invoice is the {'higher' if rose else 'lower'}"
    return None
