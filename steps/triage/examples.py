"""Labelled requests: the file that the settings name, and those that people have settled since."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from handrail import InputError
from handrail.documents import words_in
from handrail.documents.rows import Row, key_of, read_rows
from schemas.triage import OUT_OF_SCOPE, Example
from steps.saving import replacing

# The fit's memory grows with the square of their number: these take 0.6 GB.
_MOST_EXAMPLES = 12_000

_COLUMNS = {"text": "text", "inputtext": "text", "intent": "intent", "expectedintent": "intent"}


def wording(text: str) -> str:
    """Alike for texts that differ only in case, spacing or punctuation."""
    return " ".join(words_in(text))


def read_examples(file: Path) -> list[Example]:
    """Each wording once, or its copy would vouch for it when it is held out."""
    examples = list({wording(one.text): one for one in _read(file)}.values())
    spellings: dict[str, str] = {key_of(OUT_OF_SCOPE): OUT_OF_SCOPE}
    for one in examples:
        one.intent = spellings.setdefault(key_of(one.intent) or one.intent, one.intent)
    if len(examples) > _MOST_EXAMPLES:
        examples = random.Random(0).sample(examples, _MOST_EXAMPLES)
    if len({one.intent for one in examples} - {OUT_OF_SCOPE}) < 2:
        raise InputError(f"{file} needs examples of at least two intents, to tell them apart.")
    return examples


def read_learned(file: Path) -> list[Example]:
    """In the order in which they were settled."""
    return list(_read(file)) if file.exists() and file.stat().st_size else []


def add_learned(file: Path, case_id: str, example: Example) -> None:
    """Adding it again changes nothing."""
    case = {"id": case_id, "input": {"text": example.text}, "expected": {"intent": example.intent}}
    line = json.dumps(case).encode()
    with FileLock(file.with_suffix(".lock")):
        lines = file.read_bytes().splitlines() if file.exists() else []
        if line not in lines:
            with replacing(file) as stream:
                stream.write(b"\n".join([*lines, line, b""]))


def _read(file: Path) -> Iterator[Example]:
    for row in read_rows(file, lambda name: key_of(name) in _COLUMNS, "'text' and 'intent'"):
        yield Example(text=_cell(row, "input", "text"), intent=_cell(row, "expected", "intent"))


def _cell(row: Row, part: str, field: str) -> str:
    values = inner if isinstance(inner := row.values.get(part), dict) else row.values
    found = next((v for name, v in values.items() if _COLUMNS.get(key_of(name)) == field), None)
    if not isinstance(found, str) or not found.strip():
        raise InputError(f"{row.where} has no {part}.{field} in words. Give one, or remove it.")
    return " ".join(found.split())
