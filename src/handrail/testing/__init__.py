"""Doubles for testing your own workflows: a scripted model, a scripted reviewer and a clock."""

from handrail.testing.clock import SettableClock
from handrail.testing.model import ScriptedModel, calls
from handrail.testing.reviewer import ScriptedReviewer

__all__ = ["ScriptedModel", "ScriptedReviewer", "SettableClock", "calls"]
