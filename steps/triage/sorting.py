"""From a request to its intent: by the examples, else by the model, else by a person."""

import json
from difflib import get_close_matches
from textwrap import shorten
from typing import Literal

from handrail import (
    InputError,
    Problem,
    Prompt,
    check,
    context,
    effect,
    model,
    resource,
    setting,
    step,
)
from schemas.triage import OUT_OF_SCOPE, Choice, Example, Shortlist, Triage, TriageSettings
from steps.triage.library import Library

TRIAGE = setting(TriageSettings, "triage")

_DOUBTS = {
    "doubtful": "No intent is far enough ahead to keep the bound on errors.",
    "unfamiliar": "It is unlike the examples, so it may be out of scope.",
    "too_long": "It is too long to be compared with the examples as a whole.",
}


def open_library(settings: TriageSettings = TRIAGE) -> Library:
    return Library(settings, context().project, context().home)


# An evaluation has a home of its own, so it sees the examples file and nothing learned.
LIBRARY = resource(open_library, stand_in=open_library)


@step
def find_candidates(text: str, library: Library = LIBRARY) -> Shortlist:
    if not text.strip():
        raise InputError("The request is empty. Give its text.")
    found = library.shortlist(text)
    if found.standing == "doubtful" and (shown := library.calibration_of(context().model)):
        found.model_threshold = shown.threshold
    return found


@model(Choice)
def choose(found: Shortlist, settings: TriageSettings = TRIAGE) -> Choice | Prompt:
    """The model is asked only where its answer could count."""
    best, least = found.candidates[0], found.model_threshold
    if found.standing == "unfamiliar":
        return Choice(intent=OUT_OF_SCOPE)
    could_stand = least is not None and best.lead >= least
    if found.standing == "doubtful" and (could_stand or settings.suggest):
        return question(found)
    return Choice(intent=best.intent)


def question(found: Shortlist) -> Prompt:
    # In the order of the alphabet, so that the choice is the model's own.
    candidates = sorted(found.candidates, key=lambda one: one.intent)
    options = [f"{one.intent}: {_quoted(shorten(one.example, 200))}" for one in candidates]
    intent = {"type": "string", "enum": [one.intent for one in candidates]}
    return Prompt(
        "\n".join([*options, "", f"Request: {_quoted(found.text)}"]),
        system="Each intent has an example. Give the intent of the request, in JSON.",
        schema={
            "type": "object",
            "properties": {"intent": intent},
            "required": ["intent"],
            "additionalProperties": False,
        },
    )


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


@check
def shortlisted(choice: Choice, found: Shortlist) -> Problem | None:
    if choice.intent == OUT_OF_SCOPE or found.lead_of(choice.intent) is not None:
        return None
    return Problem(f"{choice.intent} is not among the candidates.", "intent")


@step
def weigh(found: Shortlist, choice: Choice) -> Triage:
    lead, least = found.lead_of(choice.intent), found.model_threshold
    by: Literal["examples", "model", "person"] = "person"
    if found.standing in ("clear", "decided_before"):
        by = "examples" if choice.intent == found.candidates[0].intent else "person"
    elif choice.intent != OUT_OF_SCOPE and lead is not None and least is not None:
        by = "model" if lead >= least else "person"
    return Triage(text=found.text, intent=choice.intent, settled_by=by)


@check
def in_doubt(triage: Triage, found: Shortlist) -> Problem | None:
    if triage.settled_by != "person":
        return None
    doubt = _DOUBTS.get(found.standing, "The examples speak for another intent.")
    nearest = "; ".join(
        f"{one.intent}, as in {_quoted(shorten(one.example, 100))}" for one in found.candidates
    )
    return Problem(f"{doubt} The nearest are: {nearest}.", "intent")


@check
def known_intent(triage: Triage, library: Library = LIBRARY) -> Problem | None:
    if triage.intent in library.intents:
        return None
    near = ", ".join(get_close_matches(triage.intent, library.intents, n=8, cutoff=0))
    return Problem(f"The examples have no intent '{triage.intent}'. They have: {near}.", "intent")


def headline(triage: Triage) -> str:
    return f"What is this about? {_quoted(shorten(triage.text, 80, placeholder='…'))}"


@step
def by_person(triage: Triage) -> bool:
    return triage.settled_by == "person"


@effect(idempotent=True, simulate=lambda: None)
def learn(triage: Triage, library: Library = LIBRARY) -> None:
    library.learn(context().key, Example(text=triage.text, intent=triage.intent))
