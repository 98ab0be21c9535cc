"""`handrail forecast`."""

import math
from typing import TYPE_CHECKING, Annotated

import typer

from handrail.cli import output
from handrail.cli.measure.options import From, Html, evaluation_of, present, share, share_option
from handrail.cli.options import AsJson, Flow
from handrail.errors import InputError

if TYPE_CHECKING:
    from handrail.engine.loading import AnyWorkflow

_SHARES = ("error", "catch", "false_alarms", "asks")
_AMOUNTS = ("cost", "times")


def forecast(
    flow: Flow,
    source: From = None,
    error_rate: Annotated[float | None, share_option("Of each model step's answers.")] = None,
    catch_rate: Annotated[float | None, share_option("Of wrong answers, by checks.")] = None,
    false_alarms: Annotated[float | None, share_option("Of right answers, refused.")] = None,
    cost: Annotated[
        float | None, typer.Option(min=0, metavar="DOLLARS", help="Of one attempt.")
    ] = None,
    assume: Annotated[
        list[str] | None,
        typer.Option(
            metavar="STEP.RATE=VALUE",
            help=f"For one step. RATE is one of: {', '.join(_SHARES + _AMOUNTS)}.",
        ),
    ] = None,
    html: Html = None,
    as_json: AsJson = False,
) -> None:
    """Work out how often whole runs end right from their steps' rates, and what would gain most.

    A rate that is not given is taken from an evaluation, or else assumed.
    """
    from dataclasses import asdict

    from handrail.engine.loading import Catalogue
    from handrail.measure import forecast as arithmetic
    from handrail.measure.evaluation.summary import summarise
    from handrail.measure.reports.forecast import forecast_report
    from handrail.settings import Settings

    with output.users_code():
        workflow = Catalogue(Settings.load().project).find(flow)
    evaluation = evaluation_of(workflow.name, source)
    summary = summarise(evaluation) if evaluation else None

    flags = {"error": error_rate, "catch": catch_rate, "false_alarms": false_alarms, "cost": cost}
    steps = arithmetic.step_rates(
        workflow,
        {name: value for name, value in flags.items() if value is not None},
        _by_step(workflow, assume or []),
        evaluation,
        summary.faults.steps if summary else (),
    )
    expected, gains = arithmetic.outlook(steps), arithmetic.gains(steps)
    name, measured = evaluation.name if evaluation else None, summary.rates if summary else {}
    document = {
        "workflow": workflow.name,
        **asdict(expected),
        "assumes": "independent errors",
        "evaluation": name,
        "measured": measured or None,
        "gains": gains,
        "steps": steps,
    }
    report = forecast_report(workflow.name, steps, expected, gains, name, measured)
    present(lambda: [report], document, as_json, html)


def _by_step(workflow: "AnyWorkflow", assumptions: list[str]) -> dict[str, dict[str, float]]:
    from handrail.measure.evaluation.labels import Labels

    found: dict[str, dict[str, float]] = {}
    for given in assumptions:
        target, _, text = given.rpartition("=")
        step, _, rate = target.rpartition(".")
        try:
            if rate not in _SHARES + _AMOUNTS:
                raise ValueError(
                    f"Write STEP.RATE=VALUE, with one of: {', '.join(_SHARES + _AMOUNTS)}"
                )
            value = share(text) if rate in _SHARES else float(text)
            if not 0 <= value < math.inf:
                raise ValueError(f"{rate} must be a number from 0 up")
            found.setdefault(Labels(workflow).step_named(step), {})[rate] = value
        except (ValueError, typer.BadParameter) as error:
            raise InputError(f"--assume {given}: {str(error).rstrip('.')}.") from None
    return found
