"""`read_invoice`, with a scripted model."""

import json
from datetime import date
from decimal import Decimal

import pytest

from flows.read_invoice import read_invoice
from handrail import DecisionError
from handrail.testing import ScriptedModel
from schemas.invoice import Invoice
from tests.invoices.paperwork import INVOICE, PROJECT, SAMPLES, chooser, picking, varied

CASES = [json.loads(line) for line in (SAMPLES / "cases.jsonl").read_text("utf-8").splitlines()]
PUBLIC = PROJECT.parent / "shared" / "data" / "invoices-pdf"

SUMS = "Subtotal     421.70\nVAT 23%       96.99\nTotal    EUR 518.69\n"
TONER = "Toner cartridge, black             2        86.00     172.00\n"
HEADER = "Description                      Qty   Unit price     Amount\n"


@pytest.fixture
def read(start, saved):
    return lambda text, model=None: start(model).run(read_invoice, document=saved(text))


def doubted(run):
    assert run.status == "waiting"
    return {problem.field for problem in run.tasks[0].problems}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_each_sample_is_read_as_it_was_made(start, case):
    run = start().run(read_invoice, document=SAMPLES / case["input"]["document"])

    assert run.status == "completed"
    assert run.output.model_dump(mode="json", include=set(case["expected"])) == case["expected"]


def test_a_pdf_goes_to_the_model_with_the_prompt(start):
    model, sample = chooser(), SAMPLES / CASES[0]["input"]["document"]
    start(model).run(read_invoice, document=sample)

    (attached,) = model.requests[0].messages[-1].attachments
    assert attached.read_bytes() == sample.read_bytes()


def test_what_the_page_calls_something_else_is_never_offered(read):
    model = chooser()
    read(INVOICE, model)

    fields = model.requests[0].schema["properties"].values()
    offered = {option for field in fields for option in field["enum"]}
    assert {"Tallowmere Office Supplies Ltd", "TM-20500", "2026-03-09", "518.69"} <= offered
    assert not offered & {"Fernhollow Labs Ltd", "40417", "PO-7101", "2026-04-08", "421.70"}


def test_a_wrong_choice_is_caught_and_the_retry_asks_in_another_way(read):
    model = chooser(place=-1)
    run = read(varied(("INVOICE\n", "INVOICE\nRoute 7731\n")), model)

    first, second = (request.schema["properties"]["number"]["enum"] for request in model.requests)
    assert (first, second) == (["TM-20500", "7731"], ["TM-20500"])
    assert run.output.number == "TM-20500"


def test_a_model_that_disputes_an_unlabelled_supplier_sends_the_invoice_to_a_person(read):
    text = varied((SUMS, f"{SUMS}\nHaulwright Carriers Ltd\n"))

    assert read(text).output.supplier == "Tallowmere Office Supplies Ltd"
    assert doubted(read(text, chooser(place=-1))) == {"supplier"}


def test_what_is_not_stated_is_none(read):
    invoice = read(varied(("Your order:    PO-7101\n", ""), (SUMS, "Total  EUR 421.70"))).output

    assert invoice.total == Decimal("421.70")
    assert (invoice.net, invoice.tax, invoice.amount_due, invoice.order_reference) == (None,) * 4


@pytest.mark.parametrize(
    ("change", "field"),
    [
        (("Invoice no:    TM-20500\n", ""), "number"),
        (("Customer no: ", "Invoice no:  "), "number"),
        (("TM-20500", "20500 A"), "number"),
        (("Invoice date:  9 March 2026\n", ""), "issue_date"),
        (("9 March 2026", "09/03/2026"), "issue_date"),
        (("EUR ", ""), "currency"),
        (("EUR ", "kr "), "currency"),
        (("518.69", "528.69"), "total"),
        (("196.00", "169.00"), "lines"),
        ((TONER, ""), "lines"),
        (("INVOICE", "PRO FORMA INVOICE"), "kind"),
        (("INVOICE", "QUOTATION"), "kind"),
        (("Customer no:", "Credit note:"), "kind"),
        ((SUMS, f"{SUMS}Balance due  EUR 300.00"), "amount_due"),
        ((SUMS, f"{SUMS}Total  EUR 600.00"), "total"),
        (("Customer no:", "PO number:  "), "order_reference"),
        (("Tallowmere Office", "Tallowmere\nOffice"), "supplier"),
    ],
)
def test_what_the_page_does_not_settle_goes_to_a_person(read, change, field):
    assert field in doubted(read(varied(change)))


def test_another_date_settles_the_order_of_day_and_month(read):
    text = varied(("9 March 2026", "03/09/2026"), ("8 April 2026", "04/28/2026"))
    assert read(text).output.issue_date == date(2026, 3, 9)


