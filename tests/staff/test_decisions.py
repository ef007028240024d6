"""The log of decisions: marks that follow their answers, rubrics, adjustments and teams."""

import csv
import shutil
import sqlite3

import pytest
from bs4 import BeautifulSoup
from kit import Kit
from sheet import Sheet, marked

from psetkit.gradebook.deciding import AnswerChanged, decide, set_item
from psetkit.gradebook.decisions import By, SetMark
from psetkit.gradebook.membership import TEAMS, set_left
from psetkit.model.rubric import Item

Q5, TA = ("problems", "q5"), By("a TA", "a test")
LATE = (
    "c.LatePolicy.timezone = 'UTC'",
    "c.LatePolicy.due = {'circles': '2027-01-10 23:59'}",
    "c.LatePolicy.percent_per_day = 10",
)


def exported(kit):
    kit.psetkit("export")
    with (kit.root / "exports/circles/grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student_id"]: (row["status"], row["total"]) for row in csv.DictReader(file)}


def page(kit, student):
    kit.psetkit("feedback", "--student", student)
    html = (kit.root / "feedback" / student / "circles/problems.html").read_bytes()
    return BeautifulSoup(html, "html.parser").main


def adjust(kit, *options, ok=True):
    return kit.psetkit("adjust", *options, "--reason", "As <b>agreed</b>.", ok=ok)


def test_marks_lapse_with_their_answer_and_return_with_it(graded, give):
    give("ada", 2, "Good")
    give("ada", 0.5, cell="q3")
    handed_in = (graded.root / "submitted/ada/circles/problems.ipynb").read_bytes()
    graded.submit("ada", b"%PDF")
    graded.psetkit("grade")
    assert marked(graded, "ada") == (None, None)
    graded.submit("ada", handed_in)
    graded.psetkit("grade")
    assert marked(graded, "ada") == (2, "Good")
    assert exported(graded)["ada"] == ("graded", "9.5")


def test_extra_credit_goes_to_review_when_its_answer_is_blanked(graded):
    with graded.gradebook() as gradebook:
        grade = gradebook.find_grade("q5", "problems", "circles", "ada")
        grade.manual_score, grade.extra_credit, grade.needs_manual_grade = 2, 1, False
        gradebook.db.commit()
    assert exported(graded)["ada"] == ("graded", "11")
    graded.submit("ada", graded.solved({"q5": ""}))
    graded.psetkit("grade")
    assert exported(graded)["ada"] == ("awaiting marks", "")
    assert "1 point of extra credit" in Sheet(graded).row("ada")["Note"]
    adjust(graded, "--student", "ada", "--question", "q5", "--score", 0)
    assert exported(graded)["ada"] == ("graded", "8")


def test_losing_the_records_folder_changes_no_grade(kit, tmp_path):
    kit.configure(*LATE, "c.LatePolicy.late_mark_days = 1")
    download = tmp_path / "download"
    download.mkdir()
    shutil.move(kit.submit("ann", kit.solved()), download / "leeann_LATE_1_11_problems.ipynb")
    shutil.rmtree(kit.root / "submitted")
    kit.psetkit("collect", download)
    kit.psetkit("grade")
    adjust(kit, "--student", "leeann-1", "--question", "q5", "--score", 2)
    shutil.rmtree(kit.root / ".psetkit")
    assert exported(kit) == {"leeann-1": ("graded", "9")}
    kit.submit("leeann-1", kit.blank())
    assert exported(kit) == {"leeann-1": ("flagged", "")}


@pytest.mark.parametrize("name", ["ML [2027]", "ML%20course", "why ML? 2027", "{a} #1 'é'::b"])
def test_a_course_works_in_any_folder(name, tmp_path):
    kit = Kit(tmp_path / name, "circles")
    kit.root.mkdir()
    kit.psetkit("new")
    kit.psetkit("release")
    kit.submit("ada", kit.solved())
    kit.psetkit("grade")
    Sheet(kit).save(ada=("2", ""))
    kit.psetkit("mark", "--read")
    assert exported(kit) == {"ada": ("graded", "10")}
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert (kit.root / "gradebook.db").exists()


def test_only_files_that_tests_use_call_for_a_regrade(kit):
    tests = kit.root / "grader_tests/circles"
    (tests / "edition.py").write_text("DOUBLING = 'B'\n")
    (tests / "known.py").write_text("import known_more\nANSWERS = []\n")
    (tests / "known_more.py").write_text("")
    text = (
        (tests / "test_answers.py").read_text().replace('"doubling", "B"', '"doubling", DOUBLING')
    )
    (tests / "test_answers.py").write_text(f"{text}\nfrom edition import DOUBLING\n")
    kit.submit("ada", kit.solved({"q5": "", "q3-answer": "doubling = 'A'"}))
    kit.psetkit("grade")
    (tests / "known_more.py").write_text("# A note.\n")
    assert exported(kit) == {"ada": ("graded", "7")}
    (tests / "edition.py").write_text("DOUBLING = 'AB'\n")
    assert "7 → 8" in kit.psetkit("grade").out


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("c.PsetKit.editon = 2027", "edition"),
        ("c.Psetkit.edition = 2027", "PsetKit"),
        ("c.psetkit.edition = 2027", "PsetKit"),
        ("c.LatePolicy.percent_a_day = 10", "percent_per_day"),
        ("c.Limits.cell_second = 10", "cell_seconds"),
    ],
)
def test_a_misspelt_setting_is_refused_before_anything_runs(kit, line, meant):
    kit.submit("ada", kit.solved())
    kit.configure(line)
    for verb in ("release", "grade"):
        assert f"Did you mean {meant}?" in kit.psetkit(verb, ok=False).err
    assert not (kit.root / "autograded").exists()


