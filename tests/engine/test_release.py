"""A release is proved or it is refused, and it can be changed after work has come in."""

import copy
import json

import pytest
from kit import cell_of, code_cell, insert_after, text_cell

from psetkit.authoring.roles import read_roles
from psetkit.base.files import digest_files, regular_files

TESTS = "grader_tests/circles/test_answers.py"


def in_cell(cell_id, old, new):
    def edit(kit):
        source = kit.source()
        cell = cell_of(source, cell_id)
        assert old in cell["source"]
        cell["source"] = cell["source"].replace(old, new)
        kit.save_source(source)

    return edit


def in_file(name, old, new):
    def edit(kit):
        path = kit.root / name
        text = path.read_text() if path.exists() else ""
        assert old in text
        path.write_text(text.replace(old, new, 1))

    return edit


def with_cell(cell):
    return lambda kit: kit.save_source(insert_after(kit.source(), "q1", cell | {"id": "new"}))


HIDDEN = "\n### BEGIN HIDDEN TESTS\nassert pond\n### END HIDDEN TESTS"
FAULTS = {
    "wrong solution": (in_cell("q1-answer", "**2", "**3"), "solution loses points in cell q1"),
    "failing solution": (with_cell(code_cell("1 / 0")), "fails in cell 6: ZeroDivisionError"),
    "blank earns": (in_cell("q3-answer", "= ...", "= 'B'\nx = ..."), "blank notebook earns 1"),
    "toothless check": (in_cell("q2", "check.number", "dict  # "), "q2 passes on a blank"),
    "points": (in_cell("q2-prompt", "[[points]]", "4 points"), "but the cells carry 2 points"),
    "shares": (in_file(TESTS, '"q2")', '"q2", share=0.5)'), "cell q2 do not add up"),
    "test without a cell": (in_file(TESTS, '"q4"', '"q9"'), "test_path names the cell q9"),
    "cell without a test": (in_file(TESTS, "def test_path", "def path"), "q4 has no test"),
    "unmarked test": (in_file(TESTS, '@pytest.mark.cell("q4")', ""), "test_path has no"),
    "test file broken": (in_file(TESTS, "import math", "import mathh"), "mathh"),
    "right answer fails": (in_file(TESTS, "r * r / 2", "r * r / 3"), "right answer 1 to q1-answer"),
    "wrong answer passes": (in_file(TESTS, '= "A"', '= "B"'), "earns every point"),
    "wrong message": (
        in_file(TESTS, "says=VOLUME", "says=LENGTH"),
        "is not told 'Area scaled like a len",
    ),
    "known cell": (in_file(TESTS, '"q4-answer"', '"q44"'), "names q44"),
    "misspelt marker": (in_cell("q1-answer", "BEGIN SOLUTION", "BEGIN SOLUTON"), "(q1-answer)"),
    "both misspelt": (in_cell("q1-answer", " SOLUTION", " solution"), "misspelt"),
    "misspelt hidden test": (with_cell(code_cell(HIDDEN.replace("TESTS", "TEST"))), "misspelt"),
    "hidden test in a check": (in_cell("q2", "000))", f"000)){HIDDEN}"), "belong in"),
    "marker in a prompt": (
        with_cell(text_cell("=== BEGIN MARK SCHEME ===\nAll\n=== END MARK SCHEME ===")),
        "is not a task cell",
    ),
    "copied model answer": (
        with_cell(text_cell("The edge grows with $r$, but the area with $r^2$.")),
        "would show students the hidden part of q5",
    ),
    "solutions file": (in_file("source/circles/solutions.py", "", "x = 1"), "solutions.py"),
    "backup file": (in_file("source/circles/old.bak", "", "# BEGIN SOLUTION"), "old.bak"),
    "no rubric": (
        in_file("grader_tests/circles/rubrics.md", "## q5", "## q6"),
        "q5 has no section",
    ),
    "unknown given": (in_cell("q2-prompt", "RADIUS", "RADIOS"), "no given RADIOS"),
    "not json": (in_file("source/circles/problems.ipynb", "{", ""), "not a valid notebook"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_set_is_refused_and_the_last_release_stays(kit, fault):
    edit, told = FAULTS[fault]
    before = (
        digest_files(regular_files(kit.root / "release")),
        (kit.root / "gradebook.db").read_bytes(),
    )
    edit(kit)
    assert told in kit.psetkit("release", ok=False).err
    after = (
        digest_files(regular_files(kit.root / "release")),
        (kit.root / "gradebook.db").read_bytes(),
    )
    assert after == before


def test_plain_nbgrader_makes_the_same_release_and_refuses_the_same_faults(kit):
    ours = kit.path("release").read_bytes()
    kit.path("release").unlink()
    kit.nbgrader("generate_assignment", "circles")
    assert kit.path("release").read_bytes() == ours
    FAULTS["wrong solution"][0](kit)
    assert "loses points" in kit.nbgrader("generate_assignment", "circles", "--force", ok=False).err
    assert kit.path("release").read_bytes() == ours


def test_outputs_never_reach_the_release(kit):
    source = kit.source()
    cell_of(source, "q2-answer")["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": "19.63"}
    ]
    kit.save_source(source)
    kit.psetkit("release")
    assert "19.63" not in kit.path("release").read_text()


def test_validate_fails_a_blank_notebook_and_passes_a_solved_one(kit):
    blank = kit.nbgrader("validate", kit.path("release")).out
    assert "VALIDATION FAILED ON 5 CELL(S)" in blank and "not answered" in blank
    assert "Success" in kit.nbgrader("validate", kit.submit("ada", kit.solved())).out


def test_questions_change_after_work_is_in_and_marks_are_kept(kit):
    kit.submit("ada", kit.solved())
    kit.submit("bo", kit.solved({"q4-answer": "path_area = 'w'"}))
    kit.psetkit("grade")
    with kit.gradebook() as gradebook:
        for cell, points in (("q5", 1.5), ("q4", 1)):
            grade = gradebook.find_grade(cell, "problems", "circles", "bo")
            grade.manual_score, grade.needs_manual_grade = points, False
        gradebook.db.commit()

    source = read_roles(kit.source())
    added = copy.deepcopy(cell_of(source, "q2")) | {"id": "q2b"}
    added["metadata"]["nbgrader"] |= {"grade_id": "q2b", "points": 1}
    cell_of(source, "q1")["metadata"]["nbgrader"]["points"] = 4
    cell_of(source, "q1-prompt")["source"] = "## 1. A function, reworded (4 points)"
    source["cells"] = [cell for cell in source["cells"] if not cell["id"].startswith("q4")]
    kit.save_source(insert_after(source, "q2", added))
    tests = (kit.root / TESTS).read_text().partition('@pytest.mark.cell("q4")')[0]
    new_test = (
        '@pytest.mark.cell("q2b")\ndef test_size(student):\n    assert student.number("pond") > 9'
    )
    (kit.root / TESTS).write_text(tests + new_test)

    assert "dropped-marks-1.csv" in kit.psetkit("release").out
    assert "bo,q4,1" in (kit.root / "exports/circles/dropped-marks-1.csv").read_text()
    told = kit.psetkit("grade").out
    assert "bo   6 → 8" in told and "ada  8 →" not in told and "For a TA" not in told
    assert kit.scores()["bo"] == {"q1": 4, "q2": 2, "q2b": 1, "q3": 1, "q5": None}
    with kit.gradebook() as gradebook:
        submission = gradebook.find_submission("circles", "bo")
        assert (submission.score, submission.max_score) == (9.5, 10)
        assert not submission.needs_manual_grade


def edition_answers(kit):
    prompt = cell_of(kit.blank(), "q3-prompt")["source"]
    letter = next(line[4] for line in prompt.split("\n") if "four times" in line)
    return {"q3-answer": f"doubling = {letter!r}"}


def test_an_edition_changes_givens_prompts_and_keys(kit):
    kit.configure("c.PsetKit.edition = 2031")
    kit.psetkit("release")
    first = kit.path("release").read_text()
    radius = json.loads(first)["metadata"]["psetkit"]["givens"]["RADIUS"]
    assert radius != "2.5" and f"radius {radius} m" in first and "2031" not in first
    kit.submit("ada", kit.solved(edition_answers(kit)))
    kit.submit("copies", kit.solved(edition_answers(kit) | {"q2-answer": "pond = 19.63"}))
    kit.psetkit("grade")
    assert kit.result("ada").automatic_score == 8
    assert kit.scores()["copies"] == {"q1": 3, "q2": 0, "q3": 1, "q4": 2, "q5": None}
    in_file(TESTS, "30, 90", "91, 99")(kit)
    kit.psetkit("release")
    assert kit.path("release").read_text() == first


def test_work_is_graded_against_the_edition_that_it_was_released_under(kit):
    old_work = kit.solved({"q2-answer": "pond = 19.63"})
    kit.submit("handed_in_before", old_work)
    kit.configure("c.PsetKit.edition = 1")
    kit.psetkit("release")
    kit.submit("handed_in_after", old_work)
    kit.submit("current", kit.solved(edition_answers(kit)))
    unknown = json.dumps(old_work).replace("RADIUS = 2.5", "RADIUS = 1.5").replace("2.5 m", "1.5 m")
    kit.submit("another_year", unknown.encode())
    kit.psetkit("grade")
    for student in ("handed_in_before", "handed_in_after", "current"):
        assert kit.result(student).automatic_score == 8
    assert kit.result("handed_in_before").flags == kit.result("current").flags == []
    assert kit.result("handed_in_after").flags and kit.result("another_year").flags


def test_an_edition_that_cannot_be_drawn_names_the_objection(kit):
    kit.configure("c.PsetKit.edition = 1")
    in_file("grader_tests/circles/edition.py", "", "objections = lambda *_: ['too dull']")(kit)
    assert "The last objection: too dull" in kit.psetkit("release", ok=False).err


def test_new_adds_a_set_to_a_course_and_never_overwrites_one(kit):
    assert "already exists" in kit.psetkit("new", ok=False).err
    kit.assignment = "../up"
    assert "cannot name an assignment" in kit.psetkit("new", ok=False).err
    kit.assignment = "second"
    kit.psetkit("new")
    assert "Released second" in kit.psetkit("release").out
