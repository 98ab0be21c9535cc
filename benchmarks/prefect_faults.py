"""Pays bills on two workers while a flow process, a worker and the Prefect server are killed.

    .venv/bin/python -m benchmarks.prefect_faults [--runs 200] [--outage 120] [--keep FOLDER]

It starts PostgreSQL, a Prefect server and two `handrail worker`s, with default settings. The model
and the clerk are scripted. It exits with 1 unless every bill is posted exactly once.
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.orchestration.drill import drill


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=200, help="at least 6")
    parser.add_argument("--outage", type=float, default=120, help="seconds without a server")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the logs")
    options = parser.parse_args()
    if options.runs < 6:
        parser.error("--runs must be at least 6, so that each fault has a run to hit.")

    patience = 600 + options.outage + 30 * options.runs
    with tempfile.TemporaryDirectory(prefix="handrail-faults-") as scratch:
        folder = (options.keep or Path(scratch)).absolute()
        outcome = drill(folder, options.runs, options.outage, patience, partial(print, flush=True))

    print(f"\nRuns             {dict(outcome.runs)}")
    print(f"Flow runs        {dict(outcome.flow_runs)}, {outcome.recovered} launched again")
    print(f"Tasks            {dict(outcome.tasks)}, answered by {dict(outcome.answered)}")
    print(f"Postings         {len(outcome.postings)}, of {len(set(outcome.postings))} bills")
    print(f"Seconds          {outcome.seconds:.0f}")
    sys.exit(" ".join(outcome.faults) or 0)


if __name__ == "__main__":
    main()
