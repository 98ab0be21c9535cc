"""Keeps the index on disk under a digest of all that it is made from, so that it is built once."""

import hashlib
import logging
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import platformdirs
from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from handrail import InputError
from schemas.triage import (
    OUT_OF_SCOPE,
    Example,
    ModelCalibration,
    Shortlist,
    TriageSettings,
)
from steps.saving import replacing
from steps.triage import encoder
from steps.triage.classifier import Classifier, Floats
from steps.triage.examples import add_learned, read_examples, read_learned, wording
from steps.triage.index import Index, build_index

log = logging.getLogger("handrail")

# Part of each stored file's digest. Count it up when the classifier, the calibration, the prompt or
# a file's layout changes: nothing stored then fits.
_METHOD = 1

# A large fit takes seconds, so it waits for one new example to every so many old ones.
_EXAMPLES_PER_REFIT = 500
_MOST_LEARNED = 3000
_QUICK_TO_FIT = 2000

_EXAMPLES = TypeAdapter(list[Example])


class Library:
    """The examples as one run sees them."""

    def __init__(self, settings: TriageSettings, project: Path, home: Path) -> None:
        shared = platformdirs.user_cache_path("handrail", appauthor=False) / "triage"
        self._settings = settings
        self._file = project / settings.examples.expanduser()
        self._cache = project / settings.cache.expanduser() if settings.cache else shared
        self._learned_file = home / "triage" / "learned.jsonl"

    @cached_property
    def index(self) -> Index:
        given, learned = self._given, self._learned
        waiting = len(learned) % (1 + given.drawn // _EXAMPLES_PER_REFIT)
        taken = learned[: len(learned) - waiting][-_MOST_LEARNED:]
        known = {wording(one.text) for one in given.examples} if taken else set()
        latest = {wording(one.text): one for one in taken}
        if not (new := [one for words, one in latest.items() if words not in known]):
            return given

        def build() -> Index:
            vectors = np.vstack([given.classifier.vectors, encoder.embed([e.text for e in new])])
            return self._build([*given.examples, *new], vectors, given.drawn)

        digest = _digest(self._digest, _EXAMPLES.dump_json(new))
        return _kept(self._learned_file.with_name("index.npz"), digest, build)

    @property
    def intents(self) -> list[str]:
        return sorted({*self._given.intents, OUT_OF_SCOPE})

    def shortlist(self, text: str) -> Shortlist:
        found = self.index.shortlist(text, encoder.embed([text])[0])
        if not encoder.reads_whole(text):
            return found.model_copy(update={"standing": "too_long"})

        words = wording(text)
        decided = next((e for e in reversed(self._learned) if wording(e.text) == words), None)
        return found if decided is None else found.as_decided(decided)

    def learn(self, case_id: str, example: Example) -> None:
        add_learned(self._learned_file, case_id, example)

    def calibration_of(self, model: str) -> ModelCalibration | None:
        file = self._calibration_file(model)
        try:
            return ModelCalibration.model_validate_json(file.read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError:
            log.warning("%s is damaged, so %s is not asked. Run calibrate_triage.", file, model)
            return None

    def keep(self, calibration: ModelCalibration) -> None:
        with replacing(self._calibration_file(calibration.model)) as stream:
            stream.write(calibration.model_dump_json().encode())

    def _calibration_file(self, model: str) -> Path:
        return self._cache / f"{_digest(self._digest, model)}.json"

    @cached_property
    def _digest(self) -> str:
        try:
            content = self._file.read_bytes()
        except OSError as error:
            raise InputError(
                f"The examples {self._file} cannot be read ({error.strerror}). "
                "Correct the setting triage.examples, or HANDRAIL_TRIAGE_EXAMPLES."
            ) from None
        settings = self._settings
        return _digest(_METHOD, encoder.MODEL, settings.bound, settings.confidence, content)

    @cached_property
    def _given(self) -> Index:
        def build() -> Index:
            examples = read_examples(self._file)
            if len(examples) > _QUICK_TO_FIT:
                log.warning("Fitting %s examples, once. It may take minutes.", len(examples))
            vectors = encoder.embed([example.text for example in examples])
            return self._build(examples, vectors, len(examples))

        return _kept(self._cache / f"{self._digest}.npz", self._digest, build)

    @cached_property
    def _learned(self) -> list[Example]:
        """Without those of an intent that the examples file no longer has."""
        intents = set(self.intents)
        return [one for one in read_learned(self._learned_file) if one.intent in intents]

    def _build(self, examples: Sequence[Example], vectors: Floats, drawn: int) -> Index:
        bound, confidence = self._settings.bound, self._settings.confidence
        return build_index(examples, vectors, drawn=drawn, bound=bound, confidence=confidence)


def _digest(*parts: object) -> str:
    raw = (part if isinstance(part, bytes) else str(part).encode() for part in parts)
    return hashlib.sha256(b"\n".join(raw)).hexdigest()[:32]


def _kept(file: Path, digest: str, build: Callable[[], Index]) -> Index:
    """Of several processes that miss it, one builds it while the others wait."""
    try:
        return _load(file, digest)
    except _MissingError:
        pass
    try:
        with FileLock(file.with_suffix(".lock")):
            try:
                return _load(file, digest)
            except _MissingError:
                _save(index := build(), file, digest)
                return index
    except OSError as error:
        raise InputError(
            f"{file.parent} cannot be written ({error.strerror}). Set triage.cache to another."
        ) from None


class _MissingError(Exception):
    """The file is absent, damaged, or made from something else."""


@lru_cache(maxsize=4)
def _load(file: Path, digest: str) -> Index:
    try:
        with file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            if stored["digest"] != digest:
                raise _MissingError
            return Index(
                _EXAMPLES.validate_json(stored["examples"].tobytes()),
                Classifier(**{field.name: stored[field.name] for field in fields(Classifier)}),
                int(stored["drawn"]),
                float(stored["least_familiarity"]),
                float(stored["least_lead"]),
            )
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
        raise _MissingError from None


def _save(index: Index, file: Path, digest: str) -> None:
    with replacing(file) as stream:
        np.savez(
            stream,
            digest=digest,
            examples=np.frombuffer(_EXAMPLES.dump_json(list(index.examples)), np.uint8),
            drawn=index.drawn,
            least_familiarity=index.least_familiarity,
            least_lead=index.least_lead,
            **vars(index.classifier),
        )
