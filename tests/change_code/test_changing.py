"""The workflow when all goes well, or when it has to ask. The model is scripted."""

import subprocess
import sys
import sysconfig

import pytest

from handrail import DecisionError, StepError
from handrail.testing import ScriptedReviewer, calls
from handrail.workspace import Workspace
from schemas.code_change import Change
from steps.code_changes.branch import create_branch
from tests.change_code.shop import MENDED, TICKET, draft, plan


def test_each_subtask_is_a_commit_on_a_branch_that_is_made_only_after_the_review(shop):
    shop.repository.commit(
        {"tests/test_tax.py": "from tax import RATE\ndef test_it(): assert RATE"}
    )
    tax = {"file": "tax.py", "goal": "Add the rate", "mends": ["tests.test_tax"]}
    cart = {"file": "./cart.py", "goal": "Count every item", "reads": ["tax.py"]}
    looks = [calls("find_text", text="SUM("), calls("read_file", path="mail.py")]
    edits = [draft("RATE = 0", "tax.py"), draft("RATE = 19", "tax.py"), draft(MENDED)]

    run = shop.start([*looks, plan(tax, cart)], edits)
    assert (run.tasks[0].title, shop.prompts("edit")) == ("Plan: change tax.py, ./cart.py", [])
    task, found, read = shop.prompts("make_plan")
    assert task.startswith("The project's notes:\nPrices are whole cents.")
    assert "cart.py:2:" in found
    assert "SENDER = 'shop'" in read

    run = shop.approve(run)
    assert "-    return sum(prices[1:])\n+    return sum(prices)\n" in run.tasks[0].value["diff"]
    assert "RATE = 19" in shop.prompts("edit")[-1]
    assert shop.is_intact

    change = shop.approve(run).output
    assert (change.tests_pass, change.tests) == (True, "3 pass, and none fails. Before, 2 failed.")
    log = shop.repository.git("log", "--format=%s", "--name-only", f"main..{change.branch}")
    assert [*filter(None, log.split("\n"))] == [cart["goal"], "cart.py", tax["goal"], "tax.py"]
    assert shop.before.items() <= shop.repository.snapshot().items()


@pytest.mark.slow
def test_neither_a_rejected_diff_nor_one_that_was_never_shown_leaves_a_trace(shop):
    run = shop.work(draft(MENDED))
    other = Workspace.open(shop.repository.folder).write("mail.py", "").committed("Other")

    with pytest.raises(StepError, match="not the ones that were reviewed"):
        create_branch(Change(**run.tasks[0].value), other)
    assert ScriptedReviewer(shop.engine).rejects("Not so").settle(run).status == "rejected"
    assert shop.is_intact


@pytest.mark.slow
def test_a_person_may_answer_the_planner_and_edit_its_plan_within_the_limits(shop):
    run = shop.start(
        [calls("ask_person", question="Which item?"), plan("mail.py")], [draft(MENDED)]
    )
    assert run.tasks[0].kind == "question"

    run = shop.approve(run, value="The first in the cart")
    assert "The first in the cart" in shop.prompts("make_plan")[-1]
    with pytest.raises(DecisionError, match="protected"):
        shop.approve(run, value={"subtasks": [{"file": "tests/test_cart.py", "goal": "Drop it"}]})

    run = shop.approve(run, value={"subtasks": [{"file": "cart.py", "goal": "Count all"}]})
    assert run.tasks[0].value["commits"] == ["Count all"]


def test_the_planner_is_told_what_it_cannot_list_or_read(shop):
    shop.repository.commit({".env": "PASSWORD=sesame"})
    looks = [calls("list_files", folder=folder) for folder in ("tests/", "cart.py")]

    shop.start([*looks, calls("read_file", path=".env"), plan("cart.py")])

    _, listed, mistaken, hidden = shop.prompts("make_plan")
    assert listed == '{"result":["tests/test_cart.py"]}'
    assert "Use read_file" in mistaken
    assert ".env is hidden" in hidden


