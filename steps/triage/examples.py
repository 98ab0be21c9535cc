"""Labelled requests: the file that the settings name, and those that people have settled since."""

import json
import random
import re
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from handrail import InputError
from handrail.documents import TableRow, read_table, words_in
from schemas.triage import OUT_OF_SCOPE, Example
from steps.saving import replacing

# The fit's memory grows with the square of their number: these take 0.6 GB.
_MOST_EXAMPLES = 12_000

_CASE_FORMAT = 1
_COLUMNS = {
    "text": "text, input.text",
    "intent": "intent, expected.intent",
    "case_format": "case_format",
}


def wording(text: str) -> str:
    """Alike for texts that differ only in case, spacing or punctuation, if they have words."""
    return " ".join(words_in(text) or text.split())


def read_examples(file: Path) -> list[Example]:
    """Each wording once, or its copy would vouch for it when it is held out."""
    examples = list({wording(one.text): one for one in _read(file, _example)}.values())
    spellings: dict[str, str] = {_spelling(OUT_OF_SCOPE): OUT_OF_SCOPE}
    for one in examples:
        one.intent = spellings.setdefault(_spelling(one.intent), one.intent)
    if len(examples) > _MOST_EXAMPLES:
        examples = random.Random(0).sample(examples, _MOST_EXAMPLES)
    if len({one.intent for one in examples} - {OUT_OF_SCOPE}) < 2:
        raise InputError(f"{file} needs examples of at least two intents, to tell them apart.")
    return examples


def read_learned(file: Path) -> list[Example]:
    """In the order in which they were settled."""
    return _read(file, _learned) if file.exists() and file.stat().st_size else []


def add_learned(file: Path, case_id: str, example: Example) -> None:
    """Adding it again changes nothing."""
    case = {
        "case_format": _CASE_FORMAT,
        "id": case_id,
        "input": {"text": example.text},
        "expected": {"intent": example.intent},
    }
    line = json.dumps(case).encode()
    with FileLock(file.with_suffix(".lock")):
        lines = file.read_bytes().splitlines() if file.exists() else []
        if line not in lines:
            with replacing(file) as stream:
                stream.write(b"\n".join([*lines, line, b""]))


def _read(file: Path, build: Callable[[TableRow], Example | None]) -> list[Example]:
    return read_table(file, _COLUMNS, build, optional=["case_format"])


def _example(row: TableRow) -> Example:
    if row.get("case_format") not in ("", str(_CASE_FORMAT)):
        row.refuse("was written by a newer Handrail")
    return Example(text=row.text("text"), intent=row.text("intent"))


def _learned(row: TableRow) -> Example | None:
    """A request such as "n/a" reads as an empty cell, and must not spoil the file for all runs."""
    return _example(row) if row.get("text") else None


def _spelling(intent: str) -> str:
    return re.sub(r"[\W_]+", "", intent.casefold()) or intent
