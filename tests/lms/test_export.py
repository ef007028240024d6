import csv
import io

import pytest
from openpyxl import Workbook

from psetkit.gradebook.decisions import Excuse
from psetkit.lms import TITLES
from psetkit.lms.synthetic import write_download

CANVAS = (
    "Student,ID,Section,Circles 10 (7),Circles: area (8),Current Score\r\n"
    ",,,,Manual Posting,\r\n"
    "    Points Possible,,,5.00,10.00,(read only)\r\n"
    '"Lee, Ann",1,A,4.00,{},80.00\r\n'
    '"Kim, Bo",2,A,,EX,\r\n'
    '"Díaz, Cy",3,A,1.00,{},20.00\r\n'
    '"吴, 迪",4,A,,{},\r\n'
    '"Roy, Ed",5,A,,{},\r\n'
)


def totals(desk, *options):
    desk.kit.psetkit("export", *options)
    return {student: (row["status"], row["total"]) for student, row in desk.exported().items()}


def test_only_finished_work_has_a_total_until_the_ta_says_so(graded):
    assert totals(graded) == {
        "ann": ("graded", "9.5"),
        "bo": ("graded", "10"),
        "cy": ("awaiting marks", ""),
        "di": ("flagged", ""),
        "ed": ("missing", ""),
    }
    cy = graded.exported()["cy"]
    assert [cy[f"q{n}"] for n in range(1, 6)] == ["3", "2", "1", "2", ""]
    assert (cy["first_name"], cy["last_name"], cy["notes"]) == (
        "'=1+1",
        "Díaz, Jr.",
        "To mark: q5.",
    )
    assert graded.exported()["di"]["notes"] == graded.kit.result("di").flags[0].text
    assert [t for _, t in totals(graded, "--unfinished").values()] == ["9.5", "10", "8", "0", ""]
    assert [t for _, t in totals(graded, "--missing-zero").values()] == ["9.5", "10", "", "", "0"]


def test_new_or_changed_work_never_gets_a_stale_grade(graded):
    graded.kit.submit("ann", graded.kit.blank())
    graded.kit.submit("ed", graded.kit.solved())
    found = totals(graded, "--unfinished", "--missing-zero")
    assert found["ann"] == found["ed"] == ("flagged", "")
    graded.kit.psetkit("grade")
    assert totals(graded)["ed"] == ("awaiting marks", "")


def test_work_graded_by_stock_nbgrader_is_dated_by_its_timestamp(graded):
    graded.kit.forget_results("ann", "bo")
    graded.kit.submit("bo", b"2027-01-15 10:00:00.000000 UTC", "timestamp.txt")
    found = totals(graded)
    assert (found["ann"], found["bo"]) == (("graded", "9.5"), ("flagged", ""))


def test_a_question_added_since_grading_holds_the_grade_back(graded):
    with graded.kit.gradebook() as gradebook:
        notebook = graded.kit.path("release").stem
        gradebook.add_grade_cell("q6", notebook, "circles", max_score=1, cell_type="code")
    assert totals(graded)["ann"] == ("flagged", "")
    assert graded.exported()["ann"]["notes"] == "Not graded yet: q6."


def test_a_ta_can_mark_unreadable_work_and_clear_its_flag(graded):
    with graded.kit.gradebook() as gradebook:
        gradebook.find_submission("circles", "di").notebooks[0].flagged = False
        gradebook.find_submission("circles", "ann").notebooks[0].flagged = True
        gradebook.db.commit()
    found = totals(graded)
    assert (found["di"], found["ann"]) == (("awaiting marks", ""), ("flagged", ""))
    for number in range(1, 6):
        graded.mark("di", 1, f"q{number}", extra_credit=0.25)
    assert totals(graded)["di"] == ("graded", "6.25")


def test_canvas_gets_its_own_file_back_with_one_column_filled(graded):
    said = graded.fill(CANVAS.format("2.00", "6.00", "", ""), "--column", "circles: area").out
    assert graded.export_path("upload-canvas.csv").read_bytes().decode() == CANVAS.format(
        "9.5", "6.00", "", ""
    )
    assert "ann had 2 in the LMS" in said
    assert "bo is excused" in said


