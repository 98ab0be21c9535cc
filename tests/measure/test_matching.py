import pytest

from flows.read_invoice import read_invoice
from handrail import DefinitionError, InputError
from handrail.measure.evaluation.labels import Labels
from tests.measure.reading import reader

RECEIPT = {"shop": "Ash & Sons", "total": "10.50", "number": "007", "paid": True, "day": None}
INVOICE = {
    "kind": "invoice",
    "supplier": "Quellbach Feinoptik GmbH",
    "net": "100.00",
    "tax": "19.00",
    "total": "119.00",
    "amount_due": None,
    "charges": [],
    "lines": [
        {"description": "Lens", "amount": "60.00"},
        {"description": "Cap", "amount": "40.00"},
    ],
}
CREDIT = INVOICE | {"kind": "credit_note"}


def wrong_fields(flow, expected, actual):
    return [one.field for one in Labels(flow).result.match(expected, actual).mismatches]


@pytest.mark.parametrize(
    ("expected", "wrong"),
    [
        ({"total": 10.5}, []),
        ({"total": "10.500"}, []),
        ({"total": "10.51"}, ["total"]),
        ({"total": "-10.50"}, ["total"]),
        ({"number": "7"}, ["number"]),
        ({"number": None}, ["number"]),
        ({"day": "2026-01-01"}, ["day"]),
        ({"day": None}, []),
        ({"paid": 1}, ["paid"]),
        ({"shop": "ASH & SONS"}, ["shop"]),
        ({"items": [1, 2]}, []),
        ({"items": [2, 1]}, ["items.0", "items.1"]),
        ({"items": [1]}, ["items"]),
    ],
)
def test_by_default_labelled_fields_must_be_equal(expected, wrong):
    assert wrong_fields(reader(), expected, RECEIPT | {"items": ["1.00", "2.00"]}) == wrong


def test_a_workflow_declares_how_its_fields_are_compared():
    def near(expected, actual):
        return abs(float(expected) - float(actual)) < 0.02

    rules = {"shop": "words", "items": "any_order", "number": "ignore", "total": near}
    flow, actual = reader(compare=rules), RECEIPT | {"items": ["1", "2", "2"]}
    close = {"shop": "ASH, SONS", "items": [2, 1, 2], "number": "8", "total": "10.51"}
    far = {"shop": "Ash", "items": [2, 1, 1], "number": "8", "total": "10.60"}

    assert wrong_fields(flow, close, actual) == []
    assert wrong_fields(flow, far, actual) == ["shop", "items", "total"]


def test_a_rule_that_is_unknown_misspelt_or_broken_is_named():
    with pytest.raises(DefinitionError, match="no rule 'fuzzy'"):
        reader(compare={"shop": "fuzzy"})
    with pytest.raises(DefinitionError, match="names 'shops'"):
        Labels(reader(compare={"shops": "words"}))
    with pytest.raises(InputError, match="The rule for 'shop' raised ZeroDivisionError"):
        wrong_fields(reader(compare={"shop": lambda *_: 1 / 0}), {"shop": "Ash"}, RECEIPT)


def lines(*amounts):
    return [{"description": "Other words", "amount": amount} for amount in amounts]


@pytest.mark.parametrize(
    ("expected", "actual", "wrong"),
    [
        ({"supplier": "QUELLBACH FEINOPTIK"}, INVOICE, []),
        ({"supplier": "Quellbach GmbH"}, INVOICE, ["supplier"]),
        ({"lines": lines("40", "60")}, INVOICE, []),
        ({"lines": lines("50", "50")}, INVOICE, ["lines"]),
        ({"lines": lines("60")}, INVOICE, ["lines"]),
        ({"total": "-119"}, INVOICE, ["total"]),
        ({"total": "-119", "net": "-100", "lines": lines("-60", "-40")}, CREDIT, []),
        ({"total": "-119", "net": "100"}, CREDIT, ["net"]),
        ({"total": "119", "kind": "invoice"}, CREDIT, ["kind"]),
    ],
)
def test_an_invoice_is_right_by_its_amounts_signs_and_whole_supplier(expected, actual, wrong):
    assert wrong_fields(read_invoice, expected, actual) == wrong
