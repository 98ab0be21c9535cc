"""Rewrites the snapshot that new SQLite journals are made from. Run it after a new migration."""

import sqlite3

from sqlalchemy import create_engine

from handrail.journal import schema


def snapshot() -> str:
    raw = sqlite3.connect(":memory:")
    with create_engine("sqlite://", creator=lambda: raw).begin() as connection:
        schema.migrate(connection)
    statements = [line for line in raw.iterdump() if not line.startswith(("BEGIN", "COMMIT"))]
    text = "\n".join(["-- Written by scripts/snapshot_schema.py.", *statements])
    return "".join(line.rstrip() + "\n" for line in text.expandtabs(4).splitlines())


if __name__ == "__main__":
    schema.SNAPSHOT.write_text(snapshot())