def test_a_zero_for_missing_work_never_replaces_a_grade(graded):
    for before in ("", "7", "Needs Grading(9.00)", "Needs Grading", "90.00%", "A-", "complete"):
        sheet = CANVAS.format("", "", "", before)
        said = graded.fill(sheet, "--column=Circles: area (8)", "--missing-zero").out
        after = graded.exported("upload-canvas.csv", "ID")["5"]["Circles: area (8)"]
        assert after == (before or "0")
        assert (f"ed gets no zero, since the LMS has {before!r}" in said) == bool(before)


def test_a_grade_in_words_that_is_replaced_is_listed(graded):
    sheet = "Username,Circles [Total Pts: 10 Score] |5\nann,A-\nbo,Needs Grading\ncy,\ndi,\n"
    said = graded.fill(sheet).out
    assert "ann had 'A-' in the LMS, and now gets 9.5" in said
    assert "bo had" not in said


def test_excused_work_gets_no_grade(graded):
    graded.decide("ann", Excuse())
    graded.decide("ed", Excuse())
    graded.fill(CANVAS.format("", "", "", ""), "--column=Circles: area", "--missing-zero")
    rows = graded.exported("upload-canvas.csv", "ID")
    assert [rows[user]["Circles: area (8)"] for user in "15"] == ["EX", "EX"]
    assert totals(graded, "--missing-zero")["ed"] == ("excused", "")
    sheet = "Username,Circles [Total Pts: 10 Score] |5\nann,\nbo,\ncy,\ndi,\ned,\n"
    assert "ann is excused. Blackboard's file cannot say so" in graded.fill(sheet).out
    assert "ann,\n" in graded.export_path("upload-blackboard.csv").read_text()


def test_a_workbook_is_filled_and_its_text_stays_text(graded):
    book = Workbook()
    book.active.append(["Username", "Student ID", "Notes", "Circles [Total Pts: 10 Score] |5"])
    book.active.append(["ann", "007", "=1+1", 2])
    book.active.append(["bo", 123456789012, "Dvořák"])
    book.active["C2"].data_type = "s"
    book.save(graded.folder / "g.xlsx")
    graded.kit.psetkit("export", "--gradebook", graded.folder / "g.xlsx")
    lines = graded.export_path("upload-blackboard.csv").read_text("utf-8-sig").splitlines()
    assert lines[1:] == ["ann,007,'=1+1,9.5", "bo,123456789012,Dvořák,10"]


def test_a_legacy_encoding_is_asked_for_and_the_upload_has_the_right_letters(graded):
    sheet = "Last Name,Username,Circles [Total Pts: 10 Score] |5\nDvořák,ann,\n".encode("cp1250")
    assert "--encoding cp1250: 'Dvořák'" in graded.fill(sheet, ok=False).err
    graded.fill(sheet, "--encoding", "cp1250")
    assert "Dvořák,ann,9.5" in graded.export_path("upload-blackboard.csv").read_text("utf-8")


@pytest.mark.parametrize("lms", TITLES)
def test_each_lms_file_is_filled_however_a_spreadsheet_saved_it(desk, lms):
    names = {"jose": "José García", "xm": "小明 王", "eq": "=1+1 =2+2"}
    work = {"jose": {desk.notebook_name: desk.solved()}, "xm": {}, "eq": {}}
    download, original = write_download(lms, desk.folder, "circles", work, names=names)
    rows = list(csv.reader(io.StringIO(original.read_text("utf-8-sig").replace("'=", "="))))
    desk.kit.psetkit("collect", download)
    desk.kit.psetkit("grade")
    (student,) = desk.submitted()
    desk.mark(student, 1.5)

    for separator, encoding in [(",", "utf-8"), (";", "utf-8"), ("\t", "utf-16")]:
        saved = io.StringIO()
        csv.writer(saved, delimiter=separator).writerows([["Week 1"], *rows, [""] * len(rows[0])])
        desk.fill(saved.getvalue().encode(encoding), "--missing-zero")

        native = (lms, separator) in [("canvas", ";"), ("blackboard", "\t")]
        text = desk.export_path(f"upload-{lms}.csv").read_text(encoding if native else "utf-8-sig")
        header, *body = csv.reader(io.StringIO(text), delimiter=separator if native else ",")
        column = next(i for i, title in enumerate(header) if title.startswith(("circles", "Grade")))
        assert header == rows[0]
        assert [row[column] for row in body[-3:]] == ["9.5", "0", "0"]
        assert all(part in text for part in ("García", "王", "'="))
        assert not any(cell.startswith("=") for row in body for cell in row)


