from handrail import approve, loop, workflow
from schemas.code_change import MOST_SUBTASKS, Change, Progress
from schemas.places import Place
from steps.code_changes.branch import change_title, create_branch, describe
from steps.code_changes.editing import as_it_is, commit, edit, in_scope, next_job, tests_pass
from steps.code_changes.planning import (
    begin,
    if_possible,
    make_plan,
    one_worker_a_file,
    open_project,
    plan_title,
    workable,
)


@workflow
def change_code(repository: Place, ticket: str) -> Change:
    """Plan a ticket, edit until the tests pass, and put the reviewed commits on a new branch."""
    project = open_project(repository, ticket)
    sound = [workable(project), one_worker_a_file()]
    proposed = if_possible(make_plan(project, ticket).checked_by(*sound))
    plan = approve(proposed, editable=["subtasks"], checks=sound, title=plan_title, name="plan")

    def work(progress: Progress) -> Progress:
        job = next_job(progress, ticket, project.notes)
        draft = edit(as_it_is(job), job).checked_by(in_scope(job), tests_pass(job))
        return commit(progress, job, draft)

    start = begin(project, plan)
    done = loop(start, work, until=lambda now: not now.to_do, at_most=MOST_SUBTASKS, name="work")
    change = approve(describe(project, ticket, plan, done), title=change_title, name="review")
    return create_branch(change, done.workspace)
