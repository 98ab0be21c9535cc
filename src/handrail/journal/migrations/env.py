"""Alembic's entry point. The caller hands over a connection that is in a transaction."""

from alembic import context

from handrail.journal.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
