"""A ledger in SQL: the ERP that the reference workflow posts to."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, ValidationError
from sqlalchemy import JSON, Engine
from sqlalchemy.exc import ArgumentError, DatabaseError, IntegrityError
from sqlalchemy.orm import registry
from sqlmodel import Field, Session, SQLModel, create_engine, select

from handrail import InputError
from schemas.payables import Bill, Order, Posting, Supplier
from steps.names import bill_key, code_key, name_key


class _Table(SQLModel, registry=registry()):
    """With a registry of their own, these tables stay out of any other database."""


class SupplierRow(_Table, table=True):
    __tablename__ = "suppliers"

    key: str = Field(primary_key=True)
    name: str


class OrderRow(_Table, table=True):
    __tablename__ = "orders"

    key: str = Field(primary_key=True)
    reference: str
    supplier: str
    currency: str
    lines: list[dict[str, Any]] = Field(sa_type=JSON)


class BillRow(_Table, table=True):
    """Amounts are text, because SQLite would keep a decimal as a float."""

    __tablename__ = "bills"

    id: int | None = Field(default=None, primary_key=True)
    key: str = Field(unique=True)
    supplier: str
    number: str | None
    kind: str
    issue_date: date | None
    currency: str | None
    net: str | None
    tax: str | None
    total: str
    amount_due: str | None
    order_reference: str | None

    def posting(self) -> Posting:
        return Posting(
            id=f"BILL-{self.id:05}",
            supplier=self.supplier,
            number=self.number,
            currency=self.currency,
            total=Decimal(self.total),
        )


class Seed(BaseModel):
    suppliers: list[Supplier] = []
    orders: list[Order] = []


class SqlLedger:
    def __init__(self, database: Engine) -> None:
        self._database = database

    def supplier(self, name: str) -> Supplier | None:
        with Session(self._database) as session:
            row = session.get(SupplierRow, name_key(name))
            return Supplier(name=row.name) if row else None

    def order(self, reference: str) -> Order | None:
        with Session(self._database) as session:
            row = session.get(OrderRow, code_key(reference))
            return Order.model_validate(row, from_attributes=True) if row else None

    def posting(self, bill: Bill) -> Posting | None:
        with Session(self._database) as session:
            row = session.exec(select(BillRow).where(BillRow.key == bill_key(bill))).first()
            return row.posting() if row else None

    def postings(self) -> list[Posting]:
        with Session(self._database) as session:
            return [row.posting() for row in session.exec(select(BillRow).order_by("id"))]

    def post(self, bill: Bill) -> Posting:
        try:
            return self._insert(bill)
        except IntegrityError:
            # Another writer came first, with this bill or with another from its new supplier.
            return self.posting(bill) or self._insert(bill)

    def add(self, seed: Seed) -> None:
        with Session(self._database) as session:
            for supplier in seed.suppliers:
                session.merge(SupplierRow(key=name_key(supplier.name), name=supplier.name))
            for order in seed.orders:
                fields = order.model_dump(mode="json")
                session.merge(OrderRow(key=code_key(order.reference), **fields))
            session.commit()

    def is_empty(self) -> bool:
        with Session(self._database) as session:
            return session.exec(select(SupplierRow).limit(1)).first() is None

    def _insert(self, bill: Bill) -> Posting:
        row = BillRow.model_validate({"key": bill_key(bill), **bill.model_dump(mode="json")})
        with Session(self._database) as session:
            if not session.get(SupplierRow, name_key(bill.supplier)):
                session.add(SupplierRow(key=name_key(bill.supplier), name=bill.supplier))
            session.add(row)
            session.commit()
            return row.posting()


@contextmanager
def open_ledger(url: str | None, folder: Path, seed: Path | None = None) -> Iterator[SqlLedger]:
    """The ledger at `url`, or else `ledger.db` in `folder`. An empty one is filled from `seed`."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        database = create_engine(url or f"sqlite:///{folder / 'ledger.db'}")
    except (ArgumentError, ImportError):
        raise InputError(
            "The setting ledger.url names no database that can be opened here. "
            "Write it like postgresql+psycopg://user@host/name."
        ) from None

    try:
        ledger = SqlLedger(database)
        with FileLock(folder / "ledger.lock"):
            _create_tables(database)
            if seed and ledger.is_empty():
                ledger.add(_read_seed(seed))
        yield ledger
    finally:
        database.dispose()


def _create_tables(database: Engine) -> None:
    try:
        _Table.metadata.create_all(database)
    except DatabaseError as error:
        raise InputError(
            f"The ledger at {database.url} cannot be opened ({str(error.orig).splitlines()[0]}). "
            "Check the database, and the setting ledger.url."
        ) from None


def _read_seed(file: Path) -> Seed:
    fix = "Correct the file, or the setting ledger.seed."
    try:
        # Given bytes, json finds the encoding by itself.
        return Seed.model_validate(json.loads(file.read_bytes(), parse_float=Decimal))
    except OSError as error:
        raise InputError(f"{file} cannot be read ({error.strerror}). {fix}") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{file} is wrong at '{place}': {first['msg']}. {fix}") from None
    except ValueError as error:
        raise InputError(f"{file} is not valid JSON: {error}. {fix}") from None
