"""The tables of handrail.toml that the invoice workflows read."""

from decimal import Decimal
from pathlib import Path

from pydantic import BaseModel, Field, field_validator


class Reading(BaseModel):
    """`[reading]`"""

    own_names: list[str] = []
    """The names under which you are billed. None of them is ever taken for the supplier."""

    dollar: str = Field(default="USD", pattern=r"^[A-Z]{3}$")
    """What `$` means where the document does not say."""

    @field_validator("own_names", mode="before")
    @classmethod
    def _split(cls, given: object) -> object:
        # A variable holds one string, and a company's name can have a comma in it.
        return [name.strip() for name in given.split(";")] if isinstance(given, str) else given


class Payables(BaseModel):
    """`[payables]`"""

    currency: str = Field(default="EUR", pattern=r"^[A-Z]{3}$")
    limit: Decimal = Field(default=Decimal(5000), ge=0)
    """Above this total, in `currency`, a person approves the bill."""

    tolerance: Decimal = Field(default=Decimal("0.05"), ge=0)
    """How far an amount may be from the order's without counting as a difference."""


class Ledger(BaseModel):
    """`[ledger]`"""

    url: str | None = Field(default=None, repr=False)
    """A SQLAlchemy URL. By default the ledger is `ledger.db` in Handrail's home."""

    seed: Path | None = None
    """A JSON file of suppliers and orders, which is loaded into a ledger that has none."""
