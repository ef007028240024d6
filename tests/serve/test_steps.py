"""The week's buttons, where they go wrong. The browser's tests take the usual path."""

import io
import tempfile
import time
import zipfile

import pytest

from psetkit.course import Course


def finish(staff, step):
    while staff.get("/running")["running"]:
        time.sleep(0.02)
    return staff.get("").select_one(f"#{step}")


def run(staff, step, **fields):
    staff.send(f"/steps/{step}", data=fields)
    return finish(staff, step)


@pytest.fixture
def uploads(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "uploads"))
    (tmp_path / "uploads").mkdir()
    return tmp_path / "uploads"


def test_a_bad_upload_is_named_and_nothing_is_left_of_it(staff, uploads):
    outcome = run(staff, "collect", download=(io.BytesIO(b"no zip"), "../../work.zip"))
    assert "Nothing was collected from work.zip" in outcome.select_one(".failure").text
    assert (
        "Rename it"
        in staff.send("/steps/collect", 409, data={"download": (io.BytesIO(), "..")})["error"]
    )
    assert not list(uploads.iterdir())


def test_an_upload_keeps_the_limits_of_collect(staff, course, monkeypatch):
    monkeypatch.setattr("psetkit.collect.MAX_MB", 1)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("zed/problems.ipynb", bytes(3 * 2**20))
    outcome = run(staff, "collect", download=(io.BytesIO(content.getvalue()), "work.zip"))
    assert "1 MB are allowed" in outcome.text
    assert not (course.root / "submitted/zed").exists()


def test_one_step_runs_at_a_time(staff, course):
    with Course.open(course.root).lock("circles"):
        staff.send("/steps/feedback")
        assert "still running" in staff.send("/steps/report", 409)["error"]
        assert staff.get("").select_one("#feedback progress")
    assert "Download feedback.zip" in finish(staff, "feedback").text


def test_grades_that_are_out_of_date_are_not_offered(staff):
    assert "Download grades.csv" in run(staff, "export", unfinished="on").text
    staff.save(staff.answer("dee"), items=["1"])
    outcome = staff.get("").select_one("#export").text
    assert "Download" not in outcome and "make it again" in outcome


def test_similar_work_and_the_terms_grades_are_served(staff):
    assert "Open similar.html" in run(staff, "similar").text
    page = staff.client.get("/secret/exports/circles/similar.html")
    assert "Ada Quill" in page.text and "script-src" not in page.headers["Content-Security-Policy"]
    assert "Download term.csv" in run(staff, "export", term="on").text
    with staff.client.get("/secret/exports/circles/term.csv") as term:
        assert "Quill" in term.text


def test_a_course_with_nothing_in_it_has_every_page(staff_of, kit):
    staff = staff_of(kit)
    for path in ("", "/automatic", "/flags", "/students", "/log"):
        assert staff.get(path).h1
    assert "no submission" in run(staff, "grade").text
    (kit.root / "source/later").mkdir()
    assert "psetkit release later" in staff.client.get("/secret/").text
