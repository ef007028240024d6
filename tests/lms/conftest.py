import csv
import io
import json
import zipfile

import pytest

from psetkit.course import Course
from psetkit.feedback.names import route_feedback
from psetkit.gradebook.decisions import By, Decision
from psetkit.gradebook.standing import load_standings


class Desk:
    """A TA's downloads folder, beside a course."""

    def __init__(self, kit, folder):
        self.kit, self.folder = kit, folder
        folder.mkdir()

    @property
    def notebook_name(self):
        return self.kit.path("release").name

    def solved(self, **answers):
        answers = {name.replace("_", "-"): text for name, text in answers.items()}
        return json.dumps(self.kit.solved(answers)).encode()

    @staticmethod
    def zipped(files):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items() if isinstance(files, dict) else files:
                archive.writestr(name, data)
        return content.getvalue()

    def file(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def collect(self, files, *options, roster=None, ok=True):
        if roster:
            options = (*options, "--roster", self.file("roster.csv", roster))
        download = self.file("download.zip", self.zipped(files))
        return self.kit.psetkit("collect", download, *options, ok=ok)

    def submitted(self):
        """By student, by name, the text of each file in submitted/."""
        return {
            folder.parent.name: {
                path.relative_to(folder).as_posix(): path.read_text(errors="replace")
                for path in folder.rglob("*")
                if path.is_file()
            }
            for folder in self.kit.root.glob(f"submitted/*/{self.kit.assignment}")
        }

    def next_week(self):
        """Start a second assignment in the same course."""
        self.kit.assignment = "squares"
        (self.kit.root / "source/squares").mkdir()

    def export_path(self, name):
        return self.kit.root / "exports" / self.kit.assignment / name

    def exported(self, name="grades.csv", key="student_id"):
        text = self.export_path(name).read_text("utf-8-sig")
        return {row[key]: row for row in csv.DictReader(io.StringIO(text))}

    def fill(self, content, *options, ok=True):
        """Export into an LMS's gradebook file."""
        path = self.file("g.csv", content)
        return self.kit.psetkit("export", "--gradebook", path, *options, ok=ok)

    def standings(self):
        return {
            s.student: s for s in load_standings(Course.open(self.kit.root), self.kit.assignment)
        }

    def routes(self, filename="f.html"):
        """How feedback would reach those who have work."""
        with_work = [s for s in self.standings().values() if s.status != "missing"]
        return route_feedback(Course.open(self.kit.root), self.kit.assignment, with_work, filename)

    def decide(self, student, action):
        with self.kit.book() as book:
            book.record([Decision(action, By("a TA", "a test"), student)])

    def mark(self, student, score, cell="q5", extra_credit=None):
        """Give a mark as the Formgrader does."""
        with self.kit.gradebook() as gradebook:
            notebook = self.kit.path("release").stem
            grade = gradebook.find_grade(cell, notebook, self.kit.assignment, student)
            grade.manual_score, grade.extra_credit = score, extra_credit
            grade.needs_manual_grade = False
            gradebook.db.commit()


@pytest.fixture(scope="session")
def new_desk(released_starter, tmp_path_factory):
    """Makes a desk beside a copy of a course, for fixtures that outlive one test."""

    def make(kit=released_starter):
        root = tmp_path_factory.mktemp("class")
        return Desk(kit.copy(root / "course"), root / "downloads")

    return make


@pytest.fixture
def desk(kit, tmp_path):
    return Desk(kit, tmp_path / "downloads")


@pytest.fixture(scope="session")
def graded_class(new_desk):
    desk = new_desk()
    name = desk.notebook_name
    desk.collect(
        {
            f"leeann_1_11_{name}": desk.solved(),
            f"kimbo_LATE_2_12_{name}": desk.solved(),
            f"diazcy_3_13_{name}": desk.solved(),
            f"wudi_4_14_{name}": b"%PDF-1.7",
        },
        roster="id,first_name,last_name,lms_user_id\nann,Ann,Lee,1\nbo,Bo,Kim,2\n"
        'cy,=1+1,"Díaz, Jr.",3\ndi,迪,吴,4\ned,Ed,Roy,5\n',
    )
    desk.kit.psetkit("grade")
    desk.mark("ann", 1.5)
    desk.mark("bo", 2)
    return desk.kit


@pytest.fixture
def graded(graded_class, tmp_path):
    """From Canvas: ann has 9.5, bo 10 and a late mark, cy awaits a mark, di's file is unreadable
    and ed handed in nothing.
    """
    return Desk(graded_class.copy(tmp_path / "course"), tmp_path / "downloads")
