"""The benchmark's cases are sound, and its three workflows score as they should."""

import pytest

from benchmarks.repairs import ways
from benchmarks.repairs.repositories import read_faults, unpack
from handrail.testing import ScriptedModel

FAULTS = read_faults()


def holds(source, claim):
    names = {}
    exec(source, names)
    try:
        return bool(eval(claim, names))
    except Exception:
        return False


def mended(fault):
    source = fault.source
    for old, new in fault.mend:
        source = source.replace(old, new)
    return source


def test_there_are_twenty_cases_and_each_is_faulty_and_can_be_mended():
    assert len(FAULTS) >= 20
    for fault in FAULTS.values():
        assert not all(holds(fault.source, claim) for claim in fault.visible), fault.name
        assert all(holds(mended(fault), claim) for claim in fault.visible + fault.hidden), fault
        assert not {*fault.visible} & {*fault.hidden}, fault.name


@pytest.mark.slow
@pytest.mark.usefixtures("sandboxed")
def test_the_three_ways_ask_alike_and_only_the_hidden_tests_expose_a_fitted_answer(
    open_engine, tmp_path
):
    fault = FAULTS["leap"]
    given = {"repository": str(unpack(fault, tmp_path)), "ticket": fault.ticket}
    wrong, fitted, right = (
        {"file": fault.file, "corrected_code": text}
        for text in ("leap = bool", "def leap(year):\n    return year > 1900", mended(fault))
    )
    models = [ScriptedModel(wrong), ScriptedModel(wrong, fitted), ScriptedModel(wrong, right)]

    once, retried, searched = (
        open_engine(model=scripted).run(way, **given)
        for way, scripted in zip(
            (ways.one_shot, ways.checked_retry, ways.searching), models, strict=True
        )
    )

    assert once.status == "waiting"
    assert (retried.output.visible_tests_pass, retried.output.hidden_tests_pass) == (True, False)
    assert (searched.output.visible_tests_pass, searched.output.hidden_tests_pass) == (True, True)
    first = [scripted.requests[0].messages for scripted in models]
    assert first[0] == first[1] == first[2]
    assert not any(claim in str(first[0]) for claim in fault.hidden)
