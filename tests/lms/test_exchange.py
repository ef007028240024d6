import json

from kit import Kit


def test_nbgraders_own_exchange_from_release_to_feedback(desk, tmp_path):
    teacher, student = desk.kit, Kit(tmp_path / "home", "circles")
    student.root.mkdir()
    exchange = tmp_path / "exchange"
    exchange.mkdir()
    for kit in (teacher, student):
        kit.configure(
            "c.CourseDirectory.course_id = 'course'",
            f"c.Exchange.root = {str(exchange)!r}",
            f"c.Exchange.cache = {str(tmp_path / 'cache')!r}",
        )

    teacher.nbgrader("release_assignment", "circles")
    student.nbgrader("fetch_assignment", "circles")
    notebook = student.root / "circles" / desk.notebook_name
    assert "Success" not in student.nbgrader("validate", notebook).out
    notebook.write_text(json.dumps(teacher.solved()))
    assert "Success" in student.nbgrader("validate", notebook).out
    student.nbgrader("submit", "circles")
    (handed_in,) = exchange.glob("course/inbound/*")
    (handed_in / "linked.ipynb").symlink_to(teacher.path("source"))
    teacher.nbgrader("collect", "circles")
    assert not list(teacher.root.glob("submitted/*/circles/linked.ipynb"))
    teacher.nbgrader("autograde", "circles")
    (login,) = desk.submitted()
    desk.mark(login, 1.5)
    teacher.nbgrader("generate_feedback", "circles")
    teacher.nbgrader("release_feedback", "circles")
    student.nbgrader("fetch_feedback", "circles")

    (page,) = student.root.glob("circles/feedback/*/*.html")
    assert "9.5" in page.read_text()
    teacher.psetkit("export")
    row = desk.exported()[login]
    assert (row["status"], row["total"]) == ("graded", "9.5")
    assert desk.submitted()[login]["timestamp.txt"].startswith(row["submitted"][:19])
