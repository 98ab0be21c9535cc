"""One worker: it may write one file, and the tests alone say whether it has succeeded."""

import json
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from handrail import Problem, Prompt, StepError, check, step
from handrail.agents import search
from schemas.code_change import Draft, Job, Progress
from steps.code_changes.testing import TESTER, Tester, faults

_SHORT_FILE = 2000
_MOST_FAULTS = 5

_REWRITE = "You fix bugs. Answer in JSON with the file's name and the corrected code."
_REPLACE = (
    "Change the file as asked. Answer with its name, and the passages to replace. "
    "Copy each old passage exactly, and make it long enough to occur only once."
)
_EXAMPLE = (
    "shapes.py:\ndef area(w, h):\n    return w + h\n\nTicket: The area comes out too small.\n\n"
    "What is still wrong:\n- test_it.test_1 fails: assert 5 == 6 + where 5 = area(2, 3)",
    json.dumps({"file": "shapes.py", "corrected_code": "def area(w, h):\n    return w * h\n"}),
)


class Rewrite(BaseModel):
    model_config = ConfigDict(extra="forbid")

    file: str
    # Asked for the file's "text", a small model copies it unchanged.
    corrected_code: str = Field(description="The whole file")


class Replacement(BaseModel):
    model_config = ConfigDict(extra="forbid")

    old: str = Field(min_length=1)
    new: str


class Replacements(BaseModel):
    model_config = ConfigDict(extra="forbid")

    file: str
    replace: list[Replacement]


@step
def next_job(progress: Progress, ticket: str, notes: str) -> Job:
    subtask, *later = progress.to_do
    workspace = progress.workspace.writing_only(subtask.file)
    file = PurePosixPath(subtask.file).as_posix()
    others = [path for path in subtask.reads if path != file]
    return Job(
        ticket=ticket,
        notes=notes,
        subtask=subtask.model_copy(update={"file": file, "reads": others}),
        workspace=workspace,
        before=progress.results,
        may_fail=[test for test in progress.results.failing if later and test not in subtask.mends],
    )


@step
def as_it_is(job: Job) -> Draft:
    file = job.subtask.file
    return Draft(file=file, text=job.workspace.read(file) if file in job.workspace.files() else "")


def tests_passed(draft: Draft, job: Job, tester: Tester = TESTER) -> float:
    results = tester.results(job.workspace.write(draft.file, draft.text))
    if results.broken:
        return -1 - len(job.before.skipped)
    # A skipped test is worse than a failing one: no later candidate should build on it.
    return len(results.passed) - len(results.skipped)


@search(Draft, score=tests_passed, width=2, at_most=6, title=lambda draft: f"Edit {draft.file}")
def edit(draft: Draft, job: Job) -> Prompt:
    parts = [f"The project's notes:\n{job.notes}"] if job.notes else []
    parts += [f"{path}, to read only:\n{job.workspace.read(path)}" for path in job.subtask.reads]
    parts += [f"{draft.file}:\n{draft.text.rstrip() or '(empty)'}", f"Ticket: {job.ticket}"]
    if job.subtask.goal != job.ticket:
        parts.append(f"Your part of it: {job.subtask.goal}")
    text = "\n\n".join(parts)

    # A small model writes a short file better than a patch, and no model should retype a long one.
    if len(draft.text) <= _SHORT_FILE:
        schema = Rewrite.model_json_schema()
        return Prompt(text, system=_REWRITE, examples=[_EXAMPLE], schema=schema, parse=_rewritten)
    schema = Replacements.model_json_schema()
    return Prompt(text, system=_REPLACE, schema=schema, parse=partial(_replaced, draft))


def _rewritten(answer: Any) -> Draft:
    given = Rewrite.model_validate(answer)
    return Draft(file=given.file, text=given.corrected_code.rstrip("\n") + "\n")


def _replaced(draft: Draft, answer: Any) -> Draft:
    given, text = Replacements.model_validate(answer), draft.text
    for passage in given.replace:
        if (count := text.count(passage.old)) != 1:
            raise ValueError(f"{passage.old!r:.80} occurs {count} times in {draft.file}, not once.")
        text = text.replace(passage.old, passage.new)
    return Draft(file=given.file, text=text)


@check
def in_scope(draft: Draft, job: Job) -> Problem | None:
    try:
        job.workspace.write(draft.file, draft.text)
    except StepError as error:
        return Problem(str(error), "file")
    return None


@check(slow=True)
def tests_pass(draft: Draft, job: Job, tester: Tester = TESTER) -> list[str]:
    edited = job.workspace.write(draft.file, draft.text)
    found = faults(tester.results(edited), job.before, job.may_fail)
    if not found and edited.tree == job.workspace.tree:
        return [f"{draft.file} has not been changed."]
    if len(found) > _MOST_FAULTS:
        found[_MOST_FAULTS:] = [f"{len(found) - _MOST_FAULTS} more tests do not pass."]
    return found


@step
def commit(progress: Progress, job: Job, draft: Draft, tester: Tester = TESTER) -> Progress:
    # Written through the job's workspace, so that not even an overridden check widens the scope.
    edited = job.workspace.write(draft.file, draft.text)
    done = progress.workspace.write(draft.file, draft.text)
    message = f"{' '.join(job.subtask.goal.split())}\n\n{job.ticket}"
    return Progress(
        workspace=done.committed(message), results=tester.results(edited), to_do=progress.to_do[1:]
    )
