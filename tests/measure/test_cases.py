import json
from datetime import date
from pathlib import Path

import pytest
from openpyxl import Workbook

from handrail import InputError, step, workflow
from handrail.measure.evaluation.running import plan
from tests.measure import reading

CLEAN = (
    "id,text,shop,total,day,kind,paid,number\n"
    "a,first,Müller,1234.50,2026-03-04,cash_refund,true,007\n"
    "b,second,Ash,-2.00,2026-03-31,sale,false,\n"
)
EXPECTED = [
    {"shop": "Müller", "total": "1234.50", "day": "2026-03-04", "kind": "cash_refund"}
    | {"paid": True, "number": "007"},
    {"shop": "Ash", "total": "-2.00", "day": "2026-03-31", "kind": "sale", "paid": False},
]
OBJECTS = [
    {"id": name, "input": {"text": text}, "expected": expected}
    for name, text, expected in zip("ab", ("first", "second"), EXPECTED, strict=True)
]
GERMAN = (
    CLEAN.replace(",", ";")
    .replace("1234.50", "1.234,50 €")
    .replace("-2.00", "-2,00")
    .replace("2026-03-04", "04.03.2026")
    .replace("true", "WAHR")
)
AMERICAN = (
    CLEAN.replace("1234.50", '"$1,234.50"')
    .replace("-2.00", "(2.00)")
    .replace("2026-03-04", "3/4/2026")
    .replace("2026-03-31", "3/31/2026 0:00")
)
SAVED = {
    "clean.csv": CLEAN.encode(),
    "german.csv": GERMAN.encode("cp1252"),
    "american.csv": AMERICAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "titled.csv": f"Test cases, March\n,,,\n{CLEAN}\n,,,,,,,\n".encode(),
    "headings.csv": CLEAN.replace("id,text,shop,total", "ID, Input.Text ,Shop,Expected Total")
    .replace("cash_refund", "Cash Refund")
    .encode(),
    "lines.jsonl": reading.as_lines(OBJECTS).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "array.json": json.dumps(OBJECTS, indent=2, ensure_ascii=False).encode("utf-16"),
}


@pytest.fixture
def read(rehearse, tmp_path):
    def cases(content, name="cases.csv", flow=reading.read):
        file = tmp_path / name
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return plan(rehearse(flow), file).cases

    return cases


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_same_cases(read, name):
    cases = read(SAVED[name], name)
    assert [{"id": c.id, "input": c.input, "expected": c.expected} for c in cases] == OBJECTS


def test_a_workbooks_numbers_and_dates_are_taken_as_they_are(read, tmp_path):
    book = Workbook()
    book.active.append(["Text", "Total", "Day"])
    book.active.append(["first", 1.234, date(2026, 3, 4)])
    book.save(file := tmp_path / "saved.xlsx")

    (case,) = read(file.read_bytes(), "cases.xlsx")

    assert case.expected == {"total": "1.234", "day": "2026-03-04"}


def test_a_cell_may_hold_json_null_or_a_steps_label(read):
    table = 'text,items,number,steps.tidy,notes\n" a\nb ","[1.5, 2]",null,a,from March\n'
    (case,) = read(table)

    assert (case.id, case.input) == ("line 2", {"text": "a\nb"})
    assert (case.expected, case.steps) == ({"items": [1.5, 2], "number": None}, {"tidy": "a"})


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("text,day\na,2026-01-02\nb,01/02/2026", r"Line 3 .* can mean 2026-02-01 or 2026-01-02"),
        ("text,day\na,2026-02-30", r"Line 2 .* must be a date"),
        ('text,total\na,"1,234"', r"Line 2 .* can mean 1.234 or 1234"),
        ("text;total\na;1.234", r"Line 2 .* can mean 1.234 or 1234"),
        ("title\n\ntext,total\na,lots", r"Line 4 .* must be a number"),
        ("text,total\na,1,50", r"Line 2 .* 3 cells under 2 headings"),
        ('text,shop\n"a,Ash\nb,Elm\n', r"Line 2 .* quot"),
        ("text,totl\na,1", "Did you mean total"),
        ("text,total,Total\na,1,2", "two columns"),
        ("text,kind\na,gift", "none of: sale, cash_refund"),
        ("text,total\na,", r"Line 2 .* any result would pass"),
        ("text,total\n,1", r"Line 2 .* needs 'text'"),
        ("id,text,total\n1,a,1\n1,b,2", r"Line 3 .* also that of line 2"),
        ("one,two\n1,2", "no row of headings"),
        ("text,total\n", "has no rows"),
        (bytes(range(1, 9)), "Save it as CSV"),
    ],
)
def test_a_bad_or_ambiguous_table_is_refused_with_its_line(read, table, message):
    with pytest.raises(InputError, match=message):
        read(table)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"input": {"text": "a"}, "expected": {"total": 1}', "not valid JSON"),
        ('{"input": {"text": "a"}, "expected": {"total": 1, "total": 2}}', "given twice"),
        ('{"input": {"text": "a"}, "expected": {}}', "any result would pass"),
        ('{"input": {"text": "a"}, "expected": "Ash"}', "must be an object"),
        ('{"input": {"text": "a"}, "expected": {"shopp": "Ash"}}', "Did you mean shop"),
        ('{"input": {"txt": "a"}, "expected": {"total": 1}}', "Did you mean text"),
        ('{"input": {"text": "a"}, "steps": {"tidi": "a"}}', "Did you mean tidy"),
        ('{"input": {"text": "a"}, "expcted": {}, "steps": {"tidy": "a"}}', "mean expected"),
        ('{"text": "a", "expected": {"total": 1}}', 'needs "input"'),
        ("17", "not a JSON object"),
    ],
)
def test_a_bad_json_line_is_named(read, line, message):
    with pytest.raises(InputError, match=f"Line 3 of .*cases.jsonl.*{message}"):
        read(reading.as_lines(OBJECTS) + line, "cases.jsonl")


def test_a_column_that_the_workflow_does_not_know_is_passed_over_and_named(rehearse, tmp_path):
    (file := tmp_path / "cases.csv").write_text("text,total,Checked by\na,1,finance")
    assert plan(rehearse(), file).unused_columns == ["Checked by"]


def test_every_bad_row_is_named_at_once(read):
    with pytest.raises(InputError, match=r"(?s)Line 2 .*Line 4 "):
        read("text,total\na,x\nb,1\nc,y")


@step
def size_of(file: Path) -> int:
    return file.stat().st_size


@workflow
def measure(file: Path) -> int:
    return size_of(file)


def test_paths_are_relative_to_the_file_and_must_exist(read, tmp_path):
    (document := tmp_path / "set" / "files" / "a.txt").parent.mkdir(parents=True)
    document.write_text("abc")

    cases = read("file,expected\nfiles/a.txt,3\nfiles\\a.txt,3", "set/cases.csv", measure)

    assert [(case.input, case.expected) for case in cases] == [({"file": str(document)}, 3)] * 2
    with pytest.raises(InputError, match=r"Line 2 .* There is no file"):
        read("file,expected\na.txt,3", "set/cases.csv", measure)
