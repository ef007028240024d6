"""A scratch course, driven as its users drive it."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

from nbgrader.api import Gradebook

from psetkit.authoring.roles import read_roles
from psetkit.cli import main
from psetkit.course import Course
from psetkit.gradebook.book import RESULTS
from psetkit.gradebook.database import open_book
from psetkit.model.notebook import grade_id, grading, parse_notebook

CHECKOUT = Path(__file__).parent.parent
ENVIRONMENT = os.environ | {
    "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
}


@dataclass
class Outcome:
    code: int
    out: str
    err: str


class Kit:
    """A course folder and the assignment in it that a test works on."""

    def __init__(self, root, assignment):
        self.root = Path(root)
        self.assignment = assignment

    @classmethod
    def of_this_course(cls, root, assignment):
        """A copy of the real course, not yet released."""
        for folder in ("source", "grader_tests"):
            shutil.copytree(CHECKOUT / folder, root / folder)
        shutil.copy(CHECKOUT / "nbgrader_config.py", root)
        return cls(root, assignment)

    def copy(self, root):
        shutil.copytree(self.root, root, symlinks=True)
        return Kit(root, self.assignment)

    def psetkit(self, verb, *options, ok=True):
        """`psetkit VERB ASSIGNMENT OPTIONS`, which must succeed, or fail if not `ok`."""
        out, err = StringIO(), StringIO()
        with chdir(self.root), redirect_stdout(out), redirect_stderr(err):
            code = main([verb, self.assignment, *map(str, options)])
        assert (code == 0) == ok, out.getvalue() + err.getvalue()
        return Outcome(code, out.getvalue(), err.getvalue())

    def start(self, program, *args):
        """`psetkit` or `nbgrader` as a process of its own."""
        return subprocess.Popen(
            [sys.executable, "-P", "-m", program, *map(str, args)],
            cwd=self.root,
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def nbgrader(self, *args, ok=True):
        process = self.start("nbgrader", *args)
        out, err = process.communicate()
        assert (process.returncode == 0) == ok, out + err
        return Outcome(process.returncode, out, err)

    def configure(self, *lines):
        with (self.root / "nbgrader_config.py").open("a") as file:
            file.write("".join(f"{line}\n" for line in lines))

    def path(self, folder):
        """The assignment's first notebook in `source` or `release`."""
        return min((self.root / folder / self.assignment).glob("*.ipynb"))

    def blank(self):
        return parse_notebook(self.path("release").read_bytes())

    def source(self):
        return read_roles(parse_notebook(self.path("source").read_bytes()))

    def save_source(self, notebook):
        self.path("source").write_text(json.dumps(notebook))

    def solved(self, answers=None):
        """The release with the source's solution cells pasted in, then `answers` by grade id."""
        notebook, source = self.blank(), self.source()
        for cell in notebook["cells"]:
            if grading(cell).get("solution"):
                pasted = cell_of(source, grade_id(cell))["source"]
                cell["source"] = (answers or {}).get(grade_id(cell), pasted)
        return notebook

    def submit(self, student, notebook, name=None):
        """Hand in a notebook, or any bytes."""
        folder = self.root / "submitted" / student / self.assignment
        path = folder / (name or self.path("release").name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode())
        return path

    def gradebook(self):
        return Gradebook(Course.open(self.root).directory.db_url)

    def scores(self):
        """By student, by grade id, the automatic scores in nbgrader's gradebook."""
        with self.gradebook() as gradebook:
            return {
                submission.student.id: {
                    grade.name: grade.auto_score
                    for notebook in submission.notebooks
                    for grade in notebook.grades
                }
                for submission in gradebook.assignment_submissions(self.assignment)
            }

    def book(self):
        return open_book(Course.open(self.root), self.assignment)

    def forget_results(self, *students):
        """Leave these students' work as if stock nbgrader had graded it."""
        with self.book() as book:
            results = RESULTS.load(book.connection, self.assignment)
            kept = {student: results[student] for student in results.keys() - {*students}}
            RESULTS.replace(book.connection, self.assignment, kept)

    def result(self, student):
        with self.book() as book:
            work = book.work(student)
        return work and work.result

    def autograded(self, student):
        folder = self.root / "autograded" / student / self.assignment
        return parse_notebook((folder / self.path("release").name).read_bytes())


def cell_of(notebook, cell_id):
    return next(c for c in notebook["cells"] if cell_id in (grade_id(c), c.get("id")))


def code_cell(source):
    return {
        "cell_type": "code",
        "source": source,
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }


def text_cell(source):
    return {"cell_type": "markdown", "source": source, "metadata": {}}


def insert_after(notebook, cell_id, *cells):
    position = notebook["cells"].index(cell_of(notebook, cell_id)) + 1
    notebook["cells"][position:position] = cells
    return notebook
