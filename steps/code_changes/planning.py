"""From a repository and a ticket to a plan, with tools that can only read."""

from pathlib import PurePosixPath

from handrail import Budget, InputError, Problem, Prompt, StepError, check, step
from handrail.agents import agent
from handrail.workspace import Workspace
from schemas.code_change import Code, Plan, Progress, Project
from steps.code_changes.testing import CODE, TESTER, Tester, faults

_NOTES = ("agents.md", "claude.md")
_MOST_LISTED = 50

_PLANNER = (
    "Plan the change that the ticket asks for, in as few subtasks as will do. A subtask changes "
    "one file, and no file has two. Tests cannot be changed, and all must pass after the last "
    "subtask. If it cannot be done so, give no subtasks and say why in `impossible`."
)


@step
def open_project(
    repository: str, ticket: str, code: Code = CODE, tester: Tester = TESTER
) -> Project:
    if not ticket.strip():
        raise InputError("The ticket is empty. Say what should change.")
    workspace = Workspace.open(repository, hidden=code.hidden, protected=code.protected)
    files = {path.casefold(): path for path in workspace.files()}
    notes = next((workspace.read(files[name]) for name in _NOTES if name in files), "")

    before = tester.results(workspace)
    if before.broken:
        raise InputError(
            f"The tests of {workspace.repository} cannot judge a change. {before.broken}\n"
            "Commit tests that run, or set their command under [code] in handrail.toml."
        )
    return Project(workspace=workspace, notes=notes.strip(), before=before)


@step
def list_files(project: Project, folder: str) -> list[str]:
    """The files under a folder. Give "" for all of them."""
    start = "" if folder in ("", ".", "/") else folder.removeprefix("./").rstrip("/") + "/"
    files = project.workspace.files()
    if start.removesuffix("/") in files:
        raise StepError(f"{folder} is a file, not a folder. Use read_file.")
    return [path for path in files if path.startswith(start)]


@step
def read_file(project: Project, path: str, from_line: int = 1) -> str:
    """The text of a file."""
    lines = project.workspace.read(path).splitlines(keepends=True)
    return "".join(lines[max(from_line, 1) - 1 :])


@step
def find_text(project: Project, text: str) -> list[str]:
    """The lines of all files that hold this text."""
    return project.workspace.find(text)


def plan_title(plan: Plan) -> str:
    return f"Plan: change {', '.join(subtask.file for subtask in plan.subtasks) or 'nothing'}"


@agent(
    Plan,
    tools=[list_files, read_file, find_text],
    caps=Budget(calls=20, tokens=300_000, dollars=1, seconds=900),
    may_ask=str,
    title=plan_title,
)
def make_plan(project: Project, ticket: str) -> Prompt:
    parts = {
        "The project's notes": project.notes,
        "Files": _listed(project.workspace.files()),
        "Failing tests": _listed(faults(project.before, project.before)),
        "Ticket": ticket,
    }
    text = "\n\n".join(f"{title}:\n{part}" for title, part in parts.items() if part)
    return Prompt(text, system=_PLANNER)


def _listed(lines: list[str]) -> str:
    more = [f"and {len(lines) - _MOST_LISTED} more"] if len(lines) > _MOST_LISTED else []
    return "\n".join(lines[:_MOST_LISTED] + more)


@check
def workable(plan: Plan, project: Project) -> list[Problem]:
    """Its files may be written, and the files and tests that it names exist."""
    if bool(plan.subtasks) == bool(plan.impossible):
        return [Problem("Give subtasks, or say why it is impossible: one of the two.", "subtasks")]

    problems, workspace = [], project.workspace
    for number, subtask in enumerate(plan.subtasks):
        field = f"subtasks.{number}"
        try:
            workspace = workspace.write(subtask.file, "")
        except StepError as error:
            problems.append(Problem(str(error), f"{field}.file"))
        for path in subtask.reads:
            try:
                workspace.read(path)
            except StepError as error:
                problems.append(Problem(str(error), f"{field}.reads"))
        problems += [
            Problem(f"{test} is not the name of a failing test.", f"{field}.mends")
            for test in subtask.mends
            if test not in project.before.failing
        ]
    return problems


@check
def one_worker_a_file(plan: Plan) -> list[Problem]:
    files = [PurePosixPath(subtask.file.casefold()) for subtask in plan.subtasks]
    return [
        Problem(
            f"Two subtasks change {plan.subtasks[number].file}. Give a file to one worker only.",
            f"subtasks.{number}.file",
        )
        for number, file in enumerate(files)
        if file in files[:number]
    ]


@step
def if_possible(plan: Plan) -> Plan:
    if plan.impossible:
        raise StepError(f"The planner says that the ticket cannot be done: {plan.impossible}")
    return plan


@step
def begin(project: Project, plan: Plan) -> Progress:
    if not plan.subtasks:
        raise StepError("The plan has no subtasks, so there is nothing to do.")
    return Progress(workspace=project.workspace, results=project.before, to_do=plan.subtasks)
