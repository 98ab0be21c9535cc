"""Where runs go wrong. Each step here adds one, and ten more if `faults` names it."""

from handrail import context, each, loop, step, when, workflow
from handrail.measure.evaluation.summary import summarise
from tests.measure.reading import case


@step
def add(number: int, faults: list[str]) -> int:
    return number + 1 + 10 * (context().path in faults)


@step
def cap(number: int) -> int:
    return min(number, 1)


@step
def total(numbers: list[int]) -> int:
    return sum(numbers)


@workflow
def chain(faults: list[str]) -> int:
    number = 0
    for name in "abcd":
        number = add.named(name)(number, faults)
    return number


@workflow
def branches(faults: list[str]) -> int:
    capped = cap(add.named("left")(0, faults))
    return total([add.named("after")(capped, faults), add.named("right")(0, faults)])


@workflow
def items(faults: list[str]) -> int:
    return total(each([0, 0], lambda n: add.named("b")(add.named("a")(n, faults), faults)))


@workflow
def turns(faults: list[str]) -> int:
    done = loop(0, lambda n: add(n, faults), until=lambda n: n >= 3, at_most=5)
    return when(faults, lambda _: add.named("last")(done, faults), otherwise=lambda: done)


def truths(evaluate, flow, faults, expected, steps):
    cases = [{"input": {"faults": faults}, "expected": expected, "steps": steps}]
    evaluation = evaluate(cases, flow)
    found = {s.path: (s.truth, s.reached_output) for s in evaluation.runs[0].steps if s.is_bad}
    return found, summarise(evaluation).faults


def path_of(flow, label):
    return next(address for address, node in flow.nodes.items() if node.label == label)


def test_the_step_that_erred_is_told_from_those_that_were_handed_its_error(evaluate):
    found, faults = truths(evaluate, chain, ["b"], 4, {"a": 1, "b": 2, "c": 3})

    passed_on = ("right_on_wrong_input", None)
    assert found == {"b": ("wrong", True), "c": passed_on, "d": passed_on}
    assert (faults.first_bad.keys(), faults.whose) == ({"b"}, {"code": 1})
    assert faults.many_bad_steps.rate == 1


def test_an_error_is_followed_through_a_step_with_no_label(evaluate):
    found, faults = truths(evaluate, chain, ["a"], 4, {"a": 1})

    assert found == {"a": ("wrong", True), "d": ("right_on_wrong_input", None)}
    assert [step.wrong for step in faults.steps[1:]] == [None] * 3
    assert faults.many_bad_steps is None


def test_an_error_that_a_later_step_absorbs_has_not_reached_the_result(evaluate):
    steps = {"left": 1, "cap": 1, "after": 2, "right": 1}
    found, faults = truths(evaluate, branches, ["left", "right"], 3, steps)

    assert (found["left"], found["right"]) == (("wrong", False), ("wrong", True))
    assert faults.reached_output.rate == 0.5


def test_a_step_after_a_right_one_is_blamed_for_its_own_error(evaluate):
    found, _ = truths(evaluate, branches, ["left", "after"], 3, {"left": 1, "cap": 1, "after": 2})
    assert found["after"] == ("wrong", True)


def test_one_item_is_not_excused_by_anothers_error(evaluate):
    scope = path_of(items, "a").rpartition("/")[0]
    faults = [f"{scope}[0]/a", f"{scope}[1]/b"]
    found, _ = truths(evaluate, items, faults, 4, {"a": 1, "b": 2})

    assert [path for path, (truth, _) in found.items() if truth == "wrong"] == faults
    assert found[f"{scope}[0]/b"][0] == found["total"][0] == "right_on_wrong_input"


def test_an_error_is_followed_out_of_a_loop_and_through_a_branch(evaluate):
    turn = path_of(turns, "add").replace("/", "[2]/")
    found, _ = truths(evaluate, turns, [turn], 4, {turn: 2, "last": 4})

    assert found == {turn: ("wrong", True), path_of(turns, "last"): ("right_on_wrong_input", None)}


def test_with_no_truth_the_figures_are_unknown_and_not_zero(evaluate):
    found, faults = truths(evaluate, turns, [path_of(turns, "last")], 4, {})

    assert found == {}
    assert (faults.reached_output, faults.many_bad_steps, faults.first_bad) == (None, None, {})
    assert faults.whose == {"unknown": 1}


def test_a_models_wrong_answers_are_counted_whether_or_not_a_check_saw_them(evaluate):
    texts = ["Ash 1.50", "Birch 2.50 slip", "Cedar 3.50 misread", "Elm 4.50 stuck"]
    faults = summarise(evaluate([case(text) for text in texts])).faults
    tidy, extract = faults.steps

    assert tidy.wrong is None
    rates = extract.first_attempt_wrong, extract.caught, extract.wrong, faults.reached_output
    assert [(rate.count, rate.total) for rate in rates] == [(3, 4), (3, 4), (2, 4), (1, 2)]
    assert faults.whose == {"model": 2}


def test_a_case_may_label_its_steps_alone(evaluate):
    cases = [{"input": {"faults": faults}, "steps": {"b": 2}} for faults in (["c"], ["a"])]
    assert [run.outcome for run in evaluate(cases, chain).runs] == ["correct", "silent_errors"]