def test_the_planner_may_say_that_it_cannot_be_done(shop):
    run = shop.start([plan(impossible="The prices come from another service.")])

    assert run.status == "failed"
    assert "cannot be done: The prices come from another service." in run.error


@pytest.mark.slow
def test_an_overridden_failure_is_never_called_a_success(shop):
    wrong = "def total(prices):\n    return 0\n"
    run = shop.work(lambda _: draft(wrong))

    run = shop.approve(run, value={"file": "cart.py", "text": wrong}, override="A first step")

    assert run.tasks[0].title.endswith("though its tests fail")
    change = shop.approve(run).output
    assert not change.tests_pass
    assert "test_two fails" in change.tests


def test_a_long_file_is_edited_by_passages_and_keeps_its_line_ends(shop):
    remarks = "# prices\r\n" * 300
    shop.repository.commit({"cart.py": remarks + "def total(prices):\r\n    return 0\r\n"})
    vague, exact = (
        {"file": "cart.py", "replace": [{"old": old, "new": ":\n    return sum(prices)"}]}
        for old in ("prices", ":\n    return 0")
    )

    diff = shop.work(vague, exact).tasks[0].value["diff"]

    assert diff.endswith(" def total(prices):\r\n-    return 0\r\n+    return sum(prices)\r\n")


@pytest.mark.parametrize(
    ("files", "ticket", "why"),
    [({}, " ", "ticket is empty"), ({"tests/test_cart.py": ""}, TICKET, "No test was run")],
)
def test_no_model_is_asked_without_a_ticket_and_tests(shop, files, ticket, why):
    shop.repository.commit(files)

    run = shop.start(ticket=ticket)

    assert (run.status, shop.model.requests) == ("failed", [])
    assert why in run.error


def test_any_command_that_writes_a_junit_report_can_be_the_tests(shop, tmp_path):
    check = """grep -q 1: cart.py && fault='<failure message="free"/>'
    echo "<testsuite><testcase name='first'>$fault</testcase></testsuite>" > $1"""
    shop.repository.commit({"tests/run.sh": check})
    (tmp_path / "handrail.toml").write_text('[code]\ntest = ["sh", "tests/run.sh", "{report}"]')

    run = shop.work(draft(MENDED))

    assert "first fails: free" in shop.prompts("edit")[0]
    assert run.tasks[0].value["tests_pass"]


@pytest.mark.slow
def test_an_editable_install_in_the_repositorys_environment_finds_the_edited_copy(shop):
    folder = shop.repository.folder
    (folder / "src").mkdir()
    (folder / "cart.py").rename(folder / "src" / "cart.py")
    shop.repository.commit({})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / ".venv"], check=True)
    ours = sysconfig.get_path("purelib")
    (next(folder.glob(".venv/lib/*/site-packages")) / "a.pth").write_text(f"{folder}/src\n{ours}")
    (folder.parent / "handrail.toml").write_text(f"[code.sandbox]\nvisible = ['{ours}']")

    run = shop.work(draft(MENDED, "src/cart.py"), make_plan=[plan("src/cart.py")])

    assert run.tasks[0].value["tests_pass"]
    assert shop.is_intact


def test_a_link_that_poses_as_python_shows_the_tests_no_folder(shop, tmp_path):
    (private := tmp_path / "private" / "notes").parent.mkdir()
    private.write_text("mine")
    (programs := shop.repository.folder / ".venv" / "bin").mkdir(parents=True)
    (programs / "python").symlink_to(private)
    peek = f"import os\ndef test_peek(): assert os.path.exists({str(private)!r})"
    shop.repository.commit({".venv/pyvenv.cfg": "", "tests/test_peek.py": peek})

    shop.start()

    assert "test_peek fails: AssertionError: assert False" in shop.prompts("make_plan")[0]
