"""Marking a question in a spreadsheet."""

import os
import shutil

import pytest
from sheet import Sheet, marked


def test_the_list_counts_what_awaits_marks(graded):
    assert graded.psetkit("mark").out.split("\n")[1].split() == ["q5", "Question", "5", "2", "2"]


def test_a_sheet_has_the_rubric_every_answer_as_typed_and_blanks_at_zero(graded):
    sheet = Sheet(graded)
    assert "in proportion to the radius" in sheet.titles[2][1]
    assert sheet.row("ada")["Answer"] == "The fence grows with $r$ and the water with $r^2$."
    assert sheet.row("bob")["Answer"] == '\'=1+1, so "größer" ponds\nwin; 池'
    assert [row["Mark"] for row in sheet.rows] == ["", "", "0"]
    assert "Recorded 0 marks and 0 comments" in graded.psetkit("mark", "--read").out


@pytest.mark.parametrize(
    ("encoding", "delimiter", "mark"),
    [("utf-8", ",", "1.5"), ("cp1252", ";", "1,5"), ("utf-16", "\t", "1.50")],
)
def test_marks_come_back_however_a_spreadsheet_saved_them(graded, give, encoding, delimiter, mark):
    give("cyd", comment="Where is ρ?")
    sheet = Sheet(graded)
    sheet.rows.reverse()
    comment = "Très bien, Zoë; déjà vu\nà la café"
    sheet.save(None, encoding, delimiter, ada=(mark, comment), bob=("0", "'- see 2"))
    assert (
        "Recorded 2 marks and 2 comments"
        in graded.psetkit("mark", "--read", "--encoding", "cp1252").out
    )
    assert marked(graded, "ada") == (1.5, comment)
    assert marked(graded, "bob") == (0, "- see 2")
    assert marked(graded, "cyd") == (None, "Where is ρ?")
    assert "Every written answer has its mark" in graded.psetkit("mark").out


def test_hidden_names_are_not_in_the_text_the_keys_or_the_order(graded):
    sheet = Sheet(graded, "--anonymous")
    keys = [row["Key"] for row in sheet.rows if row["Answer"]]
    assert keys == sorted(keys)
    both = sheet.text + sheet.path.with_suffix(".html").read_text()
    assert not any(name in both for name in ("ada", "bob", "cyd", "Zoë", "李", "Smith"))
    next(row for row in sheet.rows if "fence" in row["Answer"])["Mark"] = "2"
    sheet.save()
    graded.psetkit("mark", "--read")
    assert marked(graded, "ada") == (2, None)


@pytest.mark.parametrize(
    ("column", "typed", "says"),
    [
        ("Mark", "2.5", "2.5 is not between 0 and 2"),
        ("Mark", "-1", "-1 is not between 0 and 2"),
        ("Mark", "01-May", "'01-May' is not a number"),
        ("Key", "other", "'other' is not a key"),
    ],
)
def test_one_slip_records_nothing(graded, column, typed, says):
    sheet = Sheet(graded)
    sheet.row("bob").update({"Mark": "1", column: typed})
    sheet.save(ada=("2", "Good"))
    assert f"q5.csv, row 7: {says}" in graded.psetkit("mark", "--read", ok=False).err
    assert marked(graded, "ada") == (None, None)
    assert "it was kept" in graded.psetkit("mark", "q5", ok=False).err


def test_unread_marks_are_never_overwritten(graded):
    sheet = Sheet(graded)
    sheet.save(ada=("2", ""))
    saved = sheet.path.read_bytes()
    assert "--read" in graded.psetkit("mark", "q5", ok=False).err
    assert sheet.path.read_bytes() == saved
    graded.psetkit("mark", "--read")
    assert Sheet(graded).row("ada")["Mark"] == "2"


