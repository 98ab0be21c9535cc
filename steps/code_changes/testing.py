"""Runs a project's tests, and believes only what their report shows."""

import re
import sys
from collections.abc import Collection
from pathlib import Path

from defusedxml import ElementTree

from handrail import resource, setting
from handrail.workspace import CommandResult, Sandbox, Workspace
from schemas.code_change import Code, Results

CODE = setting(Code, "code")

_PYTEST = (
    *("-m", "pytest", "-q", "-p", "no:cacheprovider", "--continue-on-collection-errors"),
    "--junitxml={report}",
)
_LONGEST_REASON = 300


class Tester:
    """Tests each version of the files once, however many checks and scores ask."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._known: dict[tuple[str, str], Results] = {}

    def results(self, workspace: Workspace) -> Results:
        version = (workspace.repository, workspace.tree)
        if version not in self._known:
            command, sandbox = self._code.test, self._code.sandbox
            if command is None:
                command, sandbox = _pytest_in(Path(workspace.repository), sandbox)
            self._known[version] = read_results(workspace.run(command, sandbox=sandbox))
        return self._known[version]


def open_tester(code: Code = CODE) -> Tester:
    return Tester(code)


TESTER = resource(open_tester, stand_in=open_tester)


def read_results(ended: CommandResult) -> Results:
    if ended.stopped:
        return Results(broken=f"The test run was stopped. {ended.stopped}")
    said = ended.output.strip()[-_LONGEST_REASON:]
    ending = f"exit code {ended.exit_code}" + (f": {said}" if said else "")
    try:
        report = ElementTree.fromstring(ended.report)
    except (ElementTree.ParseError, ValueError):
        return Results(broken=f"The tests wrote no report, and ended with {ending}")

    results = Results()
    for case in report.iter("testcase"):
        name = ".".join(filter(None, [case.get("classname"), case.get("name")]))
        fault = next((part for part in case if part.tag in ("failure", "error")), None)
        if fault is None:
            (results.passed if case.find("skipped") is None else results.skipped).append(name)
        elif fault.tag == "error" and not case.get("classname"):
            results.unloaded[name] = _reason((fault.text or "").strip().rpartition("\n")[2])
        else:
            results.failed[name] = _reason(fault.get("message") or fault.text or "")

    if not (results.failed or results.unloaded):
        if not results.passed:
            results.broken = "No test was run."
        elif ended.exit_code != 0:
            results.broken = f"No test failed, yet the run ended with {ending}"
    return results


def faults(now: Results, before: Results, may_fail: Collection[str] = ()) -> list[str]:
    """Why `now` is no success. A test that was skipped or never ran has not passed."""
    if now.broken:
        return [now.broken]
    wrong = {name: f"cannot be loaded: {why}" for name, why in now.unloaded.items()}
    wrong |= {name: f"fails: {why}" for name, why in now.failed.items()}
    for name in now.skipped:
        if name not in before.skipped:
            wrong[name] = "was skipped, and must pass."

    seen = {*now.passed, *now.failed, *now.skipped, *now.unloaded}
    for name in (*before.passed, *before.failed):
        if name not in seen and not _is_among(name, now.unloaded):
            wrong[name] = "did not run, and must pass."
    for name in before.unloaded:
        if not any(_is_among(test, [name]) for test in seen):
            wrong[name] = "did not run, and must pass."
    return [f"{name} {why}" for name, why in wrong.items() if not _is_among(name, may_fail)]


def _is_among(test: str, names: Collection[str]) -> bool:
    """The name of a file of tests stands for all that are in it."""
    return any(f"{test}.".startswith(f"{name}.") for name in names)


def _reason(text: str) -> str:
    # An object's address differs each time, and would make two equal prompts differ.
    steady = re.sub(r" at 0x[0-9a-f]+", "", text.removeprefix("E "))
    return " ".join(steady.split())[:_LONGEST_REASON]


def _pytest_in(repository: Path, sandbox: Sandbox) -> tuple[list[str], Sandbox]:
    """With the repository's own virtual environment if it has one, and else with ours."""
    python = repository / ".venv" / "bin" / "python"
    if not _is_python(python):
        python = Path(sys.executable)

    folders = [python.resolve().parents[1] / part for part in ("bin", "lib")]
    if (python.parents[1] / "pyvenv.cfg").exists():
        # Its python is a link to the installed one, and may lead there through another folder.
        links = (link.readlink() for link in python.parent.glob("python*") if link.is_symlink())
        installed = {to.parent for to in links if to.is_absolute() and _is_python(to)}
        folders += [python.parents[1], *sorted(installed)]

    visible = (*sandbox.visible, *filter(Path.is_dir, folders))
    return [str(python), *_PYTEST], sandbox.model_copy(update={"visible": visible})


def _is_python(path: Path) -> bool:
    """A repository could come with links of that name, to have any folder shown to its tests."""
    real = path.resolve()
    named = real.name.startswith("python") and path.parent.name == real.parent.name == "bin"
    return named and real.is_file()
