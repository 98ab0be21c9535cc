import pytest

from handrail.workspace import Workspace
from tests.workspace.repositories import Repository


@pytest.fixture
def repository(tmp_path):
    files = {"app.py": "one = 1\n", "lib/tax.py": "rate = 19\n", "tests/test_app.py": "pass\n"}
    return Repository(tmp_path / "my repo", files | {".env": "PASSWORD=sesame\n"})


@pytest.fixture
def workspace(repository):
    return Workspace.open(repository.folder, hidden=[".env"], protected=["tests/"])
