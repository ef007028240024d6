"""Marking a question in a spreadsheet."""

import csv
import io

import pytest


class Sheet:
    """The sheet for q5, edited as in a spreadsheet."""

    def __init__(self, kit, *options):
        kit.psetkit("mark", "q5", *options)
        self.path = kit.root / "exports/circles/marking/q5.csv"
        self.text = self.path.read_text(encoding="utf-8-sig")
        lines = list(csv.reader(io.StringIO(self.text)))
        self.titles, self.header = lines[:4], lines[4]
        self.rows = [dict(zip(self.header, line, strict=True)) for line in lines[5:]]

    def row(self, student):
        return next(row for row in self.rows if f"({student})" in row["Student"])

    def save(self, path=None, encoding="utf-8", delimiter=",", **edits):
        for student, (mark, comment) in edits.items():
            self.row(student).update(Mark=mark, Comment=comment)
        with (path or self.path).open("w", encoding=encoding, errors="replace", newline="") as file:
            lines = [*self.titles, self.header, *(row.values() for row in self.rows)]
            csv.writer(file, delimiter=delimiter).writerows(lines)


def given(kit, student):
    with kit.gradebook() as gradebook:
        where = ("q5", "problems", "circles", student)
        grade = gradebook.find_grade(*where)
        assert grade.needs_manual_grade == (grade.manual_score is grade.auto_score is None)
        return grade.manual_score, gradebook.find_comment(*where).manual_comment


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
    assert "Recorded 2 marks and 2 comments" in graded.psetkit("mark", "--read").out
    assert given(graded, "ada") == (1.5, comment)
    assert given(graded, "bob") == (0, "- see 2")
    assert given(graded, "cyd") == (None, "Where is ρ?")
    assert "Every written answer has its mark" in graded.psetkit("mark").out


def test_hidden_names_are_not_in_the_text_the_keys_or_the_order(graded):
    keys, firsts = set(), set()
    while len(firsts) < 2 and len(keys) < 120:
        sheet = Sheet(graded, "--anonymous")
        assert keys.isdisjoint(row["Key"] for row in sheet.rows)
        keys |= {row["Key"] for row in sheet.rows}
        firsts.add(sheet.rows[0]["Answer"])
    assert len(firsts) == 2
    both = sheet.text + sheet.path.with_suffix(".html").read_text()
    assert not any(name in both for name in ("ada", "bob", "cyd", "Zoë", "李", "Smith"))
    next(row for row in sheet.rows if "fence" in row["Answer"])["Mark"] = "2"
    sheet.save()
    graded.psetkit("mark", "--read")
    assert given(graded, "ada") == (2, None)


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
    assert given(graded, "ada") == (None, None)
    assert "it was kept" in graded.psetkit("mark", "q5", ok=False).err


def test_unread_marks_are_never_overwritten(graded):
    sheet = Sheet(graded)
    sheet.save(ada=("2", ""))
    saved = sheet.path.read_bytes()
    assert "--read" in graded.psetkit("mark", "q5", ok=False).err
    assert sheet.path.read_bytes() == saved
    graded.psetkit("mark", "--read")
    assert Sheet(graded).row("ada")["Mark"] == "2"


def test_a_mark_for_a_changed_answer_is_refused(graded):
    sheet = Sheet(graded)
    graded.submit("ada", graded.solved({"q5": "Something else."}))
    graded.psetkit("grade")
    sheet.save(ada=("2", "Good"), bob=("1", ""))
    assert "row 6: the answer has changed" in graded.psetkit("mark", "--read", ok=False).err
    assert (given(graded, "ada"), given(graded, "bob")) == ((None, None), (1, None))
    assert Sheet(graded).row("ada")["Answer"] == "Something else."


def test_a_mark_from_the_formgrader_is_never_undone(graded, give):
    sheet = Sheet(graded)
    give("ada", 1)
    give("cyd", 0.5, "Found it in an email.")
    sheet.save(ada=("2", "Good"), bob=("1", ""))
    assert "given 1 elsewhere" in graded.psetkit("mark", "--read", ok=False).err
    give("bob", 2)
    graded.psetkit("mark", "--read")
    assert [given(graded, student) for student in ("ada", "bob", "cyd")] == [
        (1, None),
        (2, None),
        (0.5, "Found it in an email."),
    ]


def test_a_ta_can_change_her_mind(graded):
    sheet = Sheet(graded)
    for old, mark, comment in (("0", "1", "Hm"), ("1", "0", "")):
        sheet.save(cyd=(mark, comment))
        assert f"row 8: {old} became {mark}." in graded.psetkit("mark", "--read").out
        assert given(graded, "cyd") == (float(mark), comment or None)


def test_two_tas_can_share_copies_of_a_sheet(graded, tmp_path):
    sheet = Sheet(graded)
    sheet.save(tmp_path / "first.csv", ada=("2", "Good"), cyd=("1", ""))
    sheet.save(tmp_path / "second.csv", ada=("", ""), bob=("1", "Thin"), cyd=("0", ""))
    sheet.save(tmp_path / "third.csv", ada=("1", ""))
    copies = [tmp_path / "first.csv", tmp_path / "third.csv"]
    assert "differ on the same answer" in graded.psetkit("mark", "--read", *copies, ok=False).err
    for name in ("first.csv", "second.csv"):
        graded.psetkit("mark", "--read", tmp_path / name)
    marks = [given(graded, student) for student in ("ada", "bob", "cyd")]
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
