import pytest

from handrail.testing import ScriptedModel
from tests.audit.claims import PAID, PERSONAL, reimburse


@pytest.fixture
def paid():
    return []


@pytest.fixture
def open_office(open_engine, paid):
    """An engine whose scripted model misreads the name once, then reads it from the receipt."""

    def answer(request):
        prompt = request.messages[-1].text
        name = prompt.split()[3]
        return {"name": name if "not accepted" in prompt else f"{name}son", "amount": 40}

    return lambda **options: open_engine(
        model=ScriptedModel(answer), resources={PAID: paid}, **options
    )


@pytest.fixture
def engine(open_office):
    return open_office()


@pytest.fixture
def submit(engine, tmp_path):
    """Starts a claim, which then waits for its approval."""

    def start(name=PERSONAL, file_name=None):
        receipt = tmp_path / f"{file_name or name}.txt"
        receipt.write_text(f"{name} spent 40.\n" + f"Thank you, {name}. " * 600)
        return engine.submit(reimburse, {"receipt": receipt}, key=receipt.name)

    return start


@pytest.fixture
def settle(engine, submit):
    """Takes a claim to its end, with an edit."""

    def finish(name=PERSONAL, file_name=None):
        (task,) = submit(name, file_name).tasks
        edited = {"name": name, "amount": 35}
        return engine.approve(task.id, by="reviewer", value=edited, override=f"{name} tipped.")

    return finish


@pytest.fixture
def sql(engine):
    """Runs a statement behind the engine's back."""

    def execute(statement, *parameters):
        with engine.journal.database.plain(write=True) as transaction:
            cursor = transaction.execute(statement, *parameters)
            if statement.startswith("SELECT"):
                return [dict(row) for row in cursor.fetchall()]
            assert cursor.rowcount, "The statement changed nothing."
            return None

    return execute


@pytest.fixture
def journal_file(engine):
    if not engine.journal.database.is_sqlite:
        pytest.skip("It is about SQLite's files.")
    return engine.settings.home / "journal.db"
