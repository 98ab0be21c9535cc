import pytest

from flows.change_code import change_code
from handrail.testing import ScriptedModel, ScriptedReviewer
from tests.change_code.shop import FILES, TICKET, plan
from tests.workspace.repositories import Repository, need_sandbox


@pytest.fixture
def sandboxed():
    need_sandbox()


class Shop:
    """The project's repository, with work of its owner's that is not yet committed."""

    def __init__(self, folder, open_engine):
        self.repository = Repository(folder, FILES)
        self._open_engine = open_engine

    def start(self, make_plan=None, edit=(), ticket=TICKET, **options):
        (self.repository.folder / "mail.py").write_text("SENDER = 'half done'\n")
        self.before = self.repository.snapshot()
        self.model = ScriptedModel(make_plan=make_plan or [plan("cart.py")], edit=edit, **options)
        self.engine = self._open_engine(model=self.model)
        return self.engine.run(change_code, repository=str(self.repository), ticket=ticket)

    def approve(self, run, **decision):
        return ScriptedReviewer(self.engine).approves(**decision).settle(run)

    def work(self, *edit, **script):
        """As far as it gets once the plan is approved."""
        return self.approve(self.start(edit=edit, **script))

    def prompts(self, step):
        return [r.messages[-1].text for r in self.model.requests if r.step == step]

    @property
    def is_intact(self):
        return self.repository.snapshot() == self.before


@pytest.fixture
def shop(tmp_path, open_engine, sandboxed):
    return Shop(tmp_path / "shop", open_engine)
