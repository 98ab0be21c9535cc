"""The engine's front door: starting, resuming and cancelling runs, and deciding their tasks."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, Self, TypeVar

from handrail.engine import decisions, forks, starting, tasks, telemetry, undoing
from handrail.engine.calling import in_thread
from handrail.engine.clock import Clock
from handrail.engine.corrections import UNCHANGED, CodeChangedError, RefusedValueError, examine
from handrail.engine.deadlines import DEADLINE, lapse
from handrail.engine.execution import Execution
from handrail.engine.keeping import Keeper
from handrail.engine.loading import AnyWorkflow, Catalogue, require_not_importing
from handrail.engine.observer import Observer, Observers
from handrail.engine.outlook import Outlook, outlook_for
from handrail.engine.ownership import drive
from handrail.engine.reviewers import Reviewer, actor, require_authority
from handrail.engine.services import EngineOptions, Models, Services
from handrail.engine.views import Run, Task
from handrail.errors import DecisionError, HandrailError, InputError
from handrail.graph.problem import Problem
from handrail.graph.workflows import Workflow
from handrail.journal import events as e
from handrail.journal import owners
from handrail.journal.history import History
from handrail.journal.journal import BusyError, Journal
from handrail.journal.records import Action, problems_of
from handrail.journal.writer import Writer
from handrail.models.backend import Backend
from handrail.settings import Settings

if TYPE_CHECKING:
    import asyncio

P = ParamSpec("P")
T = TypeVar("T")


class Engine:
    """Runs workflows against one journal. It is safe to share between threads.

    What is not given comes from `HANDRAIL_*` variables and `handrail.toml`. `model` is a spec, a
    back end, or back ends by spec. `resources` maps a resource to what steps get in its place.
    `workflows` names those that cannot be imported from their file, such as a test's own.
    In a `rehearsal`, resources are their stand-ins and effects are simulated.
    """

    def __init__(
        self,
        *,
        home: Path | str | None = None,
        database_url: str | None = None,
        project: Path | None = None,
        model: str | Backend | Mapping[str, Backend] | None = None,
        resources: Mapping[Any, Any] | None = None,
        workflows: Sequence[AnyWorkflow] = (),
        clock: Clock | None = None,
        observers: Sequence[Observer] = (),
        rehearsal: bool = False,
    ) -> None:
        spec, given = (model, None) if isinstance(model, str) else (None, model)
        self.settings = Settings.load(
            project=project, home=home, database_url=database_url, model=spec
        )
        options = self.settings.section("engine", EngineOptions)
        self.journal = Journal(
            self.settings.database_url,
            lease_seconds=options.lease_seconds,
            patience=options.database_patience_seconds,
        )
        self.services = Services(
            settings=self.settings,
            options=options,
            journal=self.journal,
            models=Models(self.settings, given),
            clock=clock or Clock(),
            keeper=Keeper(interval=min(0.5, options.lease_seconds / 4)),
            observer=Observers([*observers, *([] if rehearsal else telemetry.observers())]),
            resources=resources or {},
            rehearsal=rehearsal,
        )
        self.catalogue = Catalogue(self.settings.project)
        for workflow in workflows:
            self.catalogue.add(workflow)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.services.models.close()
        self.journal.close()

    def run(self, workflow: Workflow[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Run[T]:
        """Run a workflow until it ends or waits for a person."""
        return self.submit(workflow, _by_name(workflow, args, kwargs))

    async def arun(self, workflow: Workflow[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Run[T]:
        """The same as `run`, with async steps on the caller's event loop."""
        import asyncio

        inputs, loop = _by_name(workflow, args, kwargs), asyncio.get_running_loop()
        return await asyncio.wrap_future(
            in_thread(lambda: self.submit(workflow, inputs, loop=loop))
        )

    def submit(
        self,
        workflow: Workflow[..., T],
        inputs: Mapping[str, Any],
        *,
        key: str | None = None,
        by: Reviewer | str | None = None,
        model: str | None = None,
        launcher: str | None = None,
        start: bool = True,
        loop: "asyncio.AbstractEventLoop | None" = None,
    ) -> Run[T]:
        """`run` with options. The same `key` gives the same run; with other input it is refused.

        With `start=False` the run is only stored, for `resume` to carry on. A run with a
        `launcher` is carried on by that launcher alone, not by whoever decides its tasks.
        """
        require_not_importing()
        if key is not None:
            starting.require_key(key)
        given = starting.accept(self.services, workflow, inputs)
        started = e.RunStarted(
            at=self.services.clock.now(),
            workflow=workflow.name,
            source=self.catalogue.add(workflow),
            fingerprint=workflow.fingerprint,
            inputs=given.inputs,
            files=tuple(given.files),
            key=key,
            model=starting.choose_model(self.services, workflow, model),
            by=None if by is None else actor(by),
            launcher=launcher,
        )
        contents = {file.digest: content for file, content in given.files.items()}
        if writer := self.journal.create(started, contents, own=start):
            self.services.observer.committed(writer.history, [started])
            if start:
                drive(self._execution(writer, workflow, loop), workflow)
            return _view(writer.history, workflow)

        history = self.journal.read(self.journal.find(workflow.name, key or "") or "")
        if not given.is_that_of(history.started, workflow):
            raise InputError(
                f"The key {key!r} belongs to run {history.id}, which had other input. "
                "Give the same input, or another key."
            )
        if start and (launcher or not history.launcher):
            return self.wake(history.id, launcher=launcher)
        return _view(history, workflow)

    def resume(self, run_id: str, *, launcher: str | None = None) -> Run[Any]:
        """Carry on a run that was interrupted, has failed or is waiting, with today's code."""
        return self._continue(run_id, ("running", "waiting", "failed"), launcher)

    def wake(self, run_id: str, *, launcher: str | None = None) -> Run[Any]:
        """Carry on a run if it can move and nobody else is at it."""
        try:
            return self._continue(run_id, ("running",), launcher)
        except BusyError:
            return self.get_run(run_id)

    def cancel(self, run_id: str, *, by: Reviewer | str, reason: str | None = None) -> Run[Any]:
        """Withdraw a run's tasks, start nothing more, and undo the effects that can be undone."""

        def compose(history: History) -> list[e.Event]:
            if history.status in ("completed", "rejected"):
                raise DecisionError(f"Run {run_id} has already ended as {history.status}.")
            if history.ending:
                return []
            now = self.services.clock.now()
            return [
                e.CancelRequested(at=now, by=actor(by), reason=reason),
                *tasks.withdrawals(history.open_tasks, "The run was cancelled.", now),
            ]

        writer = self._visit(run_id)
        writer.commit(compose)
        return self.carry_on(writer.history)

    def fork(
        self,
        run_id: str,
        *,
        by: Reviewer | str,
        step: str | None = None,
        value: object = UNCHANGED,
        override: str | None = None,
        model: str | None = None,
    ) -> Run[Any]:
        """A new run that keeps what lay before `step`, and does the rest with today's code.

        `value` stands in for the step's result. With a `model` and no `step`, every model step is
        done again. No effect is repeated unasked. An unfinished run is cancelled for its fork.
        """
        source = self._execution(self._visit(run_id), None)
        try:
            fork = forks.Fork(by, step, value, override, model)
            child = forks.create(source, self._load(source.history), fork)
        finally:
            source.close()
        return self.wake(child.id)

    def outlook(self, run_id: str) -> Outlook:
        """What today's code would make of an unfinished run. Nothing runs or is written."""
        return outlook_for(self.services, self.journal.visit(run_id), self._load)

    def approve(
        self,
        task_id: str,
        *,
        by: Reviewer | str,
        value: object = UNCHANGED,
        override: str | None = None,
    ) -> Run[Any]:
        """Approve a task, perhaps with a corrected `value`, or a reason to `override` checks."""
        return self.decide(task_id, "approve", by=by, value=value, reason=override)

    def reject(self, task_id: str, *, by: Reviewer | str, reason: str) -> Run[Any]:
        return self.decide(task_id, "reject", by=by, reason=reason)

    def decide(
        self,
        task_id: str,
        action: Action,
        *,
        by: Reviewer | str,
        value: object = UNCHANGED,
        reason: str | None = None,
        digest: str | None = None,
        carry_on: bool = True,
    ) -> Run[Any]:
        """Take any of a task's `actions`, and carry its run on. A refusal is a `DecisionError`."""
        decision = decisions.Decision(action, by, value, reason, digest)
        with self._at_task(task_id) as (run, task):
            try:
                decisions.record(run, task.state, decision, partial(self._load, run.history))
            except CodeChangedError:
                with suppress(HandrailError):  # So that the run says how it stands now.
                    if not run.history.launcher:
                        self.resume(task.run_id)
                raise
            except decisions.SettledError:
                if carry_on and task.state.decided and task.state.decided.by == DEADLINE:
                    self.carry_on(run.history)
                raise
        return self.carry_on(run.history) if carry_on else Run(run.history)

    def preview(self, task_id: str, value: object) -> tuple[Problem, ...]:
        """What the schema and the quick checks say to a correction. Nothing is decided."""
        with self._at_task(task_id) as (run, task):
            decisions.require_open(task.state)
            try:
                examined = examine(run, self._load(run.history), task.state, value, slow=False)
            except RefusedValueError as refusal:
                return refusal.problems
            return problems_of(examined.verdicts)

    def claim(self, task_id: str, *, by: Reviewer | str, release: bool = False) -> Task:
        """Tell others that someone is at a task. It bars nobody from deciding."""
        with self._at_task(task_id) as (run, task):

            def compose(_: History) -> list[e.Event]:
                decisions.require_open(task.state)
                require_authority(task.state, by)
                holder = None if release else actor(by)
                return [e.TaskClaimed(at=run.now(), task=task.id, by=holder)]

            run.writer.commit(compose)
            return task

    def enforce_deadlines(self) -> list[Run[Any]]:
        """Act on every deadline that has passed, and give the runs that it touched."""
        from handrail.journal import listing

        touched, faults = [], []
        for row in listing.overdue_tasks(self.journal.database, self.services.clock.now()):
            try:
                writer = self._visit(row.run_id)
                task, now = writer.history.tasks[row.id], self.services.clock.now()
                if writer.commit(partial(lapse, task=task, now=now)):
                    touched.append(self.carry_on(writer.history))
            except HandrailError as fault:  # One damaged run must not put off the others.
                faults.append(fault)
        if faults:
            raise faults[0]
        return touched

    def carry_on(self, history: History) -> Run[Any]:
        """After news from outside: go on here, unless that would take its launcher's machine."""
        ours = not history.launcher or (history.ending and not undoing.has_work(history))
        return self.wake(history.id) if ours and history.status == "running" else Run(history)

    def get_run(self, run_id: str) -> Run[Any]:
        return Run(self.journal.read(run_id))

    def get_task(self, task_id: str) -> Task:
        with self._at_task(task_id) as (_, task):
            return task

    def open_tasks(self) -> list[Task]:
        """Most urgent first."""
        from handrail.journal import listing

        return [self.get_task(row.id) for row in listing.list_tasks(self.journal.database)]

    def _continue(self, run_id: str, statuses: Sequence[str], launcher: str | None) -> Run[Any]:
        writer = self.journal.visit(run_id)
        history = writer.history
        if history.status not in statuses:
            return _view(history, self._load_if_possible(history))
        # A run that is being given up must end even if its code is gone.
        workflow = self._load_if_possible(history) if history.ending else self._load(history)

        def announce(now: History, took_over: bool) -> e.RunContinued | None:
            if now.status not in statuses:
                return None
            return e.RunContinued(
                at=self.services.clock.now(),
                owner=owners.this_process(),
                fingerprint=workflow.fingerprint if workflow else None,
                launcher=launcher,
                took_over=took_over,
            )

        if self.journal.take(writer, announce):
            drive(self._execution(writer, workflow), workflow)
        return _view(history, workflow)

    def _load(self, history: History) -> AnyWorkflow:
        return self.catalogue.load(history.started.source)

    def _load_if_possible(self, history: History) -> AnyWorkflow | None:
        with suppress(HandrailError):
            return self._load(history)
        return None

    def _visit(self, run_id: str) -> Writer:
        writer = self.journal.visit(run_id)
        writer.on_commit = partial(self.services.observer.committed, writer.history)
        return writer

    @contextmanager
    def _at_task(self, task_id: str) -> Iterator[tuple[Execution, Task]]:
        task_id = task_id.strip().lower()
        run = self._execution(self._visit(self.journal.run_of(task_id)), None)
        try:
            yield run, Task(run.history, run.history.tasks[task_id])
        finally:
            run.close()

    def _execution(
        self,
        writer: Writer,
        workflow: AnyWorkflow | None,
        loop: "asyncio.AbstractEventLoop | None" = None,
    ) -> Execution:
        services, source = self.services, writer.history.started.source
        # A run that is decided from another folder still reads its own project's settings.
        if source.project != str(self.settings.project):
            own = Settings.load(project=self.catalogue.project_of(source), home=self.settings.home)
            services = replace(services, settings=own)
        writer.on_commit = partial(services.observer.committed, writer.history)
        return Execution(services, writer, workflow.budget if workflow else None, loop)


def _view(history: History, workflow: AnyWorkflow | None) -> Run[Any]:
    return Run(history, workflow.graph.result.codec if workflow else None)


def _by_name(
    workflow: AnyWorkflow, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> dict[str, Any]:
    if not isinstance(workflow, Workflow):
        raise InputError(f"{workflow!r} is not a workflow. Declare it with @workflow.")
    try:
        return {**workflow.function.signature.bind_partial(*args).arguments, **kwargs}
    except TypeError as error:
        raise InputError(f"{workflow.name} is called wrongly: {error}.") from None