def test_a_mark_for_a_changed_answer_is_set_aside_and_kept(graded):
    sheet, first = Sheet(graded), graded.root / "submitted/ada/circles/problems.ipynb"
    handed_in = first.read_bytes()
    graded.submit("ada", graded.solved({"q5": "Something else."}))
    graded.psetkit("grade")
    sheet.save(ada=("2", "Good"), bob=("1", ""))
    told = graded.psetkit("mark", "--read", ok=False).err
    assert "row 6: the answer has changed" in told and "ada" in told
    assert (marked(graded, "ada"), marked(graded, "bob")) == ((None, None), (1, None))
    row = Sheet(graded).row("ada")
    assert row["Answer"] == "Something else."
    assert "It had 2 of 2" in row["Note"] and "Good" in row["Note"]
    graded.submit("ada", handed_in)
    graded.psetkit("grade")
    assert marked(graded, "ada") == (2, "Good")


def test_the_later_of_a_sheet_and_the_formgrader_stands(graded, give):
    sheet = Sheet(graded)
    give("ada", 1)
    give("cyd", 0.5, "Found it in an email.")
    sheet.save(ada=("2", "Good"), bob=("1", ""))
    told = graded.psetkit("mark", "--read", "--marker", "first TA").out
    assert all(words in told for words in ("conflict", "ada", "Formgrader", "first TA"))
    give("bob", 2)
    graded.psetkit("mark", "--read")
    assert [marked(graded, student) for student in ("ada", "bob", "cyd")] == [
        (2, "Good"),
        (2, None),
        (0.5, "Found it in an email."),
    ]


def test_a_ta_can_change_her_mind(graded):
    sheet = Sheet(graded)
    for old, mark, comment in (("0", "1", "Hm"), ("1", "0", "")):
        sheet.save(cyd=(mark, comment))
        assert f"row 8: {old} became {mark}." in graded.psetkit("mark", "--read").out
        assert marked(graded, "cyd") == (float(mark), comment or None)


def test_two_tas_can_share_copies_of_a_sheet(graded, tmp_path):
    sheet = Sheet(graded)
    sheet.save(tmp_path / "first.csv", ada=("2", "Good"), cyd=("1", ""))
    sheet.save(tmp_path / "second.csv", ada=("", ""), bob=("1", "Thin"), cyd=("0", ""))
    for name in ("first.csv", "second.csv"):
        graded.psetkit("mark", "--read", tmp_path / name)
    marks = [marked(graded, student) for student in ("ada", "bob", "cyd")]
    assert marks == [(2, "Good"), (1, "Thin"), (1, None)]


def test_work_that_needs_grading_is_named_and_holds_nobody_up(graded):
    graded.submit("bob", graded.solved())
    assert "bob: it is new" in graded.psetkit("mark", "q5", ok=False).err
    sheet = (graded.root / "exports/circles/marking/q5.csv").read_text()
    assert "(ada)" in sheet
    assert "(bob)" not in sheet


def test_a_question_is_found_by_label_and_a_wrong_one_is_explained(graded):
    assert "q5.csv" in graded.psetkit("mark", "question 5").out
    assert "graded automatically" in graded.psetkit("mark", "q1", ok=False).err
    assert "Did you mean q5?" in graded.psetkit("mark", "q55", ok=False).err


def test_a_flag_is_cleared_and_stays_so(graded):
    graded.submit("dan", b"%PDF-1.7")
    graded.psetkit("grade")
    assert "dan: " in graded.psetkit("mark").out
    assert "Did you mean dan?" in graded.psetkit("mark", "--clear-flag", "dann", ok=False).err
    assert "flagged" not in graded.psetkit("mark", "--clear-flag", "dan").out
    graded.psetkit("grade", "--force")
    left = graded.psetkit("mark").out
    assert "Flagged" not in left
    assert "Code still to be scored in the Formgrader: dan." in left


