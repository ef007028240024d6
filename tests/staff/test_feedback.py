"""What a student is handed back."""

import base64
import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import nbgrader
import pytest
from bs4 import BeautifulSoup
from kit import Kit, cell_of, insert_after, text_cell

from psetkit.lms.synthetic import write_download
from psetkit.model.notebook import grade_id


def page_file(kit, student):
    return kit.root / "feedback" / student / "circles/problems.html"


def page(kit, student):
    return BeautifulSoup(page_file(kit, student).read_bytes(), "html.parser").main


def test_a_page_gives_scores_advice_and_comments(graded, give):
    give("bob", 0.5, "Compare $r$ with $r^2$.")
    give("bob", comment="Check your units.", cell="q1-answer")
    graded.psetkit("feedback")
    bob = page(graded, "bob")
    questions = bob.select(".question")
    chips = [question.select_one(".chip").text for question in questions]
    assert chips == ["0 / 3", "2 / 2", "1 / 1", "2 / 2", "0.5 / 2"]
    assert bob.select_one("#total").text == "5.5"
    assert "the distance round the circle" in questions[0].text
    assert questions[0].select_one(".message code").text.startswith("area(")
    assert "Check your units." in questions[0].text
    assert len(questions[4].select(".comment math")) == 2
    assert "明 李" in bob.header.text
    assert "Provisional" not in bob.text
    assert all(bob.select_one(question.a["href"]) for question in questions)


def test_a_page_is_provisional_until_marked_and_then_fresh(graded, give):
    assert "Provisional" in graded.psetkit("feedback").out
    assert "Provisional" in page(graded, "ada").text
    assert "1 answer, worth 2 points" in page(graded, "ada").text
    give("ada", 2)
    graded.nbgrader("generate_feedback", "circles", "--student", "ada")
    assert "Provisional" not in page(graded, "ada").text
    assert page(graded, "ada").select_one("#total").text == "10"
    assert not (graded.root / "exports/circles/feedback.zip").exists()


def test_nothing_meant_for_the_ta_is_shown(graded, give):
    give("ada", 1.5, "Old remark")
    graded.submit("ada", graded.solved({"q5": "A new answer."}))
    graded.submit("dan", b"%PDF-1.7")
    graded.psetkit("grade")
    graded.psetkit("feedback")
    assert "in proportion to the radius" in json.dumps(graded.autograded("ada"))
    for secret in ("in proportion to the radius", "Rubric", "Old remark", "It had 1.5"):
        assert secret not in page_file(graded, "ada").read_text()
    assert "This score is not final" in page(graded, "dan").text
    assert "FLAG" not in page(graded, "dan").text


def test_repairs_and_a_late_penalty_are_told(graded):
    notebook = graded.solved()
    notebook["cells"].remove(cell_of(notebook, "q2"))
    path = graded.submit("ada", notebook)
    (path.parent / "timestamp.txt").write_text("2027-01-12 09:00:00 UTC")
    graded.configure(
        "c.LatePolicy.timezone = 'Europe/London'",
        "c.LatePolicy.due = {'circles': '2027-01-10 23:59'}",
        "c.LatePolicy.percent_per_day = 10",
    )
    graded.psetkit("grade")
    graded.psetkit("feedback")
    ada = page(graded, "ada")
    assert "Late by 2 days. Your work earned 8 points, less a penalty of 2." in ada.text
    assert ada.select_one("#total").text == "6"
    [repair] = graded.result("ada").notebooks[0].repairs
    assert repair.replace("`", "") in ada.text


@pytest.mark.parametrize("cause", ["resubmitted", "no result", "no roles"])
def test_work_that_needs_grading_loses_its_page_and_is_named(graded, cause):
    graded.psetkit("feedback")
    if cause == "resubmitted":
        graded.submit("bob", graded.solved())
    elif cause == "no result":
        graded.forget_results("bob")
    else:
        shutil.copy(graded.path("source"), graded.root / "autograded/bob/circles")
    error = graded.psetkit("feedback", ok=False).err
    assert "bob: " in error
    assert "grade it again" in error
    assert not page_file(graded, "bob").exists()
    names = ZipFile(graded.root / "exports/circles/feedback.zip").namelist()
    assert [name.partition("/")[0] for name in names] == ["ada", "cyd"]
    assert page_file(graded, "cyd").exists()
    graded.psetkit("grade", "--force")
    graded.psetkit("feedback")
    assert page_file(graded, "bob").exists()


