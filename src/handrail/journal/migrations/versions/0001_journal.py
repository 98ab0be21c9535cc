"""The first format: runs, events and values, tasks, files, business keys, notices and accounts."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def upgrade() -> None:
    op.create_table(
        "runs",
        *_required(sa.Text, "id", "workflow", "title", "status", "head"),
        *_optional(sa.Text, "key", "launcher", "salt", "owner"),
        *_required(sa.Double, "started_at", "updated_at"),
        *_optional(sa.Double, "lease_until"),
        *_required(sa.Integer, "length", "fence"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("runs_by_key", "runs", ["workflow", "key"], unique=True)
    op.create_index("runs_by_status", "runs", ["status", "id"])
    op.create_index("runs_by_workflow", "runs", ["workflow", "id"])
    op.create_index("runs_by_launcher", "runs", ["launcher"])

    op.create_table(
        "events",
        *_required(sa.Text, "run_id"),
        *_required(sa.Integer, "number"),
        *_required(sa.Text, "type", "data", "hash"),
        sa.PrimaryKeyConstraint("run_id", "number"),
    )
    op.create_table(
        "run_values",
        *_required(sa.Text, "run_id", "digest", "data"),
        sa.PrimaryKeyConstraint("run_id", "digest"),
    )

    op.create_table(
        "tasks",
        *_required(sa.Text, "id", "run_id", "workflow", "path", "kind", "status"),
        *_required(sa.Text, "title", "reason", "groups"),
        *_optional(sa.Text, "claimed_by", "action", "decided_by"),
        *_required(sa.Integer, "quorum", "votes"),
        *_required(sa.Double, "opened_at"),
        *_optional(sa.Double, "due_at", "closed_at"),
        *_required(sa.Boolean, "overdue"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("tasks_by_status", "tasks", ["status", "opened_at"])
    op.create_index("tasks_by_deadline", "tasks", ["status", "due_at"])
    op.create_index("tasks_by_run", "tasks", ["run_id"])
    op.create_index("tasks_by_closing", "tasks", ["closed_at"])
    op.create_index(
        "tasks_by_sort", "tasks", ["status", "workflow", "kind", "groups", "claimed_by"]
    )

    op.create_table(
        "files",
        *_required(sa.Text, "digest"),
        *_required(sa.LargeBinary, "content"),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "run_files",
        *_required(sa.Text, "run_id", "digest"),
        sa.PrimaryKeyConstraint("run_id", "digest"),
    )
    op.create_index("run_files_by_digest", "run_files", ["digest"])

    op.create_table(
        "business_keys",
        *_required(sa.Text, "key", "run_id", "path"),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("business_keys_by_run", "business_keys", ["run_id"])

    op.create_table(
        "notices",
        *_required(sa.Text, "id", "channel", "kind", "run_id"),
        *_optional(sa.Text, "task_id"),
        *_required(sa.Double, "at", "next_at"),
        *_required(sa.Integer, "tries"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("notices_due", "notices", ["channel", "next_at", "at"])

    op.create_table(
        "accounts",
        *_required(sa.Text, "name", "role", "groups"),
        *_optional(sa.Text, "password_hash"),
        *_required(sa.Boolean, "disabled"),
        *_required(sa.Double, "created_at"),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "credentials",
        *_required(sa.Text, "digest", "id", "kind", "account", "label"),
        *_required(sa.Double, "created_at"),
        *_optional(sa.Double, "expires_at"),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_index("credentials_by_account", "credentials", ["account"])
