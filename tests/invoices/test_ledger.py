from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from sqlalchemy import create_engine, inspect

from handrail import InputError
from schemas.payables import Bill
from steps.ledger import open_ledger
from tests.invoices.paperwork import SAMPLES

SEED = SAMPLES / "ledger.json"


def bill(number, supplier="Larkmoor Ltd"):
    unstated = dict.fromkeys(("issue_date", "net", "tax", "amount_due", "order_reference"))
    total = Decimal("12345678901234.10")
    return Bill(
        supplier=supplier, number=number, kind="invoice", currency="EUR", total=total, **unstated
    )


def test_writers_that_race_book_each_bill_once_and_to_the_cent(tmp_path):
    def post(number):
        with open_ledger(None, tmp_path, SEED) as ledger:
            return ledger.post(bill(number))

    with ThreadPoolExecutor(8) as pool:
        postings = list(pool.map(post, ["A-1", "A-2"] * 4))

    assert {posting.id for posting in postings} == {"BILL-00001", "BILL-00002"}
    assert {str(posting.total) for posting in postings} == {"12345678901234.10"}


def test_two_suppliers_may_use_one_number(tmp_path):
    with open_ledger(None, tmp_path) as ledger:
        assert ledger.post(bill("1")).id != ledger.post(bill("1", "Fernhollow Ltd")).id


def test_suppliers_and_orders_are_found_however_they_are_spelt(tmp_path):
    with open_ledger(None, tmp_path, SEED) as ledger:
        assert ledger.supplier("QUELLBACH FEINOPTIK").name == "Quellbach Feinoptik GmbH"
        assert ledger.order("po 7088").net == Decimal("8470.00")
        assert ledger.supplier("Quellbach GmbH") is None


def test_the_ledger_holds_only_its_own_tables(tmp_path, start):
    start()
    with open_ledger(None, tmp_path):
        database = create_engine(f"sqlite:///{tmp_path / 'ledger.db'}")
        assert inspect(database).get_table_names() == ["bills", "orders", "suppliers"]
        database.dispose()


@pytest.mark.parametrize(
    ("content", "fault"),
    [("{", "not valid JSON"), ('{"orders": [{"reference": "1"}]}', r"orders\.0\.supplier")],
)
def test_a_faulty_seed_is_refused_with_the_place_of_the_fault(tmp_path, content, fault):
    (tmp_path / "seed.json").write_text(content)
    with (
        pytest.raises(InputError, match=fault),
        open_ledger(None, tmp_path, tmp_path / "seed.json"),
    ):
        pass


def test_a_damaged_ledger_is_reported_and_left_as_it_is(tmp_path):
    (tmp_path / "ledger.db").write_text("not a database, " * 20)
    with pytest.raises(InputError, match="cannot be opened"), open_ledger(None, tmp_path):
        pass
    assert (tmp_path / "ledger.db").read_text() == "not a database, " * 20
