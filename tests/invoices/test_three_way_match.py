from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.invoice import Invoice, Line
from schemas.payables import Bill, BillLine, Order, OrderLine, Receipt
from schemas.settings import Payables
from steps.ledger.names import may_be_same
from steps.payables.bills import draft_bill
from steps.payables.orders import compare

ORDER = Order(
    reference="PO-1",
    supplier="Larkmoor Ltd",
    currency="EUR",
    lines=[
        OrderLine(description="Cap screws M4", quantity=100, unit_price=2),
        OrderLine(description="Lathe", quantity=1, unit_price=9000),
        OrderLine(description="Training day", quantity=2, unit_price=500, needs_receipt=False),
    ],
)
HEAD = {"supplier": "Larkmoor", "currency": "EUR", "order_reference": "po 1"}


def bill(*lines, extra=0):
    items = [BillLine(description=name, quantity=count, amount=sum) for name, count, sum in lines]
    return Bill(**HEAD, lines=items, total=sum(item.amount for item in items) + Decimal(extra))


def screws(count, amount=None):
    return bill(("Cap screws M4", count, amount or count * 2))


def found(bill, *earlier, screws_received=100, **rules):
    receipts = [
        Receipt(reference="GR-1", order="PO-1", description=name, quantity=count)
        for name, count in (("Cap screws M4", screws_received), ("Lathe", 1))
    ]
    return [one.kind for one in compare(bill, ORDER, receipts, earlier, Payables(**rules))]


@pytest.mark.parametrize(
    ("billed", "kinds"),
    [
        (screws(40), []),
        (screws(100, "204.00"), []),
        (screws(100, "204.01"), ["unit_price"]),
        (screws(100, "150.00"), ["unit_price"]),
        (bill(("Lathe", 1, "9025.00")), []),
        (bill(("Lathe", 1, "9025.01")), ["unit_price"]),
        (screws(101), ["quantity"]),
        (bill(("Cap screws M4", 60, 120), ("Cap screws M4", 60, 120)), ["quantity"]),
        (bill(("Cap screws M4", None, 202)), ["quantity"]),
        (bill(("Art. 5512 CAP SCREWS M4, zinc plated, DIN 912", 100, 200)), []),
        (bill(("Cap screws M5", 100, 200)), ["item"]),
        (bill(("Cap screws M4", 10, 20), extra=15), ["charges"]),
        (bill(("Cap screws M4", 10, 20), ("Discount", None, -2)), []),
        (bill(("Cap screws M4", 10, 25), extra=4000), ["unit_price", "charges"]),
        (bill(("Training day", 2, 1000)), []),
        (bill(extra=10_200), []),
        (bill(extra=10_226), ["net"]),
    ],
)
def test_a_bill_passes_only_within_both_tolerances(billed, kinds):
    assert found(billed) == kinds


def test_goods_must_have_been_received():
    assert found(screws(60), screws_received=60) == []
    assert found(screws(61), screws_received=60) == ["quantity_received"]
    assert found(screws(31), screws(30), screws_received=60) == ["quantity_received"]
    assert found(bill(extra=10_200), screws_received=60) == ["net_received"]
    assert found(screws(61), screws_received=60, receipts=False) == []


def test_no_difference_hides_another():
    assert found(screws(101), screws_received=0) == ["quantity", "quantity_received"]
    assert found(screws(100, 300), bill(extra=10_200)) == ["unit_price", "net"]
    assert found(screws(101).model_copy(update={"supplier": "Other"})) == ["supplier", "quantity"]


@pytest.mark.parametrize(("billed", "kinds"), [("Cable 15 m", ["item"]), ("CABLE 1,5m", [])])
def test_a_decimal_mark_is_part_of_an_items_name(billed, kinds):
    cable = OrderLine(description="Cable 1.5 m", quantity=1, unit_price=2, needs_receipt=False)
    order = ORDER.model_copy(update={"lines": [cable]})
    assert [one.kind for one in compare(bill((billed, 1, 2)), order, [], [], Payables())] == kinds


def test_a_surplus_may_be_allowed_but_must_still_be_received():
    assert found(screws(105), screws_received=105, quantity_percent=5) == []
    assert found(screws(105), quantity_percent=5) == ["quantity_received"]


def test_earlier_bills_of_the_order_count_and_no_others():
    elsewhere = screws(60).model_copy(update={"order_reference": "PO-2"})
    assert found(screws(40), screws(60), elsewhere) == []
    assert found(screws(41), screws(60)) == ["quantity"]
    assert found(screws(100), bill(extra=10_200)) == ["net"]


def test_a_credit_for_returned_goods_frees_their_quantity_and_one_on_the_price_does_not():
    assert found(screws(10), screws(100), screws(10, -20)) == []
    assert found(screws(10), screws(100), screws(100, -20)) == ["quantity"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 70), st.integers(0, 600), st.booleans()), max_size=12))
def test_no_way_of_splitting_bills_gets_more_than_one_tolerance(parts):
    booked = [bill(("Lathe", 1, 9000), ("Training day", 2, 1000))]
    for count, cents, with_lines in parts:
        amount = count * 2 + Decimal(cents) / 100
        part = screws(count, amount) if with_lines else bill(extra=amount)
        if not found(part, *booked, screws_received=80):
            booked.append(part)
    assert sum(one.total for one in booked) <= 10_160 + 25


@pytest.mark.parametrize(
    ("kind", "line", "tax", "total", "booked"),
    [
        ("invoice", 200, 40, 240, (200, 240)),
        ("invoice", 240, 40, 240, (200, 240)),
        ("credit_note", 200, 40, 240, (-200, -240)),
        ("credit_note", -200, -40, -240, (-200, -240)),
        ("credit_note", 200, -40, -240, (-200, -240)),
        ("invoice", -200, -40, -240, (-200, -240)),
        ("invoice", -5, 12, 7, (-5, 7)),
    ],
)
def test_lines_are_booked_before_tax_and_each_sign_is_set_once(kind, line, tax, total, booked):
    lines = [Line(description="Screws", amount=line)]
    drafted = draft_bill(Invoice(**HEAD, kind=kind, tax=tax, total=total, lines=lines)).bill
    assert (drafted.lines[0].amount, drafted.total) == booked


@pytest.mark.parametrize(
    ("number", "day", "total", "alike"),
    [
        ("inv 2026/42", 9, 7, True),
        ("INV20260042", 9, 7, True),
        ("INV-2O26-OO42", 9, 7, True),
        ("2026-42 COPY", 9, 5, True),
        ("0042", 1, 5, True),
        (None, 1, 5, True),
        (None, 2, 5, False),
        ("INV-2026-0043", 1, 5, False),
        ("CN-2026-0042", 1, -5, False),
    ],
)
def test_a_duplicate_is_seen_through_a_changed_number(number, day, total, alike):
    booked = Bill(**HEAD, number="INV-2026-0042", issue_date=date(2026, 3, 1), total=5)
    new = Bill(**HEAD, number=number, issue_date=date(2026, 3, day), total=total)

    assert may_be_same(new, booked) == alike
    assert not may_be_same(new.model_copy(update={"supplier": "Fernhollow"}), booked)
