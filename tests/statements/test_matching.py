"""Which lines code matches by itself, and which it will not guess."""

from datetime import date

import pytest

from schemas.payables import Records, Supplier
from schemas.statements import Line
from steps.statements.candidates import find_candidates

ACCOUNT, OTHER_ACCOUNT = "DE89370400440532013000", "GB82WEST12345698765432"


@pytest.fixture
def find(ledger, book):
    ledger.add(Records(suppliers=[Supplier(name="Larkmoor Tools Ltd", ibans=[ACCOUNT])]))
    book("Larkmoor Tools Ltd", "LT-1001", "100.00")
    book("LARKMOOR TOOLS", "LT-1002", "250.00")
    book("Larkmoor Tools Ltd", "CN-7", "-30.00")
    book("Larkmoor Tools Ltd", "LT-1090", "77.00", issue_date=date(2026, 5, 1))
    book("Fernhollow Labs", "17", "60.00")
    book("Fernhollow Labs", "18", "60.00")
    book("Öllerbach Optik GmbH", "R-2026-0042", "90.00", currency="CHF")

    def candidates(text, amount, **more):
        line = Line(day=date(2026, 4, 2), amount=amount, text=text, **{"currency": "EUR"} | more)
        return find_candidates(line, None, None, ledger)

    return candidates


@pytest.mark.parametrize(
    ("text", "amount", "more", "numbers"),
    [
        ("Transfer lt 1001", 100, {}, ["LT-1001"]),
        ("LARKMOOR TOOLS", 250, {}, ["LT-1002"]),
        ("Transfer", 250, {"iban": ACCOUNT}, ["LT-1002"]),
        ("LT-1001 LT1002", 350, {}, ["LT-1001", "LT-1002"]),
        ("LT-1001", 70, {}, ["LT-1001", "CN-7"]),
        ("Larkmoor Tools, March 2026", 320, {}, ["LT-1001", "LT-1002", "CN-7"]),
        ("Larkmoor inv 1002", 250, {}, ["LT-1002"]),
        ("Fernhollow Labs no. 18", 60, {}, ["18"]),
        ("Larkmoor Tools refund", -30, {}, ["CN-7"]),
        ("R 2026/42", 90, {"currency": "CHF"}, ["R-2026-0042"]),
    ],
)
def test_a_sum_with_a_number_or_a_payee_is_certain(find, text, amount, more, numbers):
    found = find(text, amount, **more)
    assert (found.doubt, [bill.number for bill in found.bills]) == (None, numbers)


@pytest.mark.parametrize(
    ("text", "amount", "more", "doubt"),
    [
        ("Cash", 100, {}, "neither"),
        ("Larkmoor Golf Club", 100, {}, "neither"),
        ("Locker 17", 60, {}, "neither"),
        ("LT-10011", 100, {}, "neither"),
        ("Fernhollow Labs", 60, {}, "more than one way"),
        ("Fernhollow Labs 17.03.2026", 60, {}, "more than one way"),
        ("Fernhollow Labs 17 March", 60, {}, "more than one way"),
        ("Larkmoor Tools LT-0990", 100, {}, "gives the number 0990"),
        ("Larkmoor Tools LT-1002", 100, {}, "have 250.00 EUR open"),
        ("LT-1001", 350, {}, "have 100.00 EUR open"),
        ("Fernhollow Labs LT-1001", 100, {}, "points to"),
        ("Larkmoor Tools", 77, {}, "No open bills"),
        ("Larkmoor Tools LT-1001", 100, {"iban": OTHER_ACCOUNT}, "not on file"),
        ("Öllerbach Optik R-2026-0042", 90, {}, "another currency"),
    ],
)
def test_anything_less_is_in_doubt_and_no_model_can_lift_that(find, text, amount, more, doubt):
    found = find(text, amount, **more)
    assert doubt in found.doubt
    assert found.payees == {}


@pytest.mark.parametrize("text", ["DD LARKMOOR", "LRKMR TLS", "LARK TOO"])
def test_a_shortened_name_with_a_sum_is_for_the_model(find, text):
    found = find(text, 100)
    assert found.doubt
    assert [bill.number for bill in found.payees["Larkmoor Tools Ltd"]] == ["LT-1001"]


def test_a_short_number_that_is_not_open_keeps_its_twin_from_being_paid(find, book):
    book("Quillon Press", "31", "45.00")
    assert "gives the number 30" in find("Quillon Press invoice 30", 45).doubt
