"""A git repository as a value that can be edited within limits, and a sandbox to run it in."""

from handrail.workspace.sandbox import CommandResult, Sandbox
from handrail.workspace.scopes import ScopeError
from handrail.workspace.workspace import Workspace

__all__ = ["CommandResult", "Sandbox", "ScopeError", "Workspace"]
