"""Where a text can still be found, and whether the journal verifies."""

from sqlalchemy import MetaData

from handrail.audit.verifying import verify
from tests.audit.claims import PERSONAL


def files_that_tell(engine, text=PERSONAL):
    return [
        path
        for path in engine.settings.home.rglob("*")
        if text in path.name or (path.is_file() and text.encode() in path.read_bytes())
    ]


def tables_that_tell(engine, text=PERSONAL):
    with engine.journal.database.read() as connection:
        (schema := MetaData()).reflect(connection)
        return {
            name
            for name, table in schema.tables.items()
            for row in connection.execute(table.select())
            if any(text in str(cell) for cell in row)
        }


def is_intact(engine):
    return verify(engine.journal.database).findings == []
