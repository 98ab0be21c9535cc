from tests.engine.conftest import engine, engine_with, ledger

__all__ = ["engine", "engine_with", "ledger"]
