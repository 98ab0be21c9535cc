"""Compares a sweep with one flow run for each item, and times how soon a decided run moves again.

    .venv/bin/python -m benchmarks.prefect_speed [--items 1000] [--singles 16] [--decisions 5]

Both run the same workflow under `handrail up` with default settings: a code step, a checked model
step, an approval rule and an effect. The model is scripted, and answers over loopback at once.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from handrail.journal import events
from tests.orchestration.installation import Installation, installation
from tests.orchestration.prefect_api import FlowRun


def one_flow_run_each(site: Installation, count: int) -> float:
    began = time.monotonic()
    flow_runs = [site.api.launch("pay", number=f"single{place}") for place in range(count)]
    for flow_run in flow_runs:
        flow_run.reaches("Completed")
    return count / (time.monotonic() - began)


def one_sweep(site: Installation, count: int) -> float:
    began = time.monotonic()
    flow_run = site.api.launch("sweep_numbers", prefix="swept", count=count)
    state = flow_run.reaches("Completed")
    seconds = time.monotonic() - began
    assert state["message"] == f"{count} completed.", state["message"]
    return count / seconds


def waking(site: Installation, flow_run: FlowRun) -> float:
    """Seconds from the decision until a worker has the run, by the journal's own times."""
    site.engine.approve(site.run_of(flow_run).tasks[0].id, by="clerk")
    flow_run.reaches("Completed", launches=2)
    history = site.run_of(flow_run).history
    last: dict[type, float] = {type(event): event.at for event in history.events}
    return last[events.RunContinued] - last[events.TaskDecided]


def suspended(site: Installation, place: int) -> FlowRun:
    flow_run: FlowRun = site.api.launch("pay", number=f"large{place}", amount="5000")
    flow_run.reaches("Suspended")
    return flow_run


def swept(site: Installation, place: int) -> FlowRun:
    (folder := site.project / f"folder{place}").mkdir()
    (folder / "bill.txt").write_text(f"filed{place} 5000")
    flow_run: FlowRun = site.api.launch("sweep_folder", folder=str(folder))
    flow_run.reaches("Completed")
    return flow_run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--items", type=int, default=1000, help="in the sweep")
    parser.add_argument("--singles", type=int, default=16, help="flow runs of one item each")
    parser.add_argument("--decisions", type=int, default=5, help="of each kind")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, installation(Path(folder)) as site:
        site.up("--no-inbox")
        site.api.launch("pay", number="warm-up").reaches("Completed")

        singly = one_flow_run_each(site, options.singles)
        print(f"{options.singles} flow runs of one item: {singly:.2f} runs/s", flush=True)
        together = one_sweep(site, options.items)
        print(f"One sweep of {options.items}: {together:.1f} runs/s, {together / singly:.0f} times")

        for name, make in (("a suspended flow run", suspended), ("a sweep's item", swept)):
            waits = [waking(site, make(site, place)) for place in range(options.decisions)]
            median, longest = statistics.median(waits), max(waits)
            print(f"Decided to moving, {name}: median {median:.1f} s, longest {longest:.1f} s")

        posted = [number for number, _ in site.book("posted")]
        assert len(posted) == len(set(posted)) == len(site.rows()), "A posting is lost or doubled."


if __name__ == "__main__":
    main()