def test_a_whole_class_is_named_in_brief(graded):
    for number in range(12):
        graded.submit(f"new-{number:02}", graded.blank())
    assert "new-09 and 2 more: it is new" in graded.psetkit("feedback", ok=False).err


def test_an_unknown_student_is_named(graded):
    assert "'eve'" in graded.psetkit("feedback", "--student", "eve", ok=False).err


def test_work_from_an_lms_and_from_the_exchange_both_go_back(kit, tmp_path):
    exchange = tmp_path / "exchange"
    exchange.mkdir()
    kit.configure(f"c.Exchange.root = {str(exchange)!r}")
    work = json.dumps(kit.solved()).encode()
    download, roster = write_download("moodle", tmp_path, "circles", {"ada": {"mine.ipynb": work}})
    kit.psetkit("collect", download, "--roster", roster)
    folder = kit.submit("bob", work).parent
    (folder / "timestamp.txt").write_text("2027-01-12 09:00:00 UTC")
    (folder / "submission_secret.txt").write_text("0f" * 64)
    kit.psetkit("grade")
    kit.psetkit("feedback")

    [handed_in] = ZipFile(download).namelist()
    archive = ZipFile(kit.root / "exports/circles/feedback.zip")
    returned = handed_in.replace("mine.ipynb", "circles-feedback.html")
    assert archive.namelist() == [returned, "bob/circles-feedback.html"]
    assert archive.read(returned) == page_file(kit, "ada").read_bytes()

    kit.nbgrader("release_feedback", "circles")
    fetched = nbgrader.utils.notebook_hash(secret="0f" * 64, notebook_id="problems")
    released = exchange / "course/feedback" / f"{fetched}.html"
    assert released.read_bytes() == page_file(kit, "bob").read_bytes()


def test_hidden_tests_and_mark_schemes_in_cells_are_for_the_ta_alone(released_starter, tmp_path):
    guide = Path(nbgrader.__file__).parent / "docs/source/user_guide"
    kit = Kit(tmp_path, "ps1")
    shutil.copytree(guide / "source", tmp_path / "source")
    shutil.copy(released_starter.root / "nbgrader_config.py", tmp_path)
    source = kit.source()
    cell_of(source, "correct_squares")["source"] += (
        "\n### BEGIN HIDDEN TESTS\nprint('TOP', 'SECRET')\n"
        "assert squares(12)[-1] == 144, 'TOP SECRET'\n### END HIDDEN TESTS"
    )
    task = source["cells"][-1]
    task["source"] += "\n=== BEGIN MARK SCHEME ===\nTwo for each.\n=== END MARK SCHEME ==="
    kit.save_source(source)
    kit.psetkit("release")
    short = "def squares(n):\n    return [i * i for i in range(1, min(n, 11) + 1)]"
    notebook = kit.solved({"squares": short})
    kit.submit("ada", insert_after(notebook, grade_id(task), text_cell("My two sums.")))
    kit.psetkit("grade")
    kit.psetkit("feedback")
    assert "TOP SECRET" in json.dumps(cell_of(kit.autograded("ada"), "correct_squares")["outputs"])
    pages = sorted((tmp_path / "feedback/ada/ps1").glob("*.html"))
    assert [path.stem for path in pages] == ["problem1", "problem2"]
    text = BeautifulSoup(pages[0].read_bytes(), "html.parser").text
    assert "A hidden test failed" in text
    assert "assert squares(1) == [1]" in text
    assert "SECRET" not in text
    assert "squares(12)" not in text
    assert "Two for each." not in text

    kit.psetkit("mark", grade_id(task))
    sheet = (tmp_path / "exports/ps1/marking" / f"{grade_id(task)}.csv").read_text()
    assert "Two for each." in sheet
    assert "My two sums." in sheet