def test_a_dollar_is_the_usual_one_unless_the_page_points_to_another(read):
    in_dollars = varied(("EUR ", "$"))

    assert read(in_dollars).output.currency == "USD"
    assert read(f"{in_dollars}Prices are in CAD.").output.currency == "CAD"
    assert doubted(read(varied(("Limerick", "Halifax, Canada"), text=in_dollars))) == {"currency"}


def test_the_only_name_on_a_page_is_not_taken_for_the_supplier(read):
    text = varied(("Bill to:\nFernhollow Labs Ltd\n2 Weir Road, Galway\n", ""))
    assert doubted(read(text)) == {"supplier"}


def test_your_own_name_is_never_the_supplier(read, monkeypatch):
    monkeypatch.setenv("HANDRAIL_READING_OWN_NAMES", "Other, Inc.; TALLOWMERE OFFICE SUPPLIES")
    assert read(INVOICE).status == "waiting"


def test_a_balance_is_not_taken_for_the_total(read):
    invoice = read(f"{INVOICE}Deposit paid  100.00\nBalance due  EUR 418.69").output
    assert (invoice.total, invoice.amount_due) == (Decimal("518.69"), Decimal("418.69"))


def test_a_total_that_is_then_rounded_is_not_the_total(read):
    run = read(f"{INVOICE}Rounding  0.01\nTotal  EUR 518.70")
    assert run.output.total == Decimal("518.70")


def test_discounts_shipping_and_several_tax_rates_are_accounted_for(read):
    sums = "Discount  21.70\nShipping  10.00\nNet  410.00\nVAT 23%  92.00\nVAT 9%  0.90\n"
    invoice = read(varied((SUMS, f"{sums}Total  EUR 502.90"))).output

    assert (invoice.net, invoice.tax) == (Decimal("410.00"), Decimal("92.90"))
    assert [str(charge.amount) for charge in invoice.charges] == ["-21.70", "10.00"]


def test_a_table_that_runs_over_a_page_gives_every_item_once(read):
    page_break = f"Carried forward  196.00\nPage 1 of 2\n\f{HEADER}Brought forward  196.00\n"
    invoice = read(varied((TONER, page_break + TONER))).output

    assert [str(line.amount) for line in invoice.lines] == ["196.00", "172.00", "53.70"]


def test_an_item_may_be_named_like_a_sum(read):
    invoice = read(varied(("Toner cartridge, black", "Tax guide, new edition"))).output
    assert (len(invoice.lines), invoice.tax) == (3, Decimal("96.99"))


def test_on_the_retry_the_model_may_pick_the_items_and_the_sums_must_then_agree(read):
    text = varied((TONER, f"{TONER}Recommended retail                                     99.00\n"))

    def items(*rows):
        return ScriptedModel(picking(0), lambda request: picking(0)(request) | {"items": rows})

    assert len(read(text, items(1, 2, 4)).output.lines) == 3
    assert doubted(read(text, items(1, 2, 3))) == {"lines"}


def test_a_person_corrects_a_reading_under_the_same_checks(start, saved):
    engine = start()
    run = engine.run(read_invoice, document=saved(varied(("9 March 2026", "09/03/2026"))))
    (task,) = run.tasks
    assert "2026-03-09 or 2026-09-03" in task.problems[0].message

    corrected = task.value | {"issue_date": "2026-09-03"}
    with pytest.raises(DecisionError, match=r"421\.70"):
        engine.approve(task.id, by="clerk", value=corrected | {"total": "421.70"})
    done = engine.approve(task.id, by="clerk", value=corrected, override="Asked the supplier.")
    assert Invoice.model_validate(done.output).issue_date == date(2026, 9, 3)


@pytest.mark.parametrize("text", ["Minutes of the meeting", "12.00", "Total", "- : #\n1"])
def test_text_that_is_no_invoice_goes_to_a_person(read, text):
    assert read(text).status == "waiting"


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="The public invoices are not beside the project.")
def test_no_public_invoice_crashes_or_completes_with_a_wrong_number_date_or_amount(start):
    engine, completed = start(), 0
    for line in (PUBLIC / "cases.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        run = engine.run(read_invoice, document=PUBLIC / case["input"]["document"])
        assert run.status != "failed" or "no text layer" in run.error

        if run.status == "completed":
            completed += 1
            found = run.output.model_dump(mode="json")
            for field in case["expected"].keys() - {"supplier", "lines"}:
                assert found[field] == case["expected"][field], case["id"]
    assert completed >= 10
