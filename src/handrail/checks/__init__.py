"""Ready-made checks."""

from handrail.checks.command import command_succeeds
from handrail.checks.review import reviewed
from handrail.checks.schema import matches_schema
from handrail.checks.source import occurs_in
from handrail.checks.totals import totals_reconcile

__all__ = ["command_succeeds", "matches_schema", "occurs_in", "reviewed", "totals_reconcile"]
