from datetime import date
from decimal import Decimal

import pytest

from handrail import DefinitionError
from handrail.checks import occurs_in, totals_reconcile


def bill(lines, net, tax, total, charges=()):
    return {
        "lines": [{"amount": amount} for amount in lines],
        "charges": [{"amount": amount} for amount in charges],
        "net": net,
        "tax": tax,
        "total": total,
    }


def faulted(problems):
    return [problem.field for problem in problems]


@pytest.mark.parametrize(
    "value",
    [
        bill(["60", "40"], "100", "19", "119"),
        bill(["71.40", "47.60"], "100", "19", "119"),
        bill(["60", "40"], None, None, "100"),
        bill(["60", "40"], None, "19", "119"),
        bill(["110"], "100", "19", "124", charges=["-10", "5"]),
        bill(["-100"], "-100", "-19", "-119"),
        bill([0.1, 0.2], 0.3, None, 0.3),
    ],
)
def test_sums_that_add_up_pass(value):
    assert totals_reconcile()(value) == []


@pytest.mark.parametrize(
    ("value", "fields"),
    [
        (bill(["60", "40"], "100", "19", "129"), ["total"]),
        (bill(["60"], "100", "19", "119"), ["lines"]),
        (bill(["60", "40", "100"], "100", "19", "119"), ["lines"]),
        (bill(["100"], "100", None, "119"), ["total"]),
        (bill(["100"], "100", "19", None), ["total"]),
        (bill(["100", None], "100", "19", "119"), ["lines.1.amount"]),
        (bill(["110"], "100", "19", "109", charges=["-10"]), ["lines"]),
    ],
)
def test_sums_that_do_not_add_up_are_named(value, fields):
    assert faulted(totals_reconcile()(value)) == fields


def test_the_room_for_rounding_grows_with_the_lines():
    assert totals_reconcile()(bill(["1.00"] * 23, "23.09", None, "23.09")) == []
    assert faulted(totals_reconcile()(bill(["23.00"], "23.09", None, "23.09"))) == ["lines"]
    assert faulted(totals_reconcile()(bill(["1.00"] * 23, "23.20", None, "23.20"))) == ["lines"]


def test_totals_can_go_by_other_names_but_never_pass_for_lack_of_fields():
    receipt = {"items": [{"price": 2}, {"price": 3}], "sum": 6}

    (problem,) = totals_reconcile(total="sum", lines="items", amount="price")(receipt)
    assert problem.message == "The items add up to 5, but the sum is 6."
    with pytest.raises(DefinitionError, match="needs the field 'total'"):
        totals_reconcile()(receipt)


SOURCE = "MÜLLER & SÖHNE GmbH, Nr. RE-20417 vom 3. März 2024\nToner 12,50\nSumme 1.234,50 €"


def test_values_occur_in_the_source_however_they_are_written():
    value = {
        "supplier": "Müller & Söhne GmbH",
        "day": date(2024, 3, 3),
        "day_as_json": "2024-03-03",
        "total": Decimal("1234.5"),
        "lines": [{"amount": "12.50"}],
        "note": None,
    }
    assert occurs_in(SOURCE)(value) == []


@pytest.mark.parametrize("invented", ["RE-204", "Meier", "1250", Decimal("234.50"), "2024-03-04"])
def test_an_invented_value_or_a_part_of_a_real_one_does_not_occur(invented):
    assert faulted(occurs_in(SOURCE)({"lines": [{"x": invented}]})) == ["lines.0.x"]


def test_only_the_named_fields_must_occur_and_a_misspelt_name_is_an_error():
    value = {"kind": "invoice", "lines": [{"amount": 12.5}, {"amount": 7}]}

    assert faulted(occurs_in(SOURCE, ["lines.*.amount"])(value)) == ["lines.1.amount"]
    with pytest.raises(DefinitionError, match=r"'lines\.0\.amout'"):
        occurs_in(SOURCE, ["lines.*.amout"])(value)
