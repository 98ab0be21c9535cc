"""What a test run must show before it counts as a success."""

import pytest

from handrail.workspace import CommandResult
from steps.code_changes.testing import faults, read_results

PASSED, FAILED, SKIPPED = "", '<failure message="no"/>', "<skipped/>"
UNLOADED = '<testcase classname="" name="later"><error>x\nE   ImportError: y</error></testcase>'


def results(more="", exit_code=0, **tests):
    cases = (f'<testcase classname="t" name="{n}">{fate}</testcase>' for n, fate in tests.items())
    report = f"<testsuites><testsuite>{''.join(cases)}{more}</testsuite></testsuites>"
    return read_results(CommandResult(exit_code=exit_code, report=report))


BEFORE = results(a=PASSED, b=FAILED, c=SKIPPED)


@pytest.mark.parametrize(
    ("now", "found"),
    [
        (results(a=PASSED, b=PASSED, c=SKIPPED), []),
        (results(a=FAILED, b=PASSED), ["t.a fails: no"]),
        (results(a=PASSED, b=SKIPPED), ["t.b was skipped, and must pass."]),
        (results(a=PASSED), ["t.b did not run, and must pass."]),
        (results(), ["No test was run."]),
        (
            results(a=PASSED, b=PASSED, exit_code=2),
            ["No test failed, yet the run ended with exit code 2"],
        ),
        (results(UNLOADED, a=PASSED, b=PASSED), ["later cannot be loaded: ImportError: y"]),
    ],
)
def test_every_test_that_could_pass_must_be_seen_to_pass(now, found):
    assert faults(now, BEFORE) == found


def test_a_file_of_tests_that_could_not_be_loaded_must_not_just_vanish():
    before = results(UNLOADED, a=PASSED)
    skipped = '<testcase classname="" name="later"><skipped/></testcase>'

    assert faults(results(a=PASSED), before) == ["later did not run, and must pass."]
    assert faults(results(skipped, a=PASSED), before) == ["later was skipped, and must pass."]


def test_a_test_that_is_left_for_later_excuses_no_other():
    assert faults(results(a=FAILED, b=FAILED), BEFORE, ["t.b"]) == ["t.a fails: no"]


@pytest.mark.parametrize("report", ["", "2 passed", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'])
def test_exit_code_0_with_no_usable_report_proves_nothing(report):
    now = read_results(CommandResult(exit_code=0, output="2 passed", report=report))

    assert faults(now, BEFORE) == [
        "The tests wrote no report, and ended with exit code 0: 2 passed"
    ]
