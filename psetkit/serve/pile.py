"""A written question's answers: identical ones as one, and like ones next to each other."""

import threading
from dataclasses import dataclass, replace
from typing import NamedTuple

from psetkit.base.files import digest_text
from psetkit.course import Course
from psetkit.gradebook.marks import Mark
from psetkit.gradebook.standing import Standing
from psetkit.model.notebook import Cell, is_code, notes
from psetkit.pages.cells import NeedsGrading, graded_cells
from psetkit.pages.questions import Asked, prompt_and_answer
from psetkit.safehtml.sanitise import IMAGE_URL
from psetkit.serve.desk import Desk
from psetkit.serve.likeness import MAX_CHARACTERS, Likeness, compare
from psetkit.serve.snapshot import Snapshot


class Content(NamedTuple):
    """What one student wrote. Identical answers have the same `key`."""

    key: str
    text: str


@dataclass(slots=True)
class Answer:
    """One answer, with all who gave it and each one's mark."""

    key: str
    text: str
    students: list[Standing]
    marks: list[Mark]

    @property
    def needs_mark(self) -> bool:
        """Whether any of its students awaits a mark."""
        return any(mark.needs_mark for mark in self.marks)

    @property
    def passed(self) -> bool:
        """Whether it waits for the lead marker."""
        return any(mark.referred_by for mark in self.marks)

    @property
    def latest(self) -> Mark:
        """The mark that was given last."""
        return max(self.marks, key=decision_id)

    @property
    def scores(self) -> list[float]:
        """The different scores that it has been given, bonuses apart."""
        given = (mark.manual_score for mark in self.marks if not mark.needs_mark)
        return sorted({score for score in given if score is not None})


def decision_id(mark: Mark) -> int:
    """The id in the log of the mark that stands, or 0."""
    return mark.marked_by.id if mark.marked_by else 0


def alias(student: str) -> str:
    """A key for a student's answer that does not show their id."""
    return f"s{digest_text(student)[:12]}"


def last_graded_cells(course: Course, assignment: str, standing: Standing) -> dict[str, list[Cell]]:
    """Those of a student's graded notebooks that hold their work and can be shown.

    They may await grading again. A mark belongs to the answer that it was given for, so marking
    need not stop meanwhile.
    """
    try:
        cells = graded_cells(course, assignment, replace(standing, stale=False))
    except NeedsGrading:
        return {}
    assert standing.result
    return {nb.name: cells[nb.name] for nb in standing.result.notebooks if not nb.unreadable}


def read_content(
    standing: Standing, cells: dict[str, list[Cell]], question: Asked
) -> Content | None:
    """The student's answer, if their graded notebook has the question."""
    notebook, cell_id = question.key
    parts, judged = prompt_and_answer(cells.get(notebook, []), cell_id), standing.judged
    if not parts or question.key not in judged:
        return None
    work = parts[1]
    typed = "\n\n".join(str(notes(cell).get("typed", cell["source"])) for cell in work)
    # Case and punctuation count, since `R² < 0` is not `r² > 0`.
    rest = [
        (c["source"], c["outputs"]) if is_code(c) else IMAGE_URL.findall(c["source"]) for c in work
    ]
    key = digest_text(typed.split(), rest, judged[question.key].blank)[:16]
    return Content(key, IMAGE_URL.sub("", typed).strip()[:MAX_CHARACTERS])


class Contents:
    """What each student wrote for each question. A notebook is read once for each grading."""

    def __init__(self, assignment: str) -> None:
        self._assignment = assignment
        self._lock = threading.Lock()
        self._read: dict[str, tuple[object, dict[str, Content | None]]] = {}

    def of(self, course: Course, snapshot: Snapshot, question: Asked) -> dict[str, Content]:
        """By student, those answers to a question that can be shown."""
        written, found = [asked for asked in snapshot.questions if asked.manual], {}
        with self._lock:
            for standing in snapshot.work:
                if content := self._of_student(course, standing, written).get(question.name):
                    found[standing.student] = content
        return found

    def _of_student(
        self, course: Course, standing: Standing, written: list[Asked]
    ) -> dict[str, Content | None]:
        assert standing.result
        answers = [standing.marks[question.key].digest for question in written]
        grading = standing.result.submission_digest, standing.result.tests_digest, answers
        if (known := self._read.get(standing.student)) and known[0] == grading:
            return known[1]
        cells = last_graded_cells(course, self._assignment, standing)
        contents = {asked.name: read_content(standing, cells, asked) for asked in written}
        if cells:
            self._read[standing.student] = grading, contents
        return contents


class Pile:
    """One question's answers in the order of marking, and the desk that hands them out."""

    def __init__(self, contents: Contents) -> None:
        self.desk = Desk()
        self.pairs: list[tuple[str, str]] = []  # the keys of answers that are much alike
        self._contents = contents
        self._lock = threading.Lock()
        self._authors: list[str] | None = None
        self._texts: dict[str, str] = {}
        self._likeness = Likeness()
        self._students: dict[str, list[str]] = {}

    def answers(self, course: Course, snapshot: Snapshot, question: Asked) -> dict[str, Answer]:
        """The answers by key, with their marks as the snapshot has them."""
        with self._lock:
            # Only a whole reading of the class makes a new list, or can change an answer.
            if snapshot.authors is not self._authors:
                self._sort(self._contents.of(course, snapshot, question))
                self._authors = snapshot.authors
            answers = {}
            for key, students in self._students.items():
                standings = [snapshot.standings[student] for student in students]
                marks = [standing.marks[question.key] for standing in standings]
                answers[key] = Answer(key, self._texts[key], standings, marks)
            return answers

    def _sort(self, contents: dict[str, Content]) -> None:
        texts = dict(sorted(contents.values()))
        if texts.keys() != self._texts.keys():
            self._texts, self._likeness = texts, compare(list(texts.values()))
        keys = list(texts)
        self.pairs = [(keys[one], keys[other]) for one, other in sorted(self._likeness.pairs)]
        self._students = {keys[place]: [] for place in self._likeness.order}
        for student, content in contents.items():
            self._students[content.key].append(student)
