"""Wrong wiring is refused as a workflow is defined, with the line and the fix."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import pytest

from handrail import (
    DefinitionError,
    Policy,
    after,
    approve,
    check,
    each,
    effect,
    loop,
    model,
    step,
    when,
    workflow,
)
from tests.engine.bills import GOOD, LEDGER, Bill, adds_up, draft, extract, over, post


@step
def text() -> str:
    return "a bill"


@step
def bill() -> Bill:
    return Bill(**GOOD)


@step
def maybe() -> Bill | None:
    return None


@step
def bills() -> list[Bill]:
    return []


@step
def colour() -> Literal["red", "green"]:
    return "red"


@step
def anything(value):
    return value


@check
def short(value: str) -> None:
    return None


@dataclass
class Box:
    content: object


def is_none():
    found = maybe()
    if found is None:
        return 0
    return 1


def is_none_in_a_function_of_ours():
    def choose(found):
        return text() if found is not None else ""

    return choose(maybe())


def leaks_from_an_arm():
    leaked = []
    when(maybe(), lambda: leaked.append(text()))
    return leaked


def pays_at_once():
    drafted = bill()
    approve(drafted)
    return post(drafted)


def pays_a_copy():
    drafted = bill()
    return approve(drafted), post(draft(drafted.total))


def pays_the_unedited():
    drafted = bill()
    return post(after(approve(drafted), drafted))


def pays_past_a_branch():
    drafted = bill()
    return when(maybe(), lambda: approve(drafted)), post(drafted)


def pays_each_unapproved():
    drafted = bills()
    return each(drafted, approve, name="ask"), each(drafted, post)


def pays_after_one_of_two_approvals():
    drafted = bill()
    return post(approve(drafted, name="manager")), approve(drafted, name="controller")


def asks_for_each_effect_apart():
    drafted = bill()
    return post(approve(drafted, name="first")), post.named("copy")(approve(drafted, name="second"))


def waits_for_both_approvals():
    drafted = bill()
    return post(after(approve(drafted, name="manager"), approve(drafted, name="controller")))


def forgets_the_approval():
    approve(text())
    return post(bill())


def forgets_the_check():
    extract(text())


REFUSED = [
    (lambda: 1 if maybe() else 0, "Use when"),
    (lambda: [item for item in bills()], "Use each"),  # noqa: C416
    (lambda: text() == "x", "Compare in a @step"),
    (lambda: bill().total + 1, "computing in a @step"),
    (lambda: len(bills()), "computing in a @step"),
    (lambda: f"{text()}", "put into a string"),
    (lambda: text().upper(), r"method \.upper\(\)"),
    (lambda: anything(1).upper(), "called as a method"),
    (is_none, "`found is None` tests a placeholder"),
    (is_none_in_a_function_of_ours, "tests a placeholder"),
    (lambda: maybe() is None, "tests a placeholder"),
    (lambda: Bill(net=0, tax=0, total=bill().total), r"Bill\(\.\.\.\) is built from"),
    (lambda: anything(Box(text())), r"Box\(\.\.\.\) is built from"),
    (lambda: bill().totl, "Bill has no field 'totl'"),
    (lambda: maybe().total, "may be None"),
    (lambda: post(text()), "takes Bill as 'bill', but is given str"),
    (lambda: post(maybe()), r"is given Bill \| None"),
    (lambda: draft("lots"), "takes Decimal as 'total'"),
    (lambda: draft(), "missing a required argument"),
    (lambda: anything(object()), "cannot be stored as JSON"),
    (lambda: post(bill(), LEDGER), "never journalled"),
    (lambda: post(extract(text())), "used unchecked"),
    (lambda: extract(text()), "used unchecked"),
    (lambda: extract(text()).total, "used unchecked"),
    (lambda: approve([extract(text())]), "used unchecked"),
    (forgets_the_check, "has no check"),
    (lambda: extract(text()).checked_by(adds_up), r"Write adds_up\(\.\.\.\)"),
    (lambda: extract(text()).checked_by(short()), "is for str, but is put on Bill"),
    (lambda: [post(bill()), post(bill())], r'post\.named\("\.\.\."\)'),
    (lambda: [approve(text()), approve(text())], "name of its own"),
    (lambda: when(bill().total, text), "given a number"),
    (lambda: when(maybe(), text()), "must be a function"),
    (lambda: when(colour(), {"red": text}), "no arm for 'green'"),
    (lambda: when(colour(), {"blue": text}, otherwise=text), "cannot be"),
    (lambda: each(text(), anything), "needs a list"),
    (lambda: loop(text(), lambda _: bill(), until=bool, at_most=2), "must return the type"),
    (lambda: loop(text(), anything, until=bool, at_most=0), "constant bound"),
    (leaks_from_an_arm, "used outside the when"),
    (pays_at_once, "would not wait"),
    (pays_a_copy, "would not wait"),
    (pays_the_unedited, "would not wait"),
    (pays_past_a_branch, "would not wait"),
    (pays_each_unapproved, "would not wait"),
    (pays_after_one_of_two_approvals, "would not wait for controller"),
    (forgets_the_approval, "Nothing depends on this approval"),
    (lambda: approve(bill(), ask_if=[]), "would never ask"),
    (lambda: approve(bill(), editable=["total"]), "an edit must face a check"),
    (lambda: approve(bill(), editable=["totl"], checks=[adds_up()]), "no field 'totl'"),
]


@pytest.mark.parametrize(("body", "why"), REFUSED, ids=[why for _, why in REFUSED])
def test_wrong_wiring_is_refused_with_its_line(body, why):
    with pytest.raises(DefinitionError, match=rf"test_tracing\.py:\d+: .*{why}"):
        workflow(body)


def test_the_line_is_that_of_the_fault():
    with pytest.raises(DefinitionError, match=f":{is_none.__code__.co_firstlineno + 2}: "):
        workflow(is_none)


def asks_only_for_large_ones():
    drafted = bill()
    return when(maybe(), lambda: post(approve(drafted)), otherwise=lambda: post(drafted))


def tests_a_constant(limit=None):
    def wire():
        return approve(bill()) if limit is None else approve(bill(), ask_if=[over(limit)])

    return wire


tests_a_constant.__test__ = False


@pytest.mark.parametrize(
    "body",
    [
        asks_only_for_large_ones,
        tests_a_constant(),
        lambda: when(maybe(), lambda found: post(found)),
        lambda: post(after(approve(text()), bill())),
        asks_for_each_effect_apart,
        waits_for_both_approvals,
        lambda: each(bills(), lambda item: post(approve(item))),
        lambda: anything({"nested": [(text(), 1)], "first": bills()[0].total}),
        lambda: loop(maybe(), lambda _: bill(), until=lambda state: state is not None, at_most=2),
    ],
)
def test_sound_wiring_is_accepted(body):
    assert workflow(body).nodes


def test_the_return_type_must_hold():
    def flow() -> int:
        return text()

    with pytest.raises(DefinitionError, match="declared to return int, but returns str"):
        workflow(flow)


@pytest.mark.parametrize(
    ("declare", "why"),
    [
        (lambda: effect(retries=1)(lambda: None), "could do it twice"),
        (lambda: effect(lookup=lambda bil: None)(lambda bill: None), "takes 'bil'"),
        (lambda: model(lambda: "prompt"), "needs the schema"),
        (lambda: model({"type": "nonsense"})(lambda: ""), "not a valid JSON Schema"),
        (lambda: Policy(overdue="approve"), "cannot 'approve'"),
        (lambda: approve(1), "only in the body of a @workflow"),
        (lambda: workflow(lambda: text())(), r"handrail\.run"),
        (lambda: post(bill()), "pass it one of your own"),
    ],
)
def test_a_wrong_declaration_names_the_fix(declare, why):
    with pytest.raises(DefinitionError, match=why):
        declare()


def test_outside_a_workflow_steps_are_plain_functions():
    assert post(draft(Decimal(5)), ledger=[]) == 1
    assert extract("this") == "Extract: this"
    assert (over(200)(bill()), over(5)(bill())) == (None, "It is over 5.")


def test_the_fingerprint_follows_the_wiring_alone():
    one, same = workflow(lambda: post(bill())), workflow(lambda: post(bill=bill()))

    assert (
        one.fingerprint == same.fingerprint != workflow(lambda: post(approve(bill()))).fingerprint
    )


def test_a_match_or_a_test_of_type_on_a_placeholder_is_refused():
    def matches(flag: bool):
        match flag:
            case True:
                return 1

    def sorts(value: int | str):
        return 1 if isinstance(value, int) else 2

    for body, test in ((matches, "match flag"), (sorts, r"isinstance\(value, int\)")):
        with pytest.raises(DefinitionError, match=f"`{test}` tests a placeholder"):
            workflow(body)
