"""Starting, listing and resuming in a journal that already holds many runs."""

import time
import uuid
from collections.abc import Iterator
from itertools import count

from benchmarks.speed.engines.handrail import Handrail, chained
from benchmarks.speed.workload import kilobyte, require
from handrail import step
from handrail.journal.chain import event_hash
from handrail.journal.database import Database
from handrail.journal.listing import list_runs

PAGE = 50
_BATCH = 5_000


def turns(handrail: Handrail, stored: int) -> Iterator[dict[str, list[float]]]:
    engine, data = handrail.engine, kilobyte()
    flow = chained(3, lambda data: data, step)
    database = engine.journal.database
    seed(database, engine.run(flow, data).id, stored)

    for _ in count():
        seconds: dict[str, list[float]] = {"start": [], "list": [], "resume": []}
        for _ in range(PAGE):
            began = time.perf_counter()
            started = engine.submit(flow, {"data": data}, key=uuid.uuid4().hex, start=False)
            halfway = time.perf_counter()
            resumed = engine.resume(started.id)
            seconds["resume"].append(time.perf_counter() - halfway)
            seconds["start"].append(halfway - began)
            require(resumed.output == data, "a resumed run gave other data")

        # The runs above fill the page, so both journals give equally many rows.
        for _ in range(PAGE // 5):
            began = time.perf_counter()
            page = list_runs(database, limit=PAGE)
            seconds["list"].append(time.perf_counter() - began)
            require(len(page) == PAGE, "the page is short")
        yield seconds


def seed(database: Database, template: str, copies: int) -> None:
    """Copy a real run under older ids, each with a chain that verifies."""
    with database.plain(write=False) as sql:
        (run,) = sql.all("SELECT * FROM runs WHERE id = ?", template)
        events = sql.all("SELECT * FROM events WHERE run_id = ? ORDER BY number", template)
        values = sql.all("SELECT * FROM run_values WHERE run_id = ?", template)

    for first in range(0, copies, _BATCH):
        with database.plain(write=True) as sql:
            for number in range(first, min(first + _BATCH, copies)):
                run_id, head, rows = f"{number:016}", "", []
                for event in events:
                    head = event_hash(head, run_id, event["number"], event["type"], event["data"])
                    rows.append({**event, "run_id": run_id, "hash": head})
                sql.insert("runs", [{**run, "id": run_id, "head": head}])
                sql.insert("events", rows)
                sql.insert("run_values", [{**value, "run_id": run_id} for value in values])

    database.outside_transaction("PRAGMA wal_checkpoint(TRUNCATE)")
    found = database.outside_transaction("SELECT count(*) FROM runs")[0]
    require(found == copies + 1, f"{found} runs are stored")
