"""Statements as banks export them."""

import re
from datetime import date, datetime
from decimal import Decimal

import pytest
from openpyxl import Workbook

from handrail import InputError
from schemas.settings import Payables, Statements
from steps.statements.reading import read_statement

MEANT = [
    (date(2026, 4, 2), Decimal("1234.50"), "EUR", "Müller KG R-17"),
    (date(2026, 4, 14), Decimal("-80.00"), "EUR", "Refund"),
]
PLAIN = "Date,Text,Amount\n2026-04-02,Müller KG R-17,-1234.5\n2026-04-14,Refund,80\n"


@pytest.fixture
def read(tmp_path):
    def lines(text, encoding="utf-8", **bank):
        (file := tmp_path / "bank.csv").write_bytes(text.encode(encoding))
        return read_statement(file, Statements(**bank), Payables()).lines

    return lines


def brief(lines):
    return [(one.day, one.amount, one.currency, one.text) for one in lines.values()]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "Konto;DE02 1203\nSaldo;9,00\n\nBuchung;Empfänger;Verwendungszweck;Saldo;Währung;Betrag;"
        "Währung\n02.04.26;Müller KG;R-17;1,00;EUR;-1.234,50;EUR\n"
        "14.04.26;;Refund;81,00;EUR;80,00;EUR\n30.04.26;;Endsaldo;;EUR;81,00;EUR\n",
        "Date,Details,Paid out,Paid in\n,Balance brought forward,,5.00\n"
        '02/04/2026,Müller KG R-17,"€1,234.50",0.00\n14/04/2026,Refund,,80.00\n'
        "Total,,1234.50,80.00\nCall us about any error.\n",
        "Posting Date,Description,Amount (EUR),Status\n04/02/2026,Müller KG R-17,(1234.50),\n"
        "04/14/2026,Refund,+80.00,\n04/15/2026,Taxi,-9.00,PENDING\n",
        "Datum;Naam / Omschrijving;Af Bij;Bedrag (EUR);Mededelingen\n"
        "20260402;Müller KG;Af;1234,50;R-17\n20260414;Refund;Bij;80,00;\n",
        "Date opération;Libellé;Débit;Crédit\n2 avril 2026;Müller KG R-17;-1 234,50;\n"
        "14 avril 2026;Refund;;80,00\n",
        "DATE\tNARRATIVE\tAMOUNT\n02-Apr-2026\tMüller KG R-17\t1,234.50 DR\n"
        "2026-04-14T09:30:00Z\tRefund\t80.00 CR\n",
        "Fecha,Concepto,Importe,Saldo\n2026-04-01,Apertura,,9\n"
        "2026-04-02,Müller KG R-17,-1234.50,1\n2026-04-14,Refund,80,2\n",
        "Date,Text,Amount,D/C\n2026-04-02,Müller KG R-17,1234.50,D\n2026-04-14,Refund,80,C\n",
    ],
)
def test_every_layout_gives_the_same_lines_under_the_same_keys(read, text):
    assert brief(lines := read(text, "cp1252")) == MEANT
    assert list(lines) == list(read(PLAIN))


def test_the_key_of_a_line_never_changes(read):
    assert next(iter(read(PLAIN))) == "2026-04-02-8453aaaac541-1"


def test_a_workbook_is_read_with_its_dates_and_numbers(tmp_path):
    book = Workbook()
    for row in (
        ["April"],
        ["Date", "Payee", "Amount"],
        [datetime.fromisoformat("2026-04-02 09:30"), "Müller KG R-17", -1234.5],
        [date(2026, 4, 14), "Refund", 80],
    ):
        book.active.append(row)
    book.save(file := tmp_path / "bank.xlsx")

    assert brief(read_statement(file, Statements(), Payables()).lines) == MEANT


def test_a_debit_with_the_other_sign_is_money_back(read):
    lines = read("Date,Text,Debit\n2026-04-02,A,5.00\n2026-04-03,B,6.00\n2026-04-04,A,-5.00")
    assert [one.amount for one in lines.values()] == [5, 6, -5]
    with pytest.raises(InputError, match="unclear which are reversals"):
        read("Date,Text,Debit\n2026-04-02,A,5.00\n2026-04-04,A,-5.00")


def test_a_payee_called_total_is_no_row_of_totals(read):
    lines = read("Date,Text,Amount\n2026-04-02,TOTAL 4417,-60.00\n2026-04-03,Total,-9.00")
    assert [one.amount for one in lines.values()] == [60, 9]


@pytest.mark.parametrize("day", ["2026-04-30", "30 Apr 2026"])
def test_the_balance_of_a_bill_is_a_payment_and_that_of_the_account_is_not(read, day):
    texts = ["Balance 4471", "Solde 20418", "Kontostand am 30.04.2026", "Closing balance 2026"]
    texts += ['"Saldo 1.234,56"', "Balance 30/04"]
    rows = "".join(f"{day},{text},-60.00\n" for text in texts)
    assert [one.text for one in read(f"Date,Text,Amount\n{rows}").values()] == texts[:2]


@pytest.mark.parametrize(
    ("status", "is_made"),
    [
        ("Card spending", True),
        ("Umsatz gebucht", True),
        ("Umsatz vorgemerkt", False),
        ("Refuse collection", True),
        ("PaymentPending", False),
        ("Rejected", False),
        ("Rejeté", False),
    ],
)
def test_only_a_payment_that_the_bank_has_made_is_a_line(read, status, is_made):
    lines = read(f"Date,Text,Amount,Info\n2026-04-02,A,-1.00,\n2026-04-02,B,-2.00,{status}")
    assert [one.text for one in lines.values()] == ["A", "B"][: 1 + is_made]


def test_the_currency_comes_from_a_column_a_sign_or_the_heading(read):
    rows = "2026-04-02,A,-$1,usd\n2026-04-02,B,-£1,\n2026-04-02,C,-1,"
    lines = read(f"Date,Text,Amount (CHF),Currency\n{rows}")
    assert [one.currency for one in lines.values()] == ["USD", "GBP", "CHF"]


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        ("03/04/2026,A,-1.00", "Line 2 of bank.csv has the day '03/04/2026', which may be"),
        ("2026-04-02,A,-1.234", "which may be"),
        ("2026-04-02,A,1.00", "Set money_out"),
        ("2026-04-02,A,", "has no amount"),
        (",A,-1.00", "has no day"),
        ("2026-04-02,A,-$1.00", "add a column 'currency'"),
        ("2026-04-31,A,-1\n2026-04-02,A,much", "not a date. Line 3 of bank.csv has 'much'"),
    ],
)
def test_what_is_ambiguous_or_missing_is_refused(read, rows, fault):
    with pytest.raises(InputError, match=re.escape(fault)):
        read(f"Date,Text,Amount\n{rows}")


def test_settings_settle_what_the_file_leaves_open(read):
    lines = read("Date,Text,Amount\n03/04/2026,A,1.00", day_first=False, money_out="positive")
    assert brief(lines) == [(date(2026, 3, 4), 1, "EUR", "A")]
