"""The whole path in Prefect's own UI, in Chromium. The model is scripted."""

import pytest

from tests.orchestration.prefect_api import FlowRun, eventually
from tests.services import browser_page

pytestmark = pytest.mark.slow


@pytest.fixture
def page():
    with browser_page() as page:
        yield page


def field(dialog, label):
    return dialog.locator(".p-label").filter(has=dialog.page.get_by_text(label, exact=True)).last


def test_a_run_is_scheduled_in_the_ui_and_its_task_is_answered_in_the_resume_form(
    page, site, tmp_path
):
    deployment = site.api.deployment("pay_monthly")["id"]
    page.goto(f"{site.api.ui}/deployments/deployment/{deployment}")
    page.get_by_role("button", name="Schedule", exact=True).click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("spinbutton").fill("15")
    dialog.get_by_role("button", name="Minutes").click()
    page.get_by_text("Seconds", exact=True).last.click()
    page.screenshot(path=tmp_path / "1-schedule.png")
    dialog.get_by_role("button", name="Save").click()

    ours = {"deployments": {"id": {"any_": [deployment]}}}
    begun = {"flow_runs": {"state": {"type": {"not_any_": ["SCHEDULED"]}}}}
    first = eventually(lambda: site.api.flow_runs(**ours, **begun))[0]
    site.api("POST", f"/deployments/{deployment}/pause_deployment")
    assert first["auto_scheduled"]
    flow_run = FlowRun(site.api, first["id"])
    flow_run.reaches("Suspended")

    page.goto(f"{site.api.ui}/runs/flow-run/{flow_run.id}")
    page.get_by_role("button", name="Resume").click()
    dialog.get_by_text("999 is not on the bill.").wait_for()
    field(dialog, "Decision").get_by_role("group").get_by_role("button").click()
    page.get_by_text("approve", exact=True).last.click()
    field(dialog, "Your name").get_by_role("textbox").fill("clerk")
    amount = field(dialog, "amount").get_by_role("textbox")
    assert amount.input_value() == "999"
    amount.fill("80")
    page.screenshot(path=tmp_path / "2-resume.png")
    dialog.get_by_role("button", name="Submit").click()

    flow_run.reaches("Completed")
    assert site.postings("smudged-rent") == ["80"]

    page.goto(f"{site.api.ui}/runs/flow-run/{flow_run.id}?tab=Task+Runs")
    page.get_by_role("link", name="effect: settle/post").wait_for()
    page.screenshot(path=tmp_path / "3-completed.png")
    [artifact] = site.api(
        "POST", "/artifacts/filter", {"flow_runs": {"id": {"any_": [flow_run.id]}}}
    )
    page.goto(f"{site.api.ui}/artifacts/artifact/{artifact['id']}")
    page.get_by_role("cell", name="escalated").wait_for()
    page.screenshot(path=tmp_path / "4-summary.png")
