"""A small project with one failing test, and the lines of the scripted model that works on it."""

from handrail.testing import calls

FILES = {
    "AGENTS.md": "Prices are whole cents.\n",
    "cart.py": "def total(prices):\n    return sum(prices[1:])\n",
    "mail.py": "SENDER = 'shop'\n",
    "tests/test_cart.py": (
        "import cart\n\n"
        "def test_empty():\n    assert cart.total([]) == 0\n\n"
        "def test_two():\n    assert cart.total([1, 2]) == 3\n"
    ),
    "pytest.ini": "[pytest]\naddopts = --disable-plugin-autoload\n",
}
TICKET = "The first item is free"
MENDED = "def total(prices):\n    return sum(prices)\n"


def plan(*files, **fields):
    subtasks = [
        file if isinstance(file, dict) else {"file": file, "goal": f"Mend {file}"} for file in files
    ]
    return calls("finish", result={"subtasks": subtasks, **fields})


def draft(text, file="cart.py"):
    return {"file": file, "corrected_code": text}


def always(reply):
    return [lambda _: reply]
