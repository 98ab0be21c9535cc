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
from handrail.engine.corrections import UNCHANGED, CodeChangedError
from handrail.engine.deadlines import DEADLINE, lapse
from handrail.engine.execution import Execution
from handrail.engine.keeping import Keeper
from handrail.engine.loading import AnyWorkflow, Catalogue, require_not_importing
from handrail.engine.observer import Observer, Observers
from handrail.engine.ownership import drive
from handrail.engine.reviewers import Reviewer, actor
from handrail.engine.services import EngineOptions, Models, Services
from handrail.engine.views import Run, Task, state_of
from handrail.errors import DecisionError, HandrailError, InputError
from handrail.graph.codec import Codec
from handrail.graph.workflows import Workflow
from handrail.journal import events as e
from handrail.journal import owners
from handrail.journal.history import History
from handrail.journal.journal import BusyError, Journal
from handrail.journal.records import Action
from handrail.journal.writer import Writer
from handrail.models.backend import Backend
from handrail.settings import Settings

if TYPE_CHECKING:
    import asyncio

P = ParamSpec("P")
T = TypeVar("T")

RESUMABLE = ("running", "waiting", "failed")


class Engine:
    """Runs workflows against one journal. It is safe to share between threads.

    What is not given comes from `HANDRAIL_*` variables and `handrail.toml`. `model` is a spec, a
    back end, or back ends by spec. `resources` maps a resource to what steps get in its place.
    `workflows` names those that cannot be imported from their file, such as a test's own.
    """

    def __init__(
        self,
        *,
        home: Path | str | None = None,
        database_url: str | None = None,
        project: Path | str | None = None,
        model: str | Backend | Mapping[str, Backend] | None = None,
        resources: Mapping[Any, Any] | None = None,
        workflows: Sequence[AnyWorkflow] = (),
        clock: Clock | None = None,
    ) -> None:
        spec, given = (model, None) if isinstance(model, str) else (None, model)
        self._settings = Settings.load(
            project=Path(project) if project else None,
            home=home,
            database_url=database_url,
            model=spec,
        )
        options = self._settings.section("engine", EngineOptions)
        self._journal = Journal(
            self._settings.database_url,
            lease_seconds=options.lease_seconds,
            patience=options.database_patience_seconds,
        )
        self._services = Services(
            settings=self._settings,
            options=options,
            journal=self._journal,
            models=Models(self._settings, given),
            clock=clock or Clock(),
            keeper=Keeper(interval=min(0.5, options.lease_seconds / 4)),
            observer=Observers(self._observers()),
            resources=resources or {},
        )
        self._catalogue = Catalogue(self._settings.project)
        for workflow in workflows:
            self._catalogue.add(workflow)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free its connections and models. Waiting runs lose nothing."""
        self._services.models.close()
        self._journal.close()

    def run(self, workflow: Workflow[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Run[T]:
        """Run a workflow until it ends or waits for a person."""
        return self.submit(workflow, _by_name(workflow, args, kwargs))

    async def arun(self, workflow: Workflow[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Run[T]:
        """The same as `run`, with async steps on the caller's event loop.

        Cancelling the wait does not stop the run: `cancel` does.
        """
        import asyncio

        inputs, loop = _by_name(workflow, args, kwargs), asyncio.get_running_loop()
        return await asyncio.wrap_future(
            in_thread(lambda: self._submit(workflow, inputs, loop=loop))
        )

    def submit(
        self,
        workflow: Workflow[..., T],
        inputs: Mapping[str, Any],
        *,
        key: str | None = None,
        by: Reviewer | str | None = None,
        model: str | None = None,
        start: bool = True,
    ) -> Run[T]:
        """`run` with options. The same `key` gives the same run; with other input it is refused.

        With `start=False` the run is only stored, for `resume` to carry on.
        """
        return self._submit(workflow, inputs, key=key, by=by, model=model, start=start)

    def resume(self, run_id: str) -> Run[Any]:
        """Carry on a run that was interrupted, has failed or is waiting, with today's code."""
        return self._continue(run_id, RESUMABLE, None)

    def cancel(self, run_id: str, *, by: Reviewer | str, reason: str | None = None) -> Run[Any]:
        """Withdraw a run's tasks, start nothing more, and undo the effects that can be undone."""

        def compose(history: History) -> list[e.Event]:
            if history.status in ("completed", "rejected"):
                raise DecisionError(f"Run {run_id} has already ended as {history.status}.")
            if history.ending:
                return []
            now = self._services.clock.now()
            return [
                e.CancelRequested(at=now, by=actor(by), reason=reason),
                *tasks.withdrawals(history.open_tasks, "The run was cancelled.", now),
            ]

        writer = self._visit(run_id)
        writer.commit(compose)
        return self._carry_on(writer.history)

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
        return self._wake(child.id)

    def approve(
        self,
        task_id: str,
        *,
        by: Reviewer | str,
        value: object = UNCHANGED,
        override: str | None = None,
    ) -> Run[Any]:
        """Approve a task, perhaps with a corrected `value`, or a reason to `override` checks."""
        return self.decide(task_id, "approve", by=by, value=value, override=override)

    def reject(self, task_id: str, *, by: Reviewer | str, reason: str) -> Run[Any]:
        """Reject a task, which ends its run or drops its item of an `each`."""
        return self.decide(task_id, "reject", by=by, reason=reason)

    def decide(
        self,
        task_id: str,
        action: Action,
        *,
        by: Reviewer | str,
        value: object = UNCHANGED,
        reason: str | None = None,
        override: str | None = None,
        digest: str | None = None,
        carry_on: bool = True,
    ) -> Run[Any]:
        """Take any of a task's `actions`, and carry its run on. A refusal is a `DecisionError`.

        A `reason` is only recorded: to approve against a failed check, give it as `override`.
        With the `digest` of the task as it was shown, a task that has changed since is refused.
        With `carry_on=False` the decision is only stored, for `resume` to take up.
        """
        decision = decisions.Decision(action, by, value, reason, override, digest)
        with self._at_task(task_id) as (run, task):
            try:
                decisions.record(run, state_of(task), decision, partial(self._load, run.history))
            except CodeChangedError:
                with suppress(HandrailError):  # So that the run says how it stands now.
                    if not run.history.launcher:
                        self.resume(task.run_id)
                raise
            except decisions.SettledError:
                decided = state_of(task).decided
                if carry_on and decided and decided.by == DEADLINE:
                    self._carry_on(run.history)
                raise
        return self._carry_on(run.history) if carry_on else self._view(run.history)

    def enforce_deadlines(self) -> list[Run[Any]]:
        """Act on every deadline that has passed, and give the runs that it touched."""
        from handrail.journal import listing

        touched, faults = [], []
        for row in listing.overdue_tasks(self._journal.database, self._services.clock.now()):
            try:
                writer = self._visit(row.run_id)
                task, now = writer.history.tasks[row.id], self._services.clock.now()
                if writer.commit(partial(lapse, task=task, now=now)):
                    touched.append(self._carry_on(writer.history))
            except HandrailError as fault:  # One damaged run must not put off the others.
                faults.append(fault)
        if faults:
            raise faults[0]
        return touched

    def get_run(self, run_id: str) -> Run[Any]:
        """The run as it stands now. A `Run` does not change once it is made."""
        return self._view(self._journal.read(run_id))

    def get_task(self, task_id: str) -> Task:
        """The task as it stands now, open or settled."""
        with self._at_task(task_id) as (_, task):
            return task

    def open_tasks(self) -> list[Task]:
        """Most urgent first."""
        from handrail.journal import listing

        return [self.get_task(row.id) for row in listing.list_tasks(self._journal.database)]

    def _observers(self) -> Sequence[Observer]:
        return telemetry.observers()

    def _submit(
        self,
        workflow: Workflow[..., T],
        inputs: Mapping[str, Any],
        *,
        key: str | None = None,
        by: Reviewer | str | None = None,
        model: str | None = None,
        start: bool = True,
        launcher: str | None = None,
        loop: "asyncio.AbstractEventLoop | None" = None,
    ) -> Run[T]:
        require_not_importing()
        _require_workflow(workflow)
        if key is not None:
            starting.require_key(key)
        given = starting.accept(self._services, workflow, inputs)
        started = e.RunStarted(
            at=self._services.clock.now(),
            workflow=workflow.name,
            source=self._catalogue.add(workflow),
            fingerprint=workflow.fingerprint,
            inputs=given.inputs,
            files=tuple(given.files),
            key=key,
            model=starting.choose_model(self._services, workflow, model),
            by=None if by is None else actor(by),
            launcher=launcher,
        )
        contents = {file.digest: content for file, content in given.files.items()}
        if writer := self._journal.create(started, contents, own=start):
            self._services.observer.committed(writer.history, [started])
            if start:
                drive(self._execution(writer, workflow, loop), workflow)
            return self._view(writer.history, workflow)

        history = self._journal.read(self._journal.find(workflow.name, key or "") or "")
        if not given.is_that_of(history.started, workflow):
            raise starting.KeyTakenError(
                f"The key {key!r} belongs to run {history.id}, which had other input. "
                "Give the same input, or another key."
            )
        if start and (launcher or not history.launcher):
            return self._wake(history.id, launcher)
        return self._view(history, workflow)

    def _wake(self, run_id: str, launcher: str | None = None) -> Run[Any]:
        try:
            return self._continue(run_id, ("running",), launcher)
        except BusyError:
            return self.get_run(run_id)

    def _carry_on(self, history: History) -> Run[Any]:
        ours = not history.launcher or (history.ending and not undoing.has_work(history))
        return (
            self._wake(history.id) if ours and history.status == "running" else self._view(history)
        )

    def _continue(self, run_id: str, statuses: Sequence[str], launcher: str | None) -> Run[Any]:
        writer = self._journal.visit(run_id)
        history = writer.history
        if history.status not in statuses:
            return self._view(history)
        # A run that is being given up must end even if its code is gone.
        workflow = self._load_if_possible(history) if history.ending else self._load(history)

        def announce(now: History, took_over: bool) -> e.RunContinued | None:
            if now.status not in statuses:
                return None
            return e.RunContinued(
                at=self._services.clock.now(),
                owner=owners.this_process(),
                fingerprint=workflow.fingerprint if workflow else None,
                launcher=launcher,
                took_over=took_over,
            )

        if self._journal.take(writer, announce):
            drive(self._execution(writer, workflow), workflow)
        return self._view(history, workflow)

    def _load(self, history: History) -> AnyWorkflow:
        return self._catalogue.load(history.started.source)

    def _load_if_possible(self, history: History) -> AnyWorkflow | None:
        with suppress(HandrailError):
            return self._load(history)
        return None

    def _view(self, history: History, workflow: AnyWorkflow | None = None) -> Run[Any]:
        def codec() -> Codec | None:
            found = workflow or self._load_if_possible(history)
            return found.graph.result.codec if found else None

        return Run(history, codec)

    def _visit(self, run_id: str) -> Writer:
        writer = self._journal.visit(run_id)
        writer.on_commit = partial(self._services.observer.committed, writer.history)
        return writer

    @contextmanager
    def _at_task(self, task_id: str) -> Iterator[tuple[Execution, Task]]:
        run = self._execution(self._visit(self._journal.run_of(task_id)), None)
        try:
            yield run, Task(run.history, run.history.tasks[task_id.strip().lower()])
        finally:
            run.close()

    def _execution(
        self,
        writer: Writer,
        workflow: AnyWorkflow | None,
        loop: "asyncio.AbstractEventLoop | None" = None,
    ) -> Execution:
        services, source = self._services, writer.history.started.source
        # A run that is decided from another folder still reads its own project's settings.
        if source.project != str(self._settings.project):
            own = Settings.load(
                project=self._catalogue.project_of(source), home=self._settings.home
            )
            services = replace(services, settings=own)
        writer.on_commit = partial(services.observer.committed, writer.history)
        return Execution(services, writer, workflow.budget if workflow else None, loop)


def _require_workflow(workflow: object) -> None:
    if not isinstance(workflow, Workflow):
        raise InputError(
            f"{workflow!r} is not a workflow. Give a function declared with @workflow."
        )


def _by_name(
    workflow: AnyWorkflow, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> dict[str, Any]:
    _require_workflow(workflow)
    try:
        return {**workflow.function.signature.bind_partial(*args).arguments, **kwargs}
    except TypeError as error:
        raise InputError(f"{workflow.name} is called wrongly: {error}.") from None
