"""Handrail beside LangGraph, DBOS, Burr and bare sqlite3, all with synchronous=FULL.

The peers live in an environment of their own. From the root of the checkout:

    python3 -m venv ../peers
    ../peers/bin/pip install -r benchmarks/speed/requirements.txt
    .venv/bin/python -m benchmarks.speed --peers ../peers

Each case has a fresh process and a fresh database. The cases of a row take turns, and every
result is checked. A figure for a step or an item is a whole run's time divided by their number,
so it includes starting and ending the run. The report is Markdown, on standard output.
"""

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.speed import report
from benchmarks.speed.rounds import measure
from benchmarks.speed.rows import ROWS, Result, Row


def parser() -> argparse.ArgumentParser:
    engines = sorted({case.engine for row in ROWS for case in row.cases})
    made = argparse.ArgumentParser(
        prog="python -m benchmarks.speed",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = made.add_argument
    add("--peers", type=Path, help="the virtual environment that holds the peers")
    add("--row", action="append", choices=[row.name for row in ROWS], help="only this; repeatable")
    add("--engine", action="append", choices=engines, help="only this; repeatable")
    add("--rounds", type=int, help="turns for each case, in place of the row's own number")
    add("--disk", type=Path, default=Path(), help="a folder on the disk to measure (default: here)")
    return made


def chosen_rows(options: argparse.Namespace) -> list[Row]:
    rows = []
    for row in ROWS:
        cases = tuple(c for c in row.cases if not options.engine or c.engine in options.engine)
        if cases and (not options.row or row.name in options.row):
            rows.append(replace(row, cases=cases, rounds=options.rounds or row.rounds))
    return rows


def main() -> None:
    options = (usage := parser()).parse_args()
    rows, disk = chosen_rows(options), options.disk.resolve()
    peers = (options.peers or Path()).absolute() / "bin" / "python"

    if not rows:
        usage.error("None of those engines takes part in those rows.")
    if options.rounds is not None and options.rounds < 1:
        usage.error("--rounds is at least 1.")
    if any(case.is_peer for row in rows for case in row.cases) and not peers.exists():
        usage.error("Give the peers' environment with --peers (see --help), or --engine handrail.")
    if not disk.is_dir() or report.file_system(disk) in ("tmpfs", "ramfs"):
        usage.error(f"{disk} is not a folder on a real disk. Give one with --disk.")

    loads = [os.getloadavg()[0]]
    everything: list[Result] = []
    for row in rows:
        print(f"Measuring {row.name}...", file=sys.stderr)
        results = measure(row, str(peers), disk)
        print(report.section(row.name, results), flush=True)
        everything += results.values()
        loads.append(os.getloadavg()[0])
    print(report.conditions(everything, disk, loads))


if __name__ == "__main__":
    main()