def test_copies_that_disagree_give_one_mark_which_stays(graded):
    sheet = Sheet(graded)
    for age, (name, mark) in enumerate([("z-first.csv", "1"), ("a-second.csv", "2")]):
        sheet.save(sheet.path.with_name(name), ada=(mark, ""))
        os.utime(sheet.path.with_name(name), (age, age))
    for _ in range(4):
        graded.psetkit("mark", "--read")
        assert marked(graded, "ada") == (2, None)
    conflict = graded.psetkit("mark").out.partition("Markers disagree")[2]
    assert all(words in conflict for words in ("ada", "z-first.csv", "a-second.csv"))
    Sheet(graded).save(ada=("1.5", ""))
    graded.psetkit("mark", "--read")
    assert "Markers disagree" not in graded.psetkit("mark").out


def test_a_copy_that_is_renamed_or_saved_over_another_undoes_nothing(graded, give, tmp_path):
    sheet = Sheet(graded)
    sheet.save(tmp_path / "q5.csv", ada=("2", "Good"))
    graded.psetkit("mark", "--read", tmp_path / "q5.csv")
    give("ada", 1)
    graded.psetkit("mark", "--read", shutil.copy(tmp_path / "q5.csv", tmp_path / "q5 (1).csv"))
    sheet.save(tmp_path / "q5.csv", ada=("", ""), bob=("1", ""))
    graded.psetkit("mark", "--read", tmp_path / "q5.csv")
    assert (marked(graded, "ada"), marked(graded, "bob")) == ((1, "Good"), (1, None))


def test_two_who_agree_on_a_mark_keep_the_one_comment(graded):
    sheet = Sheet(graded)
    sheet.save(sheet.path.with_name("one.csv"), ada=("1", "Thin"))
    sheet.save(sheet.path.with_name("two.csv"), ada=("1", ""))
    graded.psetkit("mark", "--read")
    assert marked(graded, "ada") == (1, "Thin")


def test_a_second_anonymous_sheet_keeps_the_keys_of_the_first(graded):
    first = Sheet(graded, "--anonymous")
    page = first.path.with_suffix(".html").read_bytes()
    assert Sheet(graded, "--anonymous").rows == first.rows
    assert first.path.with_suffix(".html").read_bytes() == page


@pytest.mark.parametrize("backed_up_before_the_sheet", [False, True])
def test_a_restored_gradebook_takes_the_marks_again(graded, backed_up_before_the_sheet):
    database = graded.root / "gradebook.db"
    if not backed_up_before_the_sheet:
        Sheet(graded)
    backup = database.read_bytes()
    Sheet(graded).save(ada=("2", "Good"))
    graded.psetkit("mark", "--read")
    database.write_bytes(backup)
    assert "it was kept" in graded.psetkit("mark", "q5", ok=False).err
    assert "Recorded 1 mark and 1 comment" in graded.psetkit("mark", "--read").out
    assert Sheet(graded).row("ada")["Comment"] == "Good"


def test_a_comment_can_be_deleted_after_the_course_has_moved(graded, tmp_path):
    sheet = Sheet(graded)
    sheet.save(ada=("2", "Good"))
    graded.psetkit("mark", "--read")
    sheet.save(ada=("2", ""))
    graded.root = graded.root.rename(tmp_path / "moved")
    graded.psetkit("mark", "--read")
    assert marked(graded, "ada") == (2, None)


def test_notes_in_a_column_of_the_tas_own_outlast_a_new_sheet(graded):
    sheet = Sheet(graded)
    sheet.header.append("Mine")
    sheet.row("ada")["Mine"] = "ask about this"
    sheet.save()
    Sheet(graded)
    assert "ask about this" in (sheet.path.parent / "earlier/q5-1.csv").read_text()


def test_a_sheet_has_the_rubric_as_it_now_is(graded):
    path = graded.root / "grader_tests/circles/rubrics.md"
    path.write_text(path.read_text() + "- 1 point: draws a picture.\n")
    assert "draws a picture" in Sheet(graded).titles[2][1]
    assert "Graded 0" in graded.psetkit("grade").out
