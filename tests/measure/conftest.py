import itertools

import pytest

from handrail.measure.evaluation import running
from handrail.measure.evaluation.rehearsal import Rehearsal
from handrail.settings import Settings
from tests.measure import reading


@pytest.fixture
def rehearse(tmp_path):
    def make(workflow=reading.read, model=None):
        return Rehearsal(Settings.load(project=tmp_path), workflow, model or reading.scripted())

    return make


@pytest.fixture
def evaluate(rehearse, tmp_path):
    numbers = itertools.count()

    def run(cases, workflow=reading.read, model=None, repeats=1, **options):
        file = tmp_path / f"cases-{next(numbers)}.jsonl"
        file.write_text(cases if isinstance(cases, str) else reading.as_lines(cases))
        rehearsal = rehearse(workflow, model)
        return running.evaluate(rehearsal, running.plan(rehearsal, file, repeats), **options)

    return run
