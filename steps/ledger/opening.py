"""Opening the built-in ledger."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError
from sqlalchemy import Engine, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError

from handrail import InputError
from schemas.payables import Records
from steps.ledger.sql import SqlLedger
from steps.ledger.versions import bring_up_to_date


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
            _prepare(database)
            if seed and ledger.is_empty():
                ledger.add(_read_seed(seed))
        yield ledger
    finally:
        database.dispose()


def _prepare(database: Engine) -> None:
    try:
        bring_up_to_date(database)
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
