"""A seeded synthetic class, made from the solution and the known answers."""

import copy
import json
import random
import shutil
from collections import defaultdict

from psetkit.authoring.beside_tests import known_answers
from psetkit.authoring.render import render
from psetkit.authoring.source import Source
from psetkit.authoring.variants import with_answer
from psetkit.base.errors import PsetError
from psetkit.base.files import write_whole
from psetkit.course import Course
from psetkit.course.releases import require_release
from psetkit.judge.data_files import among_files
from psetkit.model.edition import Edition
from psetkit.model.known import Known
from psetkit.model.notebook import Cell, grade_id, grading, is_code

PREFIX = "synthetic-"
MAX_STUDENTS = 10_000
BLANK_SHARE = 0.03
SKIPPED_SHARE = 0.2  # of the questions that a student does not get right

Work = dict[str, dict[str, bytes]]  # by student, by file name


def synthetic_class(course: Course, assignment: str, size: int, seed: int = 0) -> Work:
    """The first student hands in the solution and the second a blank; the rest vary."""
    if size > MAX_STUDENTS:
        raise PsetError(f"A synthetic class has at most {MAX_STUDENTS:,} students.")
    released = require_release(course, assignment)
    answers = _Answers(course, assignment, Edition.of(next(iter(released.values()))))
    work: Work = {}
    for number in range(1, size + 1):
        student, rng = f"{PREFIX}{number:04}", random.Random(f"{seed} {number}")
        blank = number == 2 or (number > 2 and rng.random() < BLANK_SHARE)
        ability = rng.betavariate(4, 1.5)
        work[student] = {} if blank else dict(answers.modules)
        for name, notebook in copy.deepcopy(released).items():
            notebook["metadata"]["authors"] = [{"name": student}]
            for cell in notebook["cells"]:
                if grading(cell).get("solution") and number == 1:
                    cell["source"] = answers.solution(name, cell)
                elif grading(cell).get("solution") and not blank:
                    cell["source"] = answers.pick(name, cell, ability, rng, student)
            work[student][f"{name}.ipynb"] = json.dumps(notebook, indent=1).encode()
    return work


def submit(course: Course, assignment: str, work: Work) -> None:
    """Replace the synthetic class in `submitted/`. A course with real work in it is refused."""
    everyone = {s for name in course.assignments() for s in course.submitters(name)}
    if real := sorted(student for student in everyone if not student.startswith(PREFIX)):
        raise PsetError(
            f"This course holds real work ({real[0]}'s, for one), and synthetic students would "
            "enter its gradebook. Simulate in a copy of the course."
        )
    with course.lock(assignment):
        for student in course.submitters(assignment):
            shutil.rmtree(course.submitted(assignment, student))
        for student, files in work.items():
            for name, content in files.items():
                write_whole(course.submitted(assignment, student) / name, content)


class _Answers:
    def __init__(self, course: Course, assignment: str, edition: Edition) -> None:
        source = Source(course, assignment)
        self.modules = {n: source.markers.without(t).encode() for n, t in source.modules.items()}
        self.edition = edition
        self.solutions = {
            (name, grade_id(cell)): source.markers.without(cell["source"])
            for name, notebook in source.notebooks.items()
            for cell in render(notebook, edition)["cells"]
        }
        self.known: dict[tuple[str, str], list[Known]] = defaultdict(list)
        with among_files(course.tests(assignment), source.support):
            for answer in known_answers(source):
                self.known[answer.cell, answer.kind].append(answer)

    def solution(self, name: str, cell: Cell) -> str:
        return self.solutions.get((name, grade_id(cell)), str(cell["source"]))

    def pick(self, name: str, cell: Cell, ability: float, rng: random.Random, student: str) -> str:
        cell_id, able = grade_id(cell), rng.random() < ability
        solution = self.solution(name, cell)
        kind = ("right" if able else "wrong") if is_code(cell) else "written"
        options = [answer.text for answer in self.known[cell_id, kind]]
        if not able and (not options or rng.random() < SKIPPED_SHARE):
            return str(cell["source"])
        text = rng.choice([*options, ""] if able else options)
        if not is_code(cell):
            return text or solution
        # The comment makes each student's code their own, so that no cache can flatter a benchmark.
        code = with_answer(solution, text, self.edition) if text else solution
        return f"{code}\n# {student}"
