import pytest

from handrail.testing import ScriptedModel
from tests.engine.bills import LEDGER


@pytest.fixture
def ledger():
    return []


@pytest.fixture
def engine_with(open_engine, ledger):
    """An engine on the test's ledger, whose scripted model gives these replies."""

    def make(*replies, **options):
        options.setdefault("model", ScriptedModel(*replies))
        engine = open_engine(resources={LEDGER: ledger}, **options)
        engine.model = options["model"]
        return engine

    return make


@pytest.fixture
def engine(engine_with):
    return engine_with()
