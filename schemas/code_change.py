"""The values of the code-change workflow."""

from pydantic import BaseModel, Field

from handrail.workspace import Sandbox, Workspace

MOST_SUBTASKS = 8


class Code(BaseModel):
    """`[code]` in handrail.toml"""

    test: list[str] | None = Field(default=None, min_length=1)
    """A command that writes a JUnit report to `{report}`. By default, pytest."""

    protected: list[str] = [
        *("test/", "tests/", "__tests__/", "test_*", "*_test.*", "*.test.*", "*.spec.*"),
        *("tests.py", "conftest.py", "sitecustomize.py", "pytest*", "_pytest/", "*.dist-info/"),
        *("pyproject.toml", "setup.cfg", "tox.ini", "package.json", "Makefile"),
        *("AGENTS.md", "CLAUDE.md", ".*"),
    ]
    """What no worker may write: the tests, and all that decides how they are run."""

    hidden: list[str] = [".env", ".env.*", "*.pem", "*.key"]
    """What no model and no test may read."""

    sandbox: Sandbox = Sandbox()


class Results(BaseModel):
    """What one run of the project's tests showed."""

    passed: list[str] = []
    failed: dict[str, str] = {}
    """By test: why."""
    skipped: list[str] = []
    unloaded: dict[str, str] = {}
    """By file of tests: why none of them could be run."""
    broken: str | None = None
    """Why the run as a whole proves nothing."""

    @property
    def failing(self) -> list[str]:
        return [*self.failed, *self.unloaded]


class Project(BaseModel):
    workspace: Workspace
    notes: str
    """The text of AGENTS.md or CLAUDE.md."""
    before: Results


class Subtask(BaseModel):
    file: str = Field(description="The one file that it changes or creates")
    goal: str = Field(min_length=1, max_length=500, description="What to do, in a sentence")
    reads: list[str] = Field(default=[], max_length=5, description="Other files that it needs")
    mends: list[str] = Field(default=[], description="Failing tests that pass once it is done")


class Plan(BaseModel):
    subtasks: list[Subtask] = Field(max_length=MOST_SUBTASKS)
    impossible: str | None = Field(default=None, description="Why it cannot be done, if it cannot")


class Progress(BaseModel):
    workspace: Workspace
    results: Results
    to_do: list[Subtask]


class Draft(BaseModel):
    """A file, as a worker would leave it."""

    file: str
    text: str


class Job(BaseModel):
    """All that one worker is given."""

    ticket: str
    notes: str
    subtask: Subtask
    workspace: Workspace
    """In which only the subtask's file can be written."""
    before: Results
    may_fail: list[str]
    """Failing tests that are left to later subtasks."""


class Change(BaseModel):
    """What a person reviews, and the workflow's result."""

    repository: str
    branch: str
    commits: list[str]
    tests_pass: bool
    tests: str
    diff: str
