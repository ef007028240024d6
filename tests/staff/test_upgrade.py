"""A course that the first release left half marked opens whole."""

import csv
import io
import json
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from zipfile import ZipFile

import pytest
from kit import CHECKOUT, ENVIRONMENT, Kit, Outcome
from nbgrader.api import Gradebook
from sheet import Sheet, marked

from psetkit.model.notebook import parse_notebook

FORMAT_1 = "70ee35e"
ROSTER = "id,first_name,last_name,lms_user_id\n" + "".join(
    f"{student},{student.title()},Synthetic,{number}\n"
    for number, student in enumerate(["ann", "bo", "cy", "di", "ed", "flo"], 1)
)


class FirstRelease(Kit):
    """A course driven by the code of format 1."""

    def psetkit(self, verb, *options, ok=True):
        done = subprocess.run(
            [sys.executable, "-P", "-m", "psetkit", verb, self.assignment, *map(str, options)],
            cwd=self.root,
            env=ENVIRONMENT | {"PYTHONPATH": str(self.root.parent / "code")},
            capture_output=True,
            text=True,
        )
        assert (done.returncode == 0) == ok, done.stdout + done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr)

    def source(self):
        return parse_notebook(self.path("source").read_bytes())


def grades(kit):
    kit.psetkit("export", "--unfinished")
    with (kit.root / "exports/circles/grades.csv").open(encoding="utf-8-sig") as file:
        columns = ("status", "total", "late_penalty", "q1", "q2", "q3", "q4", "q5", "first_name")
        return {row["student_id"]: [row[c] for c in columns] for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def half_marked(tmp_path_factory):
    """The course, and the grades that the first release exported from it."""
    home = tmp_path_factory.mktemp("format-1")
    archive = subprocess.check_output(["git", "archive", FORMAT_1, "psetkit"], cwd=CHECKOUT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(home / "code", filter="data")
    old = FirstRelease(home / "course", "circles")
    old.root.mkdir()
    old.psetkit("new")
    old.configure("c.LatePolicy.percent_per_day = 10", "c.LatePolicy.late_mark_days = 1")
    old.psetkit("release")
    solved, download = json.dumps(old.solved()), home / "download"
    download.mkdir()
    for name in ("syntheticann_1", "syntheticbo_LATE_2", "syntheticcy_3", "syntheticflo_6"):
        (download / f"{name}_1{name[-1]}_problems.ipynb").write_text(solved)
    for name in ("syntheticdi_4", "syntheticed_5"):
        (download / f"{name}_1{name[-1]}_problems.ipynb").write_text("%PDF")
    (home / "roster.csv").write_text(ROSTER)
    old.psetkit("collect", download, "--roster", home / "roster.csv")
    resubmission = old.solved({"q5": "Second thoughts."})
    old.configure("c.PsetKit.edition = 2027")
    old.psetkit("release")
    old.psetkit("grade")
    sheet = Sheet(old)
    sheet.save(ann=("1.5", "Nearly"), bo=("2", ""), flo=("1", "Thin"))
    old.psetkit("mark", "--read")
    old.psetkit("mark", "--clear-flag", "ed")
    with sqlite_gradebook(old) as gradebook:
        gradebook.find_grade("q1", "problems", "circles", "ann").extra_credit = 1
        gradebook.find_grade("q5", "problems", "circles", "bo").manual_score = 1.75
        gradebook.db.commit()
    old.submit("flo", resubmission)
    old.psetkit("grade")
    sheet.save(cy=("0.5", "Not yet read"))
    assert (old.root / ".psetkit/results/circles/ann.json").exists()
    return old, grades(old)


def sqlite_gradebook(kit):
    """`Kit.gradebook` opens the course, which would begin the upgrade."""
    return Gradebook(f"sqlite:///{kit.root}/gradebook.db")


@pytest.fixture
def upgraded(half_marked, tmp_path):
    return half_marked[0].copy(tmp_path / "course")


def test_the_same_grades_are_exported_before_and_after_a_regrade(upgraded, half_marked):
    old, before = half_marked
    assert [before[student][:2] for student in ("ann", "bo", "di")] == [
        ["graded", "10.5"],
        ["graded", "8.75"],
        ["flagged", "0"],
    ]
    assert grades(upgraded) == before
    copies = upgraded.root / ".psetkit/format-1"
    assert (copies / "results/circles/ann.json").exists()
    with sqlite3.connect(copies / "gradebook.db") as copy:
        assert list(copy.iterdump()) == list(sqlite3.connect(old.root / "gradebook.db").iterdump())
    shutil.rmtree(upgraded.root / ".psetkit")
    upgraded.psetkit("grade", "--force")
    assert grades(upgraded) == before


def test_a_sheet_from_before_gives_only_what_was_unread(upgraded):
    assert "Recorded 1 mark and 1 comment" in upgraded.psetkit("mark", "--read").out
    assert [marked(upgraded, student) for student in ("ann", "bo", "cy", "flo")] == [
        (1.5, "Nearly"),
        (1.75, None),
        (0.5, "Not yet read"),
        (None, None),
    ]
    assert 'It had 1 of 2. The comment was: "Thin"' in Sheet(upgraded).row("flo")["Note"]


def test_feedback_goes_back_under_the_lmss_names(upgraded):
    upgraded.psetkit("feedback")
    names = ZipFile(upgraded.root / "exports/circles/feedback.zip").namelist()
    assert "syntheticbo_LATE_2_12_circles-feedback.html" in names


@pytest.mark.parametrize("step", ["move_to_copies", "_records", "_marks_in_review", "Book"])
def test_an_upgrade_that_is_stopped_is_finished_later(upgraded, half_marked, step):
    script = (
        "import os, sys\nfrom psetkit.gradebook import migration\nfrom psetkit.cli import main\n"
        f"real = migration.{step}\n"
        f"migration.{step} = lambda *args: (real(*args), os.kill(os.getpid(), 9))\n"
        "main(['export', 'circles'])"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=upgraded.root).returncode == -9
    assert grades(upgraded) == half_marked[1]
