"""Finding out whether a model's choice among doubtful candidates keeps the bound."""

from decimal import Decimal
from itertools import islice

from handrail import InputError, Prompt, context, effect, model, step
from handrail.measure import calibrate
from schemas.triage import Choice, ModelCalibration, Shortlist, TriageSettings, Trial
from steps.triage.library import Library
from steps.triage.sorting import LIBRARY, TRIAGE, question


@step
def draw_trials(count: int, library: Library = LIBRARY) -> list[Trial]:
    if count < 1:
        raise InputError("The count of examples to ask about is at least 1.")
    if not (trials := list(islice(library.index.trials(), count))):
        raise InputError("No example is doubtful, so there is nothing to try the model on.")
    return trials


@model(Choice)
def try_model(found: Shortlist) -> Prompt:
    return question(found)


@step
def judge_model(
    trials: list[Trial], choices: list[Choice], settings: TriageSettings = TRIAGE
) -> ModelCalibration:
    """A choice is the surer the more the examples speak for it too."""
    pairs = list(zip(trials, choices, strict=True))
    leads = [float(trial.shortlist.lead_of(choice.intent) or 0) for trial, choice in pairs]
    right = [trial.intent == choice.intent for trial, choice in pairs]
    found = calibrate(leads, right, bound=settings.bound, confidence=settings.confidence)
    return ModelCalibration(
        model=context().model,
        asked=len(trials),
        right=sum(right),
        threshold=None if found.threshold is None else Decimal(str(found.threshold)),
        settled=found.accepted,
        wrong=found.wrong,
    )


@effect(idempotent=True, simulate=lambda calibration: calibration)
def keep(calibration: ModelCalibration, library: Library = LIBRARY) -> ModelCalibration:
    library.keep(calibration)
    return calibration
