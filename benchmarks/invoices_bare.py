"""The baseline for `read_invoice`: the text of the document in one model call, with no check."""

from datetime import date
from decimal import Decimal
from pathlib import Path

from pydantic import BaseModel

from handrail import Prompt, check, model, step, workflow
from handrail.documents import Document, load_document
from steps.reading.matching import same_company

_PATTERNS = {
    "supplier": r"^.{1,80}$",
    "number": r"^.{0,40}$",
    "issue_date": r"^[12][0-9]{3}-[01][0-9]-[0-3][0-9]$",
    "total": r"^-?[0-9]{1,9}\.[0-9]{2}$",
}


class Headline(BaseModel):
    supplier: str
    number: str
    issue_date: date
    total: Decimal


@step
def read_text(path: Path) -> Document:
    return load_document(path)


@model(Headline, retries=0)
def ask(document: Document) -> Prompt:
    return Prompt(
        f"{document.text}\n\nGive the supplier who issued this invoice or receipt, its number, "
        "its issue date as YYYY-MM-DD, and its total with tax.",
        schema={
            "type": "object",
            "properties": {name: {"type": "string", "pattern": p} for name, p in _PATTERNS.items()},
            "required": list(_PATTERNS),
            "additionalProperties": False,
        },
        parse=Headline.model_validate,
    )


@check
def unchecked(answer: Headline) -> None:
    """Handrail allows no model step without a check, so the baseline has one that asks nothing."""


@workflow(compare={"supplier": same_company})
def read_bare(document: Path) -> Headline:
    return ask(read_text(document)).checked_by(unchecked())
