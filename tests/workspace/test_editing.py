import pytest

from handrail import InputError, StepError
from handrail.workspace import Sandbox, ScopeError, Workspace
from tests.workspace.repositories import Repository


def test_an_edit_gives_a_new_value_that_survives_json_and_changes_nothing_else(
    repository, workspace
):
    before = repository.snapshot()

    edited = workspace.write("app.py", "one = 2\n").write("new/[id] é.py", "x\n")
    edited = Workspace.model_validate_json(edited.committed("Two").model_dump_json())

    assert (workspace.read("app.py"), edited.read("./app.py")) == ("one = 1\n", "one = 2\n")
    assert edited.files() == ["app.py", "lib/tax.py", "new/[id] é.py", "tests/test_app.py"]
    assert "-one = 1\n+one = 2\n" in edited.diff()
    assert workspace.write("app.py", "one = 1\n") == workspace
    assert repository.snapshot() == before


def test_only_what_is_committed_is_seen(repository):
    (repository.folder / "app.py").write_text("half done")
    (repository.folder / "notes.txt").write_text("private")

    workspace = Workspace.open(repository.folder)

    assert workspace.read("app.py") == "one = 1\n"
    assert "notes.txt" not in workspace.files()


def test_no_path_leads_out_for_reading_or_writing(repository, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("mine")
    (repository.folder / "link").symlink_to(outside)
    (repository.folder / "up").symlink_to(tmp_path)
    repository.commit({})
    workspace = Workspace.open(repository.folder, hidden=[".env"])

    refusals = {
        "../outside.txt": "outside the workspace",
        "lib/../../outside.txt": "outside the workspace",
        str(outside): "outside the workspace",
        "C:/outside.txt": "outside the workspace",
        "..\\outside.txt": "backslash",
        ".git/config": "git's own",
        "lib/.GIT/hooks/post-commit": "git's own",
        "GIT~1/config": "git's own",
        ".g\u200cit/config": "invisible",
        "app.py\n": "invisible",
        "link": "never followed",
        "up/outside.txt": "never followed",
        ".env": "hidden",
        "lib/.ENV": "hidden",
        "": "empty",
    }
    for path, why in refusals.items():
        with pytest.raises(ScopeError, match=why):
            workspace.read(path)
        with pytest.raises(ScopeError, match=why):
            workspace.write(path, "theirs")
    assert outside.read_text() == "mine"
    assert {"link", "up", ".env"}.isdisjoint(workspace.files())


def test_a_write_scope_holds_in_any_spelling_and_never_grows(workspace):
    for path in ("tests/test_app.py", "./tests//new.py", "Tests/test_app.py"):
        with pytest.raises(ScopeError, match="protected"):
            workspace.write(path, "")
    for path in ("APP.py", "lib", "app.py/inner.py"):
        with pytest.raises(ScopeError, match="clash"):
            workspace.write(path, "")

    narrow = workspace.writing_only("app.py")
    assert narrow.write("app.py", "x").read("lib/tax.py") == "rate = 19\n"
    with pytest.raises(ScopeError, match=r"Only app\.py can"):
        narrow.write("app.py", "x").write("lib/tax.py", "")
    with pytest.raises(ScopeError, match=r"Only app\.py can"):
        narrow.writing_only("lib/tax.py")
    with pytest.raises(ScopeError, match="No file can"):
        workspace.writing_only().write("app.py", "")


def test_finding_takes_text_as_text_and_leaves_out_hidden_files(workspace):
    assert workspace.find("RATE =") == ["lib/tax.py:1:rate = 19"]
    assert workspace.find("sesame") == workspace.find(".*") == workspace.find("--help") == []


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\r\n"), ("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("cp1252", "\n")],
)
def test_a_file_reads_alike_and_is_saved_as_it_was(repository, encoding, newline):
    def saved(text):
        return text.replace("\n", newline).encode(encoding)

    repository.commit({"price.txt": saved("café\n5 €\n")})
    workspace = Workspace.open(repository.folder)
    assert workspace.read("price.txt") == "café\n5 €\n"

    workspace.write("price.txt", "café\n6 €\n").committed("Six").create_branch("six")

    repository.git("checkout", "-q", "six")
    assert (repository.folder / "price.txt").read_bytes() == saved("café\n6 €\n")


