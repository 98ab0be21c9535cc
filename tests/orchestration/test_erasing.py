"""Erasure reaches what Prefect keeps, on a real server. The model is scripted."""

import pytest

from handrail.audit.erasure import erase
from tests.orchestration.prefect_api import eventually

pytestmark = pytest.mark.slow


def is_gone(flow_run):
    found = flow_run.api.http.get(f"/flow_runs/{flow_run.id}").status_code != 404
    return not (found or flow_run.artifacts or flow_run.task_runs or flow_run.logs)


def test_an_erased_run_takes_its_flow_run_with_it(site):
    flow_run = site.api.launch("pay", number="Quillfeather")
    flow_run.reaches("Completed")
    eventually(
        lambda: (
            "Quillfeather" in flow_run.logs and "effect: settle/post" in str(flow_run.task_runs)
        ),
        60,
    )
    assert "Quillfeather" in flow_run.artifacts[0]

    erase(site.engine, site.run_of(flow_run).id, by="officer")

    eventually(lambda: is_gone(flow_run), 60)


def test_a_sweep_forgets_an_erased_item_and_goes_with_its_last(site):
    (folder := site.project / "private").mkdir()
    (folder / "Quillfeather.txt").write_text("private1 10")
    (folder / "Waiting.txt").write_text("private2 5000")
    flow_run = site.api.launch("sweep_folder", folder="private")
    flow_run.reaches("Completed")
    [done], [waiting] = (site.rows(flow_run, status=it) for it in ("completed", "waiting"))
    assert "Quillfeather" in flow_run.artifacts[0]

    erase(site.engine, done.id, by="officer")

    eventually(lambda: "Quillfeather" not in flow_run.artifacts[0], 60)
    assert "Waiting.txt" in flow_run.artifacts[0]
    site.engine.approve(site.engine.get_run(waiting.id).tasks[0].id, by="clerk")
    flow_run.reaches("Completed", launches=2)

    erase(site.engine, waiting.id, by="officer")

    eventually(lambda: is_gone(flow_run), 60)
