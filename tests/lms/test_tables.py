import csv
import io
import re
import shutil
import subprocess
import zipfile
from datetime import datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl import Workbook

from psetkit.base.errors import PsetError
from psetkit.base.tables import read_table, write_table

WESTERN = ["José García", "Zoë Müller", "François Lefèvre", "Søren Ødegård", "Smith, Jr."]
RUSSIAN = ["Иван Петров", "Мария Соколова", "Дмитрий Козлов"]
JAPANESE = ["山田 太郎", "佐藤 花子", "鈴木 一郎"]


def read(tmp_path, content, encoding=None):
    path = tmp_path / "sheet.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    rows = read_table(path, ["Name", "Mark"], encoding=encoding).rows
    return [(row["name"], row.number("mark")) for row in rows]


def workbook(*rows, change=lambda sheet: None):
    book, content = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(content)
    return content.getvalue()


def styled(cell, number_format):
    return lambda sheet: setattr(sheet[cell], "number_format", number_format)


def edited(content, pattern, replacement):
    """The workbook with a change to its XML, for what openpyxl does not write."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(pattern, replacement, old.read(name)))
    return result.getvalue()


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
    content, legacy = text.getvalue().encode(encoding), "cp932" if names is JAPANESE else "cp1252"
    assert read(tmp_path, content, legacy) == [(name, 1.5) for name in names]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *[("cp1250", "Dvořák"), ("cp1252", "Søren"), ("cp1251", "хорошо"), ("cp1254", "Yılmaz")],
        *[("cp1253", "Γιώργος"), ("cp949", "김민수"), ("gb18030", "王小明"), ("mac-roman", "Zoë")],
    ],
)
def test_a_legacy_encoding_is_never_guessed(tmp_path, encoding, name):
    content = f"name,mark\n{name},1\n".encode(encoding)
    with pytest.raises(PsetError, match="not in UTF-8") as refusal:
        read(tmp_path, content)
    offered = re.search(rf"--encoding (\S+): '{name}'", str(refusal.value))[1]
    assert read(tmp_path, content, offered) == [(name, 1)]


@pytest.mark.parametrize(
    ("encoding", "cause"), [("x", "no encoding called"), ("utf-8", "not all in")]
)
def test_a_wrong_encoding_is_refused(tmp_path, encoding, cause):
    with pytest.raises(PsetError, match=cause):
        read(tmp_path, b"name,mark\nZo\xeb,1", encoding)


def test_a_workbook_reads_as_it_is_shown(tmp_path):
    def change(sheet):
        sheet["A5"].number_format = "000"
        sheet["A6"].data_type = "s"
        sheet.merge_cells("B7:B8")
        sheet.parent.create_sheet("Notes", 0)["A1"] = "Read me"
        sheet.parent.copy_worksheet(sheet).sheet_state = "hidden"

    content = workbook(
        *(["Week 1"], [], ["Name", "Mark"], ["Иван", 0.1 + 0.2, "an aside"], [7, "1,5"]),
        *(["=1+1", -1], [123456789012, 2], ["a_x000D_\nb"], ["sum", "=1+2"], ["Ed"]),
        change=change,
    )
    content = edited(content, rb"(<f>1\+2</f>)<v ?/>", rb"\1<v>3</v>")
    content = edited(content, rb'<dimension ref="[^"]*"', b'<dimension ref="A1:A2"')
    assert read(tmp_path, content) == [
        *[("Иван", 0.3), ("007", 1.5), ("=1+1", -1), ("123456789012", 2), ("a\nb", 2)],
        *[("sum", 3), ("Ed", None)],
    ]


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_UNPACKED_MB", "unpacks to more"), ("MAX_CELLS", "cells allowed")]
)
def test_a_workbook_has_limits(tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(f"psetkit.base.workbook.{limit}", 0)
    with pytest.raises(PsetError, match=cause):
        read(tmp_path, workbook(["name", "mark"]))


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_sheet_saved_by_libreoffice_as_a_workbook_and_as_csv(tmp_path):
    rows = [("Dvořák 王", 1.5), ("=1+1", -0.25), ('- 1 "no proof",\nsee above', None)]
    write_table(path := tmp_path / "sheet.csv", ["name", "mark"], rows)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    # In a filter, 44 is the comma, 59 the semicolon, 34 the double quote and 76 is UTF-8.
    for suffix, options in (("xlsx", ""), ("csv", ":Text - txt - csv (StarCalc):59,34,76")):
        command = ["soffice", profile, "--headless", "--convert-to", suffix + options, path]
        if suffix == "xlsx":
            command.insert(3, "--infilter=CSV:44,34,76")
        subprocess.run([*command, "--outdir", tmp_path / suffix], check=True, capture_output=True)
        path = tmp_path / suffix / f"sheet.{suffix}"
        assert read(tmp_path, path.read_bytes()) == rows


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
        (b"PK\x03\x04 cut short", "not an .xlsx workbook, or is damaged"),
        (b"\xd0\xcf\x11\xe0", "old .xls workbook, or has a password"),
        (workbook(["name", "mark"], ["Ann", datetime(2027, 1, 2)]), "row 2: '2027-01-02"),
        (workbook(["name", "mark"], ["Ann", 0.5], change=styled("B2", "0%")), "'50%' is not a"),
        (workbook(["name", "mark"], ["Ann", "=1+1"]), "'=1.1' is not a number"),
        (workbook(["name", "mark"], change=lambda s: s.parent.copy_worksheet(s)), "on 2 sheets"),
        ("", "no header row"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_what_is_unclear_is_refused_by_name(tmp_path, content, cause):
    with pytest.raises(PsetError, match=cause):
        read(tmp_path, content)
