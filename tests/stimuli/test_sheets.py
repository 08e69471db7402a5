"""CSV as spreadsheets and people save it."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from marki import limits
from marki.common.sheets import read_sheet, write_sheet
from marki.errors import MarkiError


@pytest.fixture
def sheet(tmp_path):
    def sheet(text, encoding="utf-8"):
        (tmp_path / "s.csv").write_bytes(text.encode(encoding))
        return read_sheet(tmp_path / "s.csv")

    return sheet


@pytest.mark.parametrize(
    "text",
    [
        "pulse_ms,travel\n10,0.5\n20,1.25",
        "\ufeffpulse_ms,travel\r\n10,0.5\r\n\r\n,\r\n20,1.25\r\n",
        "pulse_ms\ttravel\r10\t0,5\r20\t1,25\r",
        "Bench, Tuesday\nmotor 3, warm\n\nPulse (ms);Travel;\n10;0,5;\n20;1,25;\n",
        "sep=;\ntravel;remark;pulse ms\n0,5;a,b;10\n1,25;;20\n",
        'pulse_ms, travel\n10, "0,5"\n 20 , "1,25"\n',
    ],
)
def test_the_same_records(sheet, text):
    read = sheet(text)
    records = read.records(["pulse_ms", "travel"], optional=["direction"])
    numbers = [{k: read.number(v, line, k) for k, v in cells.items()} for line, cells in records]
    assert numbers == [{"pulse_ms": 10, "travel": 0.5}, {"pulse_ms": 20, "travel": 1.25}]


def test_lines_are_those_of_the_file(sheet):
    assert [row.line for row in sheet('a,b\n\n"x\ny",1\nz,2\n').rows] == [1, 3, 5]


@pytest.mark.parametrize(
    ("text", "value"), [("a;b\n1,250;0,5", 1.25), ("a;b\n1,250;3", 1.25), ("a,b\n1.250,3", 1.25)]
)
def test_three_decimals_follow_the_sheet(sheet, text, value):
    read = sheet(text)
    assert read.number(read.rows[1].cells[0], 2, "a") == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('a,b\n"1,250",3', "line 2, column a: '1,250' may mean 1.25 or 1250"),
        ("a;b\n1.250;0,5", "line 2, column a: '1.250' may mean 1.25 or 1250"),
        ("a,b\n,3", "line 2, column a: the cell is empty"),
        ("a,b\nnan,3", "'nan' is not a number"),
        ("a,b\n1e999,3", "'1e999' is not a number"),
        ("a,b\n1,5,3\n1,2", "line 2: 3 cells, but the sheet has 2 columns"),
        ("a,c\n1,2", "line 1: no column is called b"),
        ("a,b,A\n1,2,3", "two columns are called a"),
        ('a,b\n1,"2\n3,4\n', "line 2: a quote is never closed"),
        ("\n,,\n", "is empty"),
    ],
)
def test_refusals(sheet, text, message):
    with pytest.raises(MarkiError, match=message):
        read = sheet(text)
        for line, cells in read.records(["a", "b"]):
            read.number(cells["a"], line, "a")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_told_how_to_save(sheet, encoding):
    with pytest.raises(MarkiError, match='Save it as "CSV UTF-8"'):
        sheet("café,b\n1,2", encoding)


@pytest.mark.parametrize("unit", ["bytes", "lines"])
def test_a_file_past_the_limit(sheet, monkeypatch, unit):
    monkeypatch.setattr(limits, f"SHEET_{unit.upper()}", 2)
    with pytest.raises(MarkiError, match=f"over the limit of 2 {unit}"):
        sheet("a,b\n1,2\n3,4\n")


def test_text_never_becomes_a_formula(tmp_path):
    write_sheet(tmp_path / "s.csv", ["@a"], [["=1+1", "+x", "-x", "\t=1", "-1.5", -2, None]])
    with (tmp_path / "s.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'@a"],
            ["'=1+1", "'+x", "'-x", "'\t=1", "-1.5", "-2", ""],
        ]


@given(st.lists(st.text("'=+-@1a,;\"\n é", max_size=6).map(str.strip), min_size=1, max_size=5))
def test_what_is_written_is_read_back(tmp_path, texts):
    write_sheet(tmp_path / "s.csv", ["n", "text"], enumerate(texts))
    assert [cells["text"] for _, cells in read_sheet(tmp_path / "s.csv").records(["text"])] == texts


@pytest.mark.parametrize(("name", "start"), [("cafe", b"n,"), ("café", b"\xef\xbb\xbfn,")])
def test_excel_is_told_of_utf_8_only_where_it_matters(tmp_path, name, start):
    write_sheet(tmp_path / "s.csv", ["n", "name"], enumerate(["tea"] * 5000 + [name]))
    assert (tmp_path / "s.csv").read_bytes().startswith(start)
    assert read_sheet(tmp_path / "s.csv").records(["n", "name"])[-1][1]["name"] == name