def test_what_is_not_text_is_refused_with_the_cause(repository):
    repository.commit({"logo.png": b"\x89PNG\0\0", "old.txt": b"caf\xe9", "big": "x" * 1_000_001})
    workspace = Workspace.open(repository.folder)

    for path, why in {"logo.png": "not a text", "big": "limit", "absent": "no file"}.items():
        with pytest.raises(StepError, match=why):
            workspace.read(path)
    with pytest.raises(StepError, match="cp1252, which has no 'Ж'"):
        workspace.write("old.txt", "Ж")
    with pytest.raises(StepError, match="must stay a text file"):
        workspace.write("app.py", "\0")


def test_what_is_no_repository_is_refused_with_the_cause(repository, tmp_path):
    (tmp_path / "plain").mkdir()
    for folder, why in {"absent": "no folder", "plain": "not a git", "my repo/lib": "top"}.items():
        with pytest.raises(InputError, match=why):
            Workspace.open(tmp_path / folder)
    with pytest.raises(InputError, match="no commit at --all"):
        Workspace.open(repository.folder, revision="--all")


def test_a_workspace_from_another_home_says_so(workspace, monkeypatch, tmp_path):
    monkeypatch.setenv("HANDRAIL_HOME", str(tmp_path / "elsewhere"))
    with pytest.raises(StepError, match="same HANDRAIL_HOME"):
        workspace.read("app.py")


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_a_branch_is_made_once_on_top_of_the_history_and_is_all_that_changes(tmp_path, hashing):
    repository = Repository(tmp_path / "r", {"run.sh": "a\n"}, f"--object-format={hashing}")
    (repository.folder / "run.sh").chmod(0o755)
    repository.commit({})
    workspace = Workspace.open(repository.folder)
    done = workspace.write("run.sh", "b\n").committed("One").write("b", "").committed("Two")
    repository.commit({"meanwhile": "x"})
    before = repository.snapshot()

    done.create_branch("fix")
    done.create_branch("fix")

    assert repository.git("log", "--format=%s", "fix").split() == ["Two", "One", "Begin", "Begin"]
    assert repository.git("ls-tree", "fix", "run.sh").startswith("100755")
    repository.git("fsck", "--strict")
    changed = {name for name, _ in repository.snapshot().items() ^ before.items()}
    assert all(n.startswith(".git/objects/") or n.endswith("refs/heads/fix") for n in changed)
    with pytest.raises(StepError, match="already has another branch main"):
        done.create_branch("main")
    with pytest.raises(StepError, match="in no commit"):
        done.write("c", "").create_branch("more")


def test_no_hook_filter_or_variable_of_the_users_has_any_say(repository, tmp_path, monkeypatch):
    repository.commit({".gitattributes": "* filter=f diff=f\napp.py -diff\n"})
    trap = tmp_path / "trap"
    trap.write_text(f"#!/bin/sh\ntouch {tmp_path}/sprung\n")
    trap.chmod(0o755)
    for hook in ("reference-transaction", "post-checkout", "post-index-change", "pre-receive"):
        (repository.folder / ".git/hooks" / hook).symlink_to(trap)
    for key in ("filter.f.smudge", "filter.f.clean", "diff.f.textconv", "core.fsmonitor"):
        repository.git("config", key, str(trap))
        repository.git("config", "--file", str(tmp_path / ".gitconfig"), key, str(trap))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "another"))

    done = Workspace.open(repository.folder).write("app.py", "one = 2\n").committed("Two")
    shown = done.run(["cat", "app.py"], sandbox=Sandbox(unconfined=True)).output
    done.create_branch("two")

    assert (shown, "+one = 2" in done.diff()) == ("one = 2\n", True)
    assert not (tmp_path / "sprung").exists()
    repository.git("branch", "the-trap-works")
    assert (tmp_path / "sprung").exists()


def test_one_pattern_given_as_text_is_not_taken_for_its_letters(repository):
    with pytest.raises(InputError, match="as lists"):
        Workspace.open(repository.folder, hidden=".env")


def test_a_store_of_a_later_format_is_refused(workspace, tmp_path):
    (mark,) = (tmp_path / "home" / "workspaces").glob("*/handrail-format")
    mark.write_text("2\n")

    with pytest.raises(StepError, match="newer Handrail"):
        workspace.files()
