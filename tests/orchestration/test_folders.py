import hashlib
import os

import pytest

from handrail import InputError
from handrail.orchestration import Item, Later, files_in


def sweep(folder, **options):
    found = files_in(folder, "document", **{"settle_seconds": 0} | options)
    return {item.name: item for item in found}


def test_a_file_is_known_by_its_content(tmp_path):
    for name, text in {"a.txt": "one", "Kopie von ä.TXT": "one", "b.txt": "two"}.items():
        (tmp_path / name).write_text(text)

    found = sweep(tmp_path, patterns="*.txt")

    assert found["a.txt"].key == found["Kopie von ä.TXT"].key != found["b.txt"].key
    assert found["a.txt"].key == f"file:{hashlib.sha256(b'one').hexdigest()}", "Journals keep it."
    assert found["b.txt"].inputs == {"document": tmp_path / "b.txt"}


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("bill.pdf.crdownload", b"%PDF-1.7 %%EOF", "still being written"),
        ("bill.PART", b"text", "still being written"),
        ("bill.pdf", b"", "empty"),
        ("bill.pdf", b"%PDF-1.7 and no end", "has not arrived"),
        ("notes.docx", b"text", "none of *.pdf"),
    ],
)
def test_what_is_half_written_or_not_wanted_is_left_with_the_reason(tmp_path, name, content, why):
    (tmp_path / name).write_bytes(content)
    left = sweep(tmp_path, patterns=["*.pdf"])[name]
    assert isinstance(left, Later) and why in left.why


def test_a_fresh_copy_is_left_although_it_bears_an_old_date(tmp_path):
    (file := tmp_path / "bill.txt").write_text("text")
    os.utime(file, (0, 0))
    assert isinstance(sweep(tmp_path, settle_seconds=3600)["bill.txt"], Later)
    assert isinstance(sweep(tmp_path)["bill.txt"], Item)


def test_what_file_managers_leave_behind_is_passed_over(tmp_path):
    for name in (".DS_Store", "Thumbs.db", "~$bill.docx", "bill.txt~"):
        (tmp_path / name).write_text("text")
    (tmp_path / "archive").mkdir()
    assert sweep(tmp_path) == {}


def test_a_file_that_cannot_be_read_holds_up_no_other(tmp_path):
    (tmp_path / "a.txt").symlink_to(tmp_path / "gone")
    (tmp_path / "b.txt").write_text("text")
    found = sweep(tmp_path)
    assert "cannot be read" in found["a.txt"].why and isinstance(found["b.txt"], Item)


def test_a_name_from_an_older_system_is_left_with_a_reason_that_can_be_shown(tmp_path):
    try:
        (tmp_path / os.fsdecode(b"M\xfcller.txt")).write_text("text")
    except OSError:
        pytest.skip("This file system takes only UTF-8 names.")
    [left] = sweep(tmp_path).values()
    assert (left.name, "Rename it" in left.why) == ("M\ufffdller.txt", True)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nowhere cannot be swept: No such file"):
        sweep(tmp_path / "nowhere")