def test_nbgraders_old_name_for_the_database_is_followed(kit):
    moved = (kit.root / "gradebook.db").rename(kit.root / "elsewhere.db")
    kit.configure(f"c.NbGrader.db_url = 'sqlite:///{moved}'")
    assert "No work" in kit.psetkit("mark").out
    assert not (kit.root / "gradebook.db").exists()


def test_a_newer_format_is_refused_by_name(graded):
    with sqlite3.connect(graded.root / "gradebook.db") as database:
        database.execute("UPDATE psetkit_format SET format = 3")
    assert "is in format 3" in graded.psetkit("export", ok=False).err


def test_rubric_items_rescore_and_teach_and_keep_the_staffs_note(graded):
    path = graded.root / "grader_tests/circles/rubrics.md"
    path.write_text(
        "## q5\n\n- 1 point: fence is linear.\n  For the student: Says how the fence grows.\n"
        "- 1 point: water is quadratic.\n  For the student: Says how the water grows.\n\nBe kind.\n"
    )
    with graded.book() as book:
        fence, water = book.rubrics[Q5]
        decide(book, SetMark(items=(water.id,)), TA, "ada", Q5)
        set_item(book, Q5, Item(1.5, "goes with the square", water.words, water.id), TA)
        set_item(book, Q5, Item(-0.5, "no units"), TA)
        with pytest.raises(AnswerChanged):
            decide(book, SetMark(2), TA, "bob", Q5, digest="another")
    assert marked(graded, "ada") == (1.5, None)
    assert "- 1.5 points: goes with the square" in path.read_text()
    assert path.read_text().endswith("- -0.5 points: no units\n\nBe kind.\n")
    ada = page(graded, "ada")
    assert ada.select_one(".item.lost").text.strip() == fence.words
    assert ada.select_one(".item.passed").text.strip() == water.words
    assert "goes with the square" not in ada.text

    kept = path.read_text()
    path.write_text(kept.replace("## q5\n\n", "## q5\n\n- 2 points: a new first item.\n"))
    assert exported(graded)["ada"] == ("graded", "9.5")
    path.write_text("## q5\n\n- 1 point: fence is linear.\n")
    assert exported(graded)["ada"] == ("awaiting marks", "")
    path.write_text(kept)
    assert exported(graded)["ada"] == ("graded", "9.5")


def test_each_adjustment_counts_shows_and_can_be_undone(graded):
    graded.configure(*LATE)
    graded.submit("cyd", b"2027-01-12 09:00:00 UTC", "timestamp.txt")
    graded.psetkit("grade")
    assert exported(graded)["cyd"] == ("graded", "5")
    for options, total, says in [
        (("--student", "cyd", "--question", "Question 3", "--score", 0.5), "5.5", "from 0 to 0.5"),
        (("--student", "cyd", "--question", "q1", "--bonus", 1), "6", "1 point of extra credit"),
        (("--student", "cyd", "--bonus", 2), "7", "a bonus of 2 points"),
        (("--student", "cyd", "--extension", 1), "6", "11 January 2027, 23:59"),
        (("--student", "cyd", "--extension", "2027-01-20"), "7", "with your extension"),
        (("--question", "q3", "--full-marks"), "6", "Everyone was given full marks"),
    ]:
        number = adjust(graded, *options).out.partition(".")[0]
        assert exported(graded)["cyd"] == ("graded", total)
        text = page(graded, "cyd").text
        assert says in text and "As <b>agreed</b>." in text
        graded.psetkit("adjust", "--undo", number)
        assert exported(graded)["cyd"] == ("graded", "5")
    assert graded.psetkit("adjust", "--student", "cyd").out.count("(undone)") == 6


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ("--student adda --bonus 1", "Did you mean ada?"),
        ("--student ada --question q55 --score 1", "Did you mean q5?"),
        ("--student ada --question q5 --score 3", "not between 0 and 2"),
        ("--student ada --question q5 --score nan", "not between 0 and 2"),
        ("--student ada --score 1", "which question"),
        ("--student ada --extension -1", "0 to 1000 days"),
        ("--student ada --extension Friday", "a number of days, or a date"),
        ("--bonus 1", "--student"),
        ("--undo 999", "no decision 999"),
    ],
)
def test_a_bad_adjustment_is_explained_and_records_nothing(graded, options, says):
    before = graded.psetkit("adjust").out
    assert says in adjust(graded, *options.split(), ok=False).err
    assert graded.psetkit("adjust").out == before


def test_a_team_is_graded_and_marked_once(kit):
    kit.submit("ada", kit.solved())
    kit.submit("bob", kit.solved(), "ours.ipynb")
    with kit.gradebook() as gradebook:
        gradebook.add_student("cyd")
    with kit.book() as book:
        TEAMS.replace(book.connection, "circles", dict.fromkeys(["ada", "bob", "cyd"], "pond"))
    assert "Graded 1;" in kit.psetkit("grade").out
    assert len(Sheet(kit).rows) == 1
    adjust(kit, "--student", "cyd", "--question", "q5", "--score", 1)
    adjust(kit, "--student", "bob", "--bonus", 0.5)
    assert [total for _, total in exported(kit).values()] == ["9", "9.5", "9"]
    assert page(kit, "cyd").select_one("#total").text == "9"

    kit.submit("bob", kit.solved({"q5": "My own view."}), "ours.ipynb")
    assert {status for status, _ in exported(kit).values()} == {"flagged"}
    adjust(kit, "--student", "bob", "--settle")
    with kit.book() as book:
        set_left(book.connection, ["ada"])
    assert exported(kit) == {"bob": ("graded", "9.5"), "cyd": ("graded", "9")}
