from contextlib import ExitStack
from pathlib import Path

import pytest

from handrail import Engine
from handrail.testing import ScriptedModel

PROJECT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("triage-cache")


@pytest.fixture
def start(tmp_path, cache, monkeypatch):
    """An engine for the reference project, with the real encoder and a scripted language model."""
    monkeypatch.chdir(PROJECT)
    monkeypatch.setenv("HANDRAIL_TRIAGE_CACHE", str(cache))
    with ExitStack() as engines:
        yield lambda model=None: engines.enter_context(
            Engine(home=tmp_path / "home", model=model or ScriptedModel())
        )
