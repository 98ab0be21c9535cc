"""The guard around a model step: schema, checks, a retry that sees the complaint, then a person."""

from dataclasses import replace
from functools import partial
from typing import NoReturn

from pydantic import BaseModel

from handrail.engine import tasks, values
from handrail.engine.checking import judge, schema_verdict
from handrail.engine.execution import USER_FAULTS
from handrail.engine.model_calls import call_model, find_call, read_answer, request_for
from handrail.engine.observer import Span
from handrail.engine.signals import Waiting
from handrail.engine.visits import Visit
from handrail.errors import JournalError, StepError
from handrail.graph.codec import MisfitError
from handrail.graph.nodes import ModelNode
from handrail.graph.problem import Problem
from handrail.graph.prompt import Prompt
from handrail.journal import events as e
from handrail.journal.records import Brief, Json, problems_of
from handrail.journal.states import TaskState

ANSWER = "answer"
"""The purpose of the step's own call, as against those of its checks."""


def run_model_step(visit: Visit[ModelNode]) -> Json:
    run = visit.run
    step = run.history.steps.get(visit.path)
    if not step or step.kind != "model" or not visit.has_inputs(step.inputs):
        tasks.withdraw(run, visit.task, "Its data has changed.")
        run.writer.add(e.ModelStepStarted(at=run.now(), path=visit.path, inputs=visit.inputs))
        step = run.history.steps[visit.path]

    task = visit.task
    if task and task.is_open:
        if task.opened.inputs.keys() != visit.inputs.keys():
            _escalate(visit, step.attempts)  # Its checks now read other values.
        raise Waiting
    if task and task.decided and task.decided.action == "approve" and task.value is not None:
        settled = values.replayed(visit.node.codec, task.value, visit.path)
        return visit.finish(settled, fate="escalated", verdicts=task.decided.verdicts)

    while (passed := _passed(step.attempts)) is None:
        if len(step.attempts) >= _allowed(visit, task):
            _escalate(visit, step.attempts)
        number = len(step.attempts) + 1
        span = Span(run.history, "attempt", visit.path, f"attempt {number}", visit.node)
        run.services.observer.around(span, partial(_attempt, visit, step.attempts, task))

    fate = "escalated" if task else "passed" if len(step.attempts) == 1 else "repaired"
    return visit.finish(passed, fate=fate, tries=len(step.attempts))


def _passed(attempts: tuple[e.AttemptJudged, ...]) -> Json | None:
    return attempts[-1].value if attempts and not problems_of(attempts[-1].verdicts) else None


def _allowed(visit: Visit[ModelNode], task: TaskState | None) -> int:
    if task is None:
        return 1 + visit.node.step.guard.retries
    return task.opened.attempts + (_hint(task) is not None)


def _hint(task: TaskState | None) -> str | None:
    """What the person said who sent the step back."""
    sent_back = task and task.decided and task.decided.action == "send_back"
    return task.decided.reason if sent_back and task and task.decided else None


def _attempt(
    visit: Visit[ModelNode], earlier: tuple[e.AttemptJudged, ...], task: TaskState | None
) -> None:
    run, number = visit.run, len(earlier) + 1
    problems = problems_of(earlier[-1].verdicts) if earlier else ()
    if hint := _hint(task):
        problems += (Problem(f"A reviewer says: {hint}"),)

    value: Json | None = None
    try:
        value = run.documents.portable(visit.node.codec.encode(_answer(visit, number, problems)))
    except MisfitError as error:
        verdicts = (schema_verdict(error),)
    except JournalError:
        raise
    except USER_FAULTS as error:
        raise run.failed(visit.path, error) from None

    judged = verdicts if value is None else judge(visit, visit.node.guards, value, attempt=number)
    run.writer.add(
        e.AttemptJudged(at=run.now(), path=visit.path, attempt=number, value=value, verdicts=judged)
    )


def _answer(visit: Visit[ModelNode], number: int, problems: tuple[Problem, ...]) -> object:
    run, step = visit.run, visit.node.step
    context = replace(run.context(visit.path), attempt=number, problems=problems)
    prompt = run.call(step.function, visit.arguments(), context)
    if isinstance(prompt, BaseModel):
        return prompt
    if isinstance(prompt, str):
        prompt = Prompt(prompt)
    if not isinstance(prompt, Prompt):
        raise StepError(f"it returned {type(prompt).__name__}. Return the prompt: a str or Prompt.")

    request = request_for(
        step.function.name, prompt, step.codec.schema, _complaint(visit, number - 1, problems)
    )
    spec = (number > 1 and step.guard.retry_model) or step.guard.model
    called = call_model(run, visit.path, number, ANSWER, request, spec)
    return read_answer(called, prompt, step.codec)


def _complaint(visit: Visit[ModelNode], attempt: int, problems: tuple[Problem, ...]) -> str:
    """Part of the one question, not a further turn: the new prompt may take another approach."""
    if not problems:
        return ""
    lines = ["\n\nAn earlier answer was not accepted."]
    if (called := find_call(visit.run, visit.path, attempt, ANSWER)) and called.answer:
        # A broken-off answer has filled the model's room once already.
        lines.append(f"It was: {called.answer if called.stop == 'done' else called.answer[:500]}")
    lines += ["What is wrong:", *(f"- {problem.message}" for problem in problems)]
    return "\n".join([*lines, "Give a corrected answer."])


def _escalate(visit: Visit[ModelNode], attempts: tuple[e.AttemptJudged, ...]) -> NoReturn:
    guard = visit.node.step.guard
    # The person starts from the last answer that at least had the right shape.
    shown = next((a for a in reversed(attempts) if a.value is not None), attempts[-1])
    problems = problems_of(shown.verdicts)
    value = None if shown.value is None else visit.decode(shown.value)
    brief = Brief(
        title=tasks.title_for(visit.run, visit.path, guard.title, value),
        reason=tasks.sentences(problems),
        problems=problems,
    )
    tasks.ask(
        visit.run,
        visit.path,
        "failed_check",
        brief,
        inputs=visit.inputs,
        value=shown.value,
        value_schema=tasks.schema_of(visit.node.codec),
        editable=True,
        policies=tasks.policies_for([guard.policy], problems),
        attempts=len(attempts),
        drops=visit.drops,
    )
