"""Plain SQL through the database's own driver, for the dozen statements that every run makes.

SQLAlchemy takes longer to import than a short command takes to run, and longer over a statement
than SQLite takes over a commit. So it serves the tables, the migrations and the queries for
lists, and a run never waits for it.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

Row = Mapping[str, Any]


class Transaction:
    """Statements take `?` for each parameter. Names of tables and columns are never a user's."""

    def __init__(self, connection: Any, is_sqlite: bool) -> None:
        self._connection = connection
        self._is_sqlite = is_sqlite

    def execute(self, statement: str, *parameters: object) -> Any:
        return self._connection.execute(self._spelled(statement), parameters)

    def one(self, statement: str, *parameters: object) -> Row | None:
        rows = self.all(statement, *parameters)
        return rows[0] if rows else None

    def all(self, statement: str, *parameters: object) -> Sequence[Row]:
        return self.execute(statement, *parameters).fetchall()  # type: ignore[no-any-return]

    def insert(self, table: str, rows: Sequence[Row]) -> None:
        if rows:
            statement = self._spelled(_insert(table, tuple(rows[0])))
            self._connection.cursor().executemany(statement, [tuple(row.values()) for row in rows])

    def insert_new(self, table: str, row: Row) -> bool:
        """False if one of its unique keys is taken."""
        statement = _insert(table, tuple(row)) + " ON CONFLICT DO NOTHING"
        return bool(self.execute(statement, *row.values()).rowcount)

    def update(self, table: str, changes: Row, **where: object) -> None:
        statement = _update(table, tuple(changes), tuple(where))
        self.execute(statement, *changes.values(), *where.values())

    def _spelled(self, statement: str) -> str:
        if self._is_sqlite:  # Whose writers hold the whole database, and so lock no row.
            return statement.removesuffix(" FOR UPDATE")
        return statement.replace("?", "%s")


@cache
def _insert(table: str, columns: tuple[str, ...]) -> str:
    names = ", ".join(f'"{name}"' for name in columns)
    return f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(columns))})"


@cache
def _update(table: str, columns: tuple[str, ...], where: tuple[str, ...]) -> str:
    changes = ", ".join(f'"{name}" = ?' for name in columns)
    return f"UPDATE {table} SET {changes} WHERE {' AND '.join(f'{name} = ?' for name in where)}"
