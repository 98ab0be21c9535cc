from handrail import each, workflow
from schemas.triage import ModelCalibration
from steps.triage.sorting import shortlisted
from steps.triage.trials import draw_trials, judge_model, keep, try_model


@workflow
def calibrate_triage(count: int = 500) -> ModelCalibration:
    """Try the model on doubtful examples, to learn whether its choice may stand in triage."""
    trials = draw_trials(count)
    choices = each(
        trials,
        lambda trial: try_model(trial.shortlist).checked_by(shortlisted(trial.shortlist)),
        at_once=4,
    )
    return keep(judge_model(trials, choices))