def test_an_unreadable_file_is_said_to_be_so_and_no_handout_is_shown(graded):
    graded.submit("dan", json.dumps(graded.solved()).encode()[:500])
    graded.psetkit("grade")
    graded.psetkit("feedback")
    dan = page(graded, "dan")
    assert "We could not read your file" in dan.text and "cut short" in dan.text
    assert not dan.select(".work, .question a")


def test_a_penalty_on_unmarked_work_is_not_called_nothing(graded):
    graded.configure(
        "c.LatePolicy.timezone = 'UTC'",
        "c.LatePolicy.due = {'circles': '2027-01-09 23:59'}",
        "c.LatePolicy.extensions = {'circles': {'dan': 1}}",
        "c.LatePolicy.percent_per_day = 10",
    )
    notebook = graded.blank()
    cell_of(notebook, "q5")["source"] = "Only words."
    graded.submit("dan", notebook)
    graded.submit("dan", b"2027-01-12 09:00:00 UTC", "timestamp.txt")
    graded.psetkit("grade")
    graded.psetkit("feedback")
    text = page(graded, "dan").text
    assert "not yet settled: each day costs 10%" in text
    assert "due on 10 January 2027, 23:59 UTC, with your extension" in text
    assert "No points were taken off" not in text


@pytest.mark.parametrize(
    "comment",
    [
        "Use 2*c*rho here.\n- 1 no proof\n+ 0.5 for the idea",
        "1. First\n3) third\n# of months\n> 0 is needed\n---\n* a star",
        "x**2 + y**2, (a+b)*(c+d)*e, __init__, ~5 to ~~6, a*-b*-c, R² < 0 and c>b, C:\\_x",
    ],
)
def test_a_comment_is_shown_as_it_was_typed(graded, give, comment):
    give("ada", 1, comment)
    graded.psetkit("feedback", "--student", "ada")
    shown = page(graded, "ada").select_one(".question .comment .prose")
    assert shown.text.strip() == comment
    assert len(shown("br")) == comment.count("\n")


def test_a_comment_can_still_stress_words_and_hold_maths(graded, give):
    give("ada", 1, "This is *not* **enough**: $a*b*c$ and `a*b*c`.")
    graded.psetkit("feedback", "--student", "ada")
    shown = page(graded, "ada").select_one(".comment")
    assert (shown.em.text, shown.strong.text, shown.code.text) == ("not", "enough", "a*b*c")
    assert shown.math


def test_a_page_with_full_marks_shows_no_failure(graded, give):
    give("cyd", 1, cell="q3")
    give("cyd", 2)
    graded.psetkit("feedback")
    cyd = page(graded, "cyd")
    assert cyd.select_one("#total").text == "10"
    assert not cyd.select(".lost") and "✗" not in cyd.text and "selfcheck.summary" not in cyd.text
    assert "from 0 to 1" in cyd.text


def test_a_picture_that_was_handed_in_is_shown_to_the_ta_and_the_student(kit):
    picture = b"\x89PNG a proof"
    for student, name in (("ada", "images/proof.png"), ("bob", "Proof.PNG")):
        kit.submit(student, kit.solved({"q5": "![](images/proof.png) ![](../gradebook.png)"}))
        kit.submit(student, picture, name)
    kit.psetkit("grade")
    kit.psetkit("mark", "q5")
    kit.psetkit("feedback")
    shown = base64.b64encode(picture).decode()
    assert (kit.root / "exports/circles/marking/q5.html").read_text().count(shown) == 2
    assert shown in page_file(kit, "ada").read_text()
    assert "image not shown: ../gradebook.png" in page(kit, "ada").text


def test_a_renamed_notebook_can_fetch_its_feedback_on_a_hub(kit, tmp_path):
    (tmp_path / "exchange").mkdir()
    kit.configure(f"c.Exchange.root = {str(tmp_path / 'exchange')!r}")
    kit.submit("ada", kit.solved(), "mine.ipynb")
    kit.submit("ada", b"0f" * 64, "submission_secret.txt")
    kit.psetkit("grade")
    kit.psetkit("feedback")
    kit.nbgrader("release_feedback", "circles")
    asked_for = nbgrader.utils.notebook_hash(secret="0f" * 64, notebook_id="mine")
    assert (tmp_path / "exchange/course/feedback" / f"{asked_for}.html").exists()
