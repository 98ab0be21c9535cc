"""A ledger in SQL: the ERP that the reference workflow posts to."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError
from sqlalchemy import Engine, make_url, update
from sqlalchemy.exc import ArgumentError, DatabaseError, IntegrityError
from sqlmodel import Session, col, create_engine, select

from handrail import InputError
from schemas.payables import Bill, Entry, Imported, Order, Receipt, Records, Supplier
from steps.ledger.names import bill_key, code_key, is_iban, name_key
from steps.ledger.tables import BillRow, OrderRow, ReceiptRow, SupplierRow, Table, WritesRow


class SqlLedger:
    def __init__(self, database: Engine) -> None:
        self._database = database

    def supplier(self, name: str) -> Supplier | None:
        with Session(self._database) as session:
            row = session.get(SupplierRow, name_key(name))
            return Supplier.model_validate(row, from_attributes=True) if row else None

    def order(self, reference: str) -> Order | None:
        with Session(self._database) as session:
            row = session.get(OrderRow, code_key(reference))
            return Order.model_validate(row, from_attributes=True) if row else None

    def receipts(self, order: str) -> list[Receipt]:
        with Session(self._database) as session:
            rows = session.exec(select(ReceiptRow).where(ReceiptRow.order_key == code_key(order)))
            return [Receipt.model_validate(row, from_attributes=True) for row in rows]

    def related(self, bill: Bill) -> list[Entry]:
        with Session(self._database) as session:
            return _related(session, bill)

    def entries(self) -> list[Entry]:
        with Session(self._database) as session:
            return [row.entry() for row in session.exec(select(BillRow).order_by("id"))]

    def post(self, bill: Bill, seen: Collection[str]) -> Entry | None:
        with self._writing() as session:
            if same := session.exec(select(BillRow).where(BillRow.key == bill_key(bill))).first():
                return same.entry()
            if not {entry.id for entry in _related(session, bill)} <= set(seen):
                return None

            new = SupplierRow.of(Supplier(name=bill.supplier, vat_id=bill.supplier_vat_id))
            supplier = session.get(SupplierRow, new.key) or new
            if bill.iban and is_iban(bill.iban) and not supplier.ibans:
                supplier.ibans = [bill.iban]
            session.add_all([supplier, row := BillRow.of(bill)])
            session.flush()
            return row.entry()

    def add(self, records: Records) -> Imported:
        """Each record replaces its namesake, but a supplier keeps the details that it omits."""
        rows: list[SupplierRow | OrderRow | ReceiptRow] = [
            *map(SupplierRow.of, records.suppliers),
            *map(OrderRow.of, records.orders),
            *map(ReceiptRow.of, records.receipts),
        ]
        counts: Counter[str] = Counter()
        with self._writing() as session:
            for row in rows:
                old = session.get(type(row), row.key)
                if isinstance(row, SupplierRow) and isinstance(old, SupplierRow):
                    row.vat_id, row.ibans = row.vat_id or old.vat_id, row.ibans or old.ibans
                if old is None:
                    counts["added"] += 1
                    session.add(row)
                else:
                    counts["unchanged" if old.model_dump() == row.model_dump() else "changed"] += 1
                    session.merge(row)
        return Imported(**counts)

    def is_empty(self) -> bool:
        with Session(self._database) as session:
            tables = (SupplierRow, OrderRow)
            return not any(session.exec(select(table).limit(1)).first() for table in tables)

    @contextmanager
    def _writing(self) -> Iterator[Session]:
        """A transaction. Writers take turns at one row, so what each reads stays true."""
        with Session(self._database) as session, session.begin():
            session.exec(update(WritesRow).values(count=WritesRow.count + 1))
            yield session


def _related(session: Session, bill: Bill) -> list[Entry]:
    wanted = col(BillRow.supplier_key) == name_key(bill.supplier)
    if order := code_key(bill.order_reference or ""):
        wanted |= col(BillRow.order_key) == order
    return [row.entry() for row in session.exec(select(BillRow).where(wanted).order_by("id"))]


@contextmanager
def open_ledger(url: str | None, folder: Path, seed: Path | None = None) -> Iterator[SqlLedger]:
    """The ledger at `url`, or else `ledger.db` in `folder`. An empty one is filled from `seed`."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        address = make_url(url or f"sqlite:///{folder / 'ledger.db'}")
        patience = {"timeout": 60} if address.get_backend_name() == "sqlite" else {}
        database = create_engine(address, connect_args=patience)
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
        Table.metadata.create_all(database)
        with Session(database) as session, suppress(IntegrityError):
            if session.get(WritesRow, 1) is None:
                session.add(WritesRow(id=1, count=0))
                session.commit()
    except DatabaseError as error:
        raise InputError(
            f"The ledger at {database.url} cannot be opened ({str(error.orig).splitlines()[0]}). "
            "Check the database, and the setting ledger.url."
        ) from None


def _read_seed(file: Path) -> Records:
    fix = "Correct the file, or the setting ledger.seed."
    try:
        # Given bytes, json finds the encoding by itself.
        return Records.model_validate(json.loads(file.read_bytes(), parse_float=Decimal))
    except OSError as error:
        raise InputError(f"{file} cannot be read ({error.strerror}). {fix}") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{file} is wrong at '{place}': {first['msg']}. {fix}") from None
    except ValueError as error:
        raise InputError(f"{file} is not valid JSON: {error}. {fix}") from None
