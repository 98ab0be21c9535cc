"""The worker of `change_code`, three ways. All begin with one prompt, and face the same checks.

An evaluation counts any task as escalated, so the plan and the review are left out.
"""

from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from benchmarks.repairs.repositories import read_faults
from handrail import Prompt, model, step, workflow
from handrail.agents import search
from handrail.workspace import Workspace
from schemas.code_change import Code, Draft, Job, Progress, Project, Subtask
from steps.code_changes.editing import as_it_is, edit, in_scope, next_job, tests_pass, tests_passed
from steps.code_changes.planning import open_project
from steps.code_changes.testing import CODE, Tester, faults


class Repair(BaseModel):
    text: str
    visible_tests_pass: bool
    hidden_tests_pass: bool


@step
def only_job(project: Project, ticket: str) -> Job:
    file = read_faults()[Path(project.workspace.repository).name].file
    to_do = [Subtask(file=file, goal=ticket)]
    progress = Progress(workspace=project.workspace, results=project.before, to_do=to_do)
    return next_job(progress, ticket, project.notes)


def ask(draft: Draft, job: Job) -> Prompt:
    """With the failing tests, in the words in which a search adds them."""
    prompt: Prompt = edit.fn(draft, job)
    wrong = "".join(f"\n- {fault}" for fault in faults(job.before, job.before))
    return replace(prompt, text=f"{prompt.text}\n\nWhat is still wrong:{wrong}")


ask_once = model(Draft, retries=0)(ask)
ask_twice = model(Draft, retries=1)(ask)
explore = search(Draft, score=tests_passed, width=2, at_most=4)(edit.fn)


@step
def grade(job: Job, draft: Draft, code: Code = CODE) -> Repair:
    """Runs the visible tests anew, so that a false claim of success would show."""
    fault = read_faults()[Path(job.workspace.repository).name]
    results = Tester(code).results(
        Workspace.open(job.workspace.repository)
        .write(draft.file, draft.text)
        .write("test_hidden.py", fault.tests(fault.hidden))
    )
    files = [test.partition(".")[0] for test in results.passed]
    return Repair(
        text=draft.text,
        visible_tests_pass=files.count("test_it") == len(fault.visible),
        hidden_tests_pass=files.count("test_hidden") == len(fault.hidden),
    )


@workflow
def one_shot(repository: str, ticket: str) -> Repair:
    job = only_job(open_project(repository, ticket), ticket)
    return grade(job, ask_once(as_it_is(job), job).checked_by(in_scope(job), tests_pass(job)))


@workflow
def checked_retry(repository: str, ticket: str) -> Repair:
    job = only_job(open_project(repository, ticket), ticket)
    return grade(job, ask_twice(as_it_is(job), job).checked_by(in_scope(job), tests_pass(job)))


@workflow
def searching(repository: str, ticket: str) -> Repair:
    job = only_job(open_project(repository, ticket), ticket)
    return grade(job, explore(as_it_is(job), job).checked_by(in_scope(job), tests_pass(job)))
