"""Overruling, flags, adjustments and undoing them, through the pages' own forms."""

from urllib.parse import urljoin

import pytest


def submit(staff, path, button, within="main", status=200, **typed):
    """Send the first form on a page that has this button, as its script does."""
    found = staff.get(path).select(f"{within} button")
    form = next(b for b in found if b.text.startswith(button)).find_parent("form")
    for field in form.select("input[value]"):
        if field["name"].endswith("[]"):
            typed.setdefault(field["name"][:-2], []).append(field["value"])
        else:
            typed[field["name"]] = field["value"]
    action = urljoin(f"/sets/circles{path}", form["action"]).removeprefix("/sets/circles")
    return staff.post(action, status, **typed)


def feedback(staff, student):
    return staff.client.get(f"/secret/feedback/{student}/circles/problems.html").text


def test_a_group_is_overruled_at_once_and_the_log_undoes_it(staff, course, scores):
    before = scores(course, "q1")
    rows = [" ".join(row.text.split()) for row in staff.get("/automatic").select("tbody tr")]
    assert rows[0].startswith("2Circumference for area")
    assert "math.tau" in staff.get("/automatic/q1").select_one("#group-1").text
    submit(staff, "/automatic/q1", "Overrule 2", points="1.5", reason="The prompt misled.")
    assert scores(course, "q1") == before | {"bob": 1.5, "cyd": 1.5}
    assert "The prompt misled." in feedback(staff, "cyd")
    submit(staff, "/students/bob", "Undo")
    assert scores(course, "q1") == before | {"cyd": 1.5}
    submit(staff, "/log", "Undo")
    assert scores(course, "q1") == before


def test_a_group_that_has_changed_is_not_overruled_unseen(staff, course, scores):
    group = staff.get("/automatic/q1").select_one("[name=group]")["value"]
    staff.post("/students/bob", kind="score", question="q1", amount=3, reason="Appeal")
    refusal = staff.post("/automatic/q1", 409, group=group, points=1, reason="Close")
    assert "has changed" in refusal["error"]
    assert scores(course, "q1")["bob"] == 3


@pytest.mark.parametrize(
    ("path", "cell", "most"), [("/automatic/q3", "q3", 1), ("/review/q5", "q5", 2)]
)
def test_everyone_gets_full_marks_on_a_faulty_question(staff, course, scores, path, cell, most):
    before = scores(course, cell)
    submit(staff, path, "Give everyone", reason="Two readings were fair.")
    assert list(scores(course, cell).values()) == [most] * 6
    submit(staff, path, "Undo", within="#full-marks")
    assert scores(course, cell) == before


def test_flags_are_settled_singly_or_by_cause(staff, course, standings):
    def flagged():
        return [
            name for name, standing in standings(course).items() if standing.status == "flagged"
        ]

    assert "is not a date" in staff.get("/flags").text
    submit(staff, "/students/ada", "Settle the flag", reason="It came in time.")
    assert flagged() == ["dee"]
    submit(staff, "/flags", "Undo")
    assert flagged() == ["ada", "dee"]
    assert submit(staff, "/flags", "Settle those", reason="In time.")["note"] == "Settled 2 flags."
    assert flagged() == []
    submit(staff, "/log", "Undo")
    assert flagged() == ["ada", "dee"]


def test_an_unreadable_file_can_be_fetched_and_is_not_marked_as_a_blank(staff, course):
    course.submit("zed", b"%PDF-1.4 <script>", "problems.ipynb")
    (course.root / "submitted/zed/circles/link").symlink_to(course.root / "gradebook.db")
    course.psetkit("grade")
    assert staff.post("/mark/q5/hand", tab="a")["remaining"] == "Not readable, so see Flags: 1."
    assert "YOUR" not in staff.get("/students/zed").text
    files = "/secret/sets/circles/students/zed/files"
    with staff.client.get(f"{files}/problems.ipynb") as fetched:
        assert fetched.data.startswith(b"%PDF")
        assert fetched.headers["Content-Disposition"].startswith("attachment")
    for name in ("link", "../../../gradebook.db"):
        assert staff.client.get(f"{files}/{name}").status_code == 404


def test_a_bonus_an_extension_and_an_excuse_need_a_reason(staff, course, standings):
    course.configure("c.LatePolicy.due = {'circles': '2027-01-15 12:00+00:00'}")
    submit(staff, "/students/bob", "Give a bonus", status=409, amount=1, reason=" ")
    submit(staff, "/students/bob", "Give a bonus", amount="0.5", reason="Found a typo.")
    submit(staff, "/students/bob", "Give an extension", amount="2", reason="Illness")
    submit(staff, "/students/zed", "Excuse", reason="Joined late")
    now = standings(course)
    assert (now["bob"].bonus, now["bob"].late.due.day, now["zed"].excused) == (0.5, 17, True)
    assert "Found a typo." in feedback(staff, "bob")
    assert "Due 17 January 2027" in staff.get("/students/bob").text


def test_students_are_found_by_name_or_status(staff):
    def found(words):
        return [row.a.text for row in staff.get(f"/students?find={words}").select("tbody tr")]

    assert found("quill+ADA") == ["Ada Quill"]
    assert found("missing") == ["Zed"]
    assert "no student called" in staff.get("/students/nobody", 404).text
