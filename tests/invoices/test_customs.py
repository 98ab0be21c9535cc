"""One invoice, with the habits of this or that billing program."""

import pytest

from tests.invoices.paperwork import INVOICE, varied
from tests.invoices.readings import outcome_of

DATED = "Invoice date:  9 March 2026"
SUMS = INVOICE[INVOICE.index("Subtotal") :]
HEADER = INVOICE[INVOICE.index("Description") : INVOICE.index("Copy paper")]


@pytest.fixture
def read(tmp_path):
    return lambda *changes: outcome_of(tmp_path / "invoice.txt", varied(*changes))


@pytest.mark.parametrize(
    "dated",
    [
        "Invoice date / Delivery date:  9 March 2026",
        "Limerick, den 9. März 2026",
        "Fait à Limerick, le 9 mars 2026",
    ],
)
def test_the_issue_date_is_found(read, dated):
    assert read((DATED, dated)).passed("issue_date") == ("2026-03-09",)


def test_a_credit_note_may_give_the_date_of_the_invoice_that_it_corrects(read):
    credit = [("INVOICE", "CREDIT NOTE"), ("Invoice no", "Credit note no")]

    assert read(*credit).passed("issue_date") == ("2026-03-09",)
    assert read(*credit, ("Due date: ", "Tax point:")).doubted == {"issue_date"}


def test_a_number_sign_alone_labels_the_number(read):
    changes = [("INVOICE\n", ""), ("Ltd\n14", "Ltd     INVOICE\nQuay House\nDock Road\n14")]
    assert read(*changes, ("Invoice no:", "#        :")).passed("number") == ("TM-20500",)


@pytest.mark.parametrize(
    "sums",
    [
        "Subtotal   421.70\nIGST23 (23%)   96.99\nTotal   EUR 518.69\n",
        "Total HT   421.70\nTVA 23%   96.99\nTotal toutes taxes comprises   EUR 518.69\n",
        "Total   EUR 518.69\n\nRate   Subtotal (excl. VAT)   VAT subtotal\n"
        "23%    421.70                 96.99\n",
    ],
)
def test_the_tax_is_found(read, sums):
    assert read((SUMS, sums)).passed("net", "tax", "total") == ("421.70", "96.99", "518.69")


def test_a_line_that_announces_the_total_is_no_item(read):
    outcome = read((HEADER, "We will collect   518.69\n\nWhat   How many   How much\n"))
    assert outcome.passed("lines") == (["196.00", "172.00", "53.70"],)


def test_a_payment_slip_is_addressed_to_the_seller(read):
    slip = f"{SUMS}\nPAYMENT ADVICE\n\nTo: Tallowmere Office Supplies Ltd\n"
    assert read((SUMS, slip)).passed("supplier") == ("Tallowmere Office Supplies Ltd",)
