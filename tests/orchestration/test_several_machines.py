"""The short form of `benchmarks/prefect_faults.py`: PostgreSQL, a Prefect server, two workers."""

import pytest

from tests.orchestration.drill import drill

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def test_each_bill_is_posted_once_while_a_process_a_worker_and_the_server_are_killed(tmp_path):
    quick = {"HANDRAIL_PREFECT_GRACE_SECONDS": "20", "HANDRAIL_PREFECT_SURVEY_SECONDS": "2"}

    outcome = drill(tmp_path, count=6, outage_seconds=5, patience=600, **quick)

    assert outcome.faults == [], outcome
