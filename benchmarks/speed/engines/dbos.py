# mypy: disable-error-code="import-not-found, untyped-decorator"
"""DBOS with SQLite as its system database."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dbos import DBOS

from benchmarks.speed.model_client import model_caller
from benchmarks.speed.workload import Data, Work


class Dbos:
    packages: tuple[str, ...] = ("dbos",)

    def __init__(self, file: Path) -> None:
        config = {
            "name": "speed",
            "system_database_url": f"sqlite:///{file}",
            "enable_otlp": False,
            "log_level": "ERROR",
        }
        self._instance = DBOS(config=config)

    def chain(self, steps: int, work: Work) -> Work:
        @DBOS.step()
        def one(data: Data) -> Data:
            return work(data)

        @DBOS.workflow()
        def chained(data: Data) -> Data:
            for _ in range(steps):
                data = one(data)
            return data

        DBOS.launch()
        return lambda data: chained(data)

    effects = chain

    def fan_out(self, work: Work) -> Callable[[list[Data]], list[Data]]:
        @DBOS.step()
        async def one(item: Data) -> Data:
            return work(item)

        @DBOS.workflow()
        async def gathered(items: list[Data]) -> list[Data]:
            return list(await asyncio.gather(*map(one, items)))

        DBOS.launch()
        runner = asyncio.Runner()
        return lambda items: runner.run(gathered(items))

    def ask_model(self, port: int) -> Work:
        return self.chain(1, model_caller(port))

    def pragma(self, name: str) -> Any:
        with self._instance._sys_db.engine.connect() as connection:
            return connection.exec_driver_sql(f"PRAGMA {name}").scalar()
