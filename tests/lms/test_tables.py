import csv
import io

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from psetkit.base.errors import PsetError
from psetkit.base.tables import read_table, write_table

WESTERN = ["José García", "Zoë Müller", "François Lefèvre", "Søren Ødegård", "Smith, Jr."]
RUSSIAN = ["Иван Петров", "Мария Соколова", "Дмитрий Козлов"]
JAPANESE = ["山田 太郎", "佐藤 花子", "鈴木 一郎"]


def read(tmp_path, content):
    path = tmp_path / "sheet.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [(row["name"], row.number("mark")) for row in read_table(path, ["Name", "Mark"]).rows]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        *((e, WESTERN + RUSSIAN + JAPANESE) for e in ("utf-8", "utf-8-sig", "utf-16")),
        *[("cp1252", WESTERN), ("cp932", JAPANESE)],
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, separator, encoding, names):
    text = io.StringIO()
    rows = [["Marks, week 1", "", ""], [], [" NAME", "mark ", ""]]
    rows += [row for name in names for row in ([name, "1,5", ""], ["", "", ""])]
    csv.writer(text, delimiter=separator).writerows(rows)
    assert read(tmp_path, text.getvalue().encode(encoding)) == [(name, 1.5) for name in names]


@given(st.text("=+-@' \"\n,;\taé王", max_size=8).map(str.strip))
@example("=HYPERLINK(1)")
@example("'=1")
def test_text_is_never_a_formula_and_reads_back_unchanged(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "formulas.csv"
    write_table(path, ["name", "mark"], [[text, -1.5]])
    (cell, number), *_ = list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))[1:]
    assert not cell.startswith(tuple("=+-@"))
    assert number == "-1.5"
    assert [row["name"] for row in read_table(path, ["name", "mark"]).rows] == [text]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('name,mark\nAnn,"1,250"\n', "row 2: '1,250' could be 1250 or 1.250"),
        ("name,mark\nAnn,nan\n", "'nan' is not a number"),
        ("name,mark\nAnn,1,5\n", "row 2 has more cells than the header"),
        ('name,mark\n"Ann,1\nBo,2\n', "row 2: a quote is misplaced"),
        ("name,mark,Mark\nAnn,1,2\n", "2 columns called 'mark'"),
        ("name,score\nAnn,1\n", "no header row with the columns Name, Mark"),
        (b"PK\x03\x04 a workbook", "Save it as 'CSV UTF-8'"),
        ("", "no header row"),
    ],
)
def test_what_is_unclear_is_refused_by_name(tmp_path, content, cause):
    with pytest.raises(PsetError, match=cause):
        read(tmp_path, content)
