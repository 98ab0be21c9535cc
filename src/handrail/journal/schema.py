"""Brings a database to this release's format, or refuses it untouched."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from handrail.errors import JournalError
from handrail.journal.tables import metadata

VERSION_TABLE = "handrail_version"

_MIGRATIONS = Path(__file__).with_name("migrations")
_ONE_MIGRATOR = 0x68616E64  # Any number will do for PostgreSQL's advisory lock.


def known_versions() -> list[str]:
    """Read from the file names, because importing Alembic would slow down every command."""
    return sorted(file.name[:4] for file in _MIGRATIONS.glob("versions/[0-9]*.py"))


def is_current(connection: Connection) -> bool:
    return stored_version(connection) == known_versions()[-1]


def stored_version(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    version: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    if version is not None and version not in known_versions():
        raise JournalError(
            f"The journal has format {version}, from a newer Handrail; this one knows formats up "
            f"to {known_versions()[-1]}. It was left untouched. Upgrade Handrail."
        )
    return version


def bring_up_to_date(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(text(f"SELECT pg_advisory_xact_lock({_ONE_MIGRATOR})"))
    if stored_version(connection) is not None:
        migrate(connection)
        return

    # A test holds this short cut equal to running every migration.
    metadata.create_all(connection, checkfirst=False)
    connection.execute(text(f"CREATE TABLE {VERSION_TABLE} (version_num VARCHAR(32) PRIMARY KEY)"))
    connection.execute(text(f"INSERT INTO {VERSION_TABLE} VALUES ('{known_versions()[-1]}')"))


def migrate(connection: Connection, to: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, to)
