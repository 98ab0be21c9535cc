from contextlib import ExitStack
from itertools import count

import pytest

from handrail import Engine
from tests.invoices.paperwork import PROJECT, chooser


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def start(home, monkeypatch):
    """Make an engine for the reference project, with a scripted model."""
    monkeypatch.chdir(PROJECT)
    with ExitStack() as engines:
        yield lambda model=None, **options: engines.enter_context(
            Engine(home=home, model=model or chooser(), **options)
        )


@pytest.fixture
def saved(tmp_path):
    numbers = count()

    def save(text):
        path = tmp_path / f"invoice-{next(numbers)}.txt"
        path.write_text(text, encoding="utf-8")
        return path

    return save