@pytest.mark.parametrize(
    ("lms", "options", "expected"),
    [
        ("canvas", [], "Student,ID,Section,circles\nAnn Lee,1,,9.5\nBo Kim,2,,10\n"),
        ("d2l", [], "Username,circles Points Grade,End-of-Line Indicator\n#ann,9.5,#\n#bo,10,#\n"),
        (
            "blackboard",
            ["--column", "PS [Total Pts: 10 Score] |5"],
            '"Username","PS [Total Pts: 10 Score] |5"\n"ann","9.5"\n"bo","10"\n',
        ),
    ],
)
def test_an_upload_without_the_gradebook_file(graded, lms, options, expected):
    graded.kit.psetkit("export", "--lms", lms, *options)
    assert graded.export_path(f"upload-{lms}.csv").read_text() == expected


def test_moodle_gets_no_more_than_its_maximum_and_only_its_own_worksheet(desk):
    desk.collect({f"Ann Lee_7_assignsubmission_file/{desk.notebook_name}": desk.solved()})
    desk.kit.psetkit("grade")
    desk.mark("ann-lee", 1.5, extra_credit=1)
    sheet = (
        "ID,Name,Status,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Bewertung)\n"
        'Teilnehmer/in{},Ann Lee,Abgegeben,{},"10,00",-,-\n'
    )
    assert "another assignment" in desk.fill(sheet.format(8, ""), ok=False).err
    assert "gets 10, not 10.5" in desk.fill(sheet.format(7, "")).out
    desk.mark("ann-lee", 1.5)
    desk.fill(sheet.format(7, ""))
    assert desk.export_path("upload-moodle.csv").read_text() == sheet.format(7, '"9,5"')
    desk.kit.psetkit("export", "--lms", "moodle")
    assert desk.exported("upload-moodle.csv", "Identifier")["Participant 7"]["Grade"] == "9.5"


def test_work_that_matches_no_row_is_named_and_nobody_gets_its_zero(desk):
    name = f"-4 - Ann Lee - Sep 20, 2026 110 PM/{desk.notebook_name}"
    desk.collect({f"1{name}": desk.solved()})
    desk.kit.psetkit("grade")
    sheet = "Username,Last Name,First Name,circles Points Grade,End-of-Line Indicator\n"
    sheet += "#al1,Lee,Ann,,#\n#al2,Lee,Ann,,#\n"
    said = desk.fill(sheet, "--unfinished", "--missing-zero").out
    assert desk.export_path("upload-d2l.csv").read_text() == sheet
    assert "have no grade in the file: ann-lee-1" in said


def test_a_column_out_of_other_points_needs_a_decision(graded):
    sheet = "Username,Circles [Total Pts: 100 Score] |5\nANN,\n"
    assert "out of 100, and the assignment is out of 10" in graded.fill(sheet, ok=False).err
    for option, grade in (("--scale", "95"), ("--no-scale", "9.5")):
        graded.fill(sheet, option)
        assert graded.export_path("upload-blackboard.csv").read_text().endswith(f"ANN,{grade}\n")


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (CANVAS.format("", "", "", ""), "Say with --column"),
        ("Student,ID,Section,Squares (7)\nAnn,1,A,\n", "Say with --column"),
        ("id,circles\nann,\n", "is not the gradebook file of an LMS"),
    ],
)
def test_the_column_is_never_guessed(graded, sheet, cause):
    assert cause in graded.fill(sheet, ok=False).err
    assert not graded.export_path("grades.csv").exists()


def test_plain_nbgrader_export_is_safe_too(graded):
    graded.kit.configure('c.ExportApp.plugin_class = "psetkit.export.plugin.SafeExport"')
    graded.export_path("").mkdir(parents=True, exist_ok=True)
    graded.kit.nbgrader("export", "--to", graded.export_path("plain.csv"))
    rows = graded.exported("plain.csv")
    assert [row["score"] for row in rows.values()] == ["9.5", "10", "", "", "0"]
    assert (rows["cy"]["first_name"], rows["cy"]["last_name"]) == ("'=1+1", "Díaz, Jr.")
    assert rows["cy"]["status"] == "awaiting marks"
