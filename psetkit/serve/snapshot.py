"""An assignment's gradebook, kept in memory so that the next answer never waits for the class."""

import threading
from dataclasses import dataclass, replace

from psetkit.course import Course
from psetkit.gradebook.book import Book
from psetkit.gradebook.database import open_book
from psetkit.gradebook.decisions import EVERYONE, read_log
from psetkit.gradebook.layout import Question
from psetkit.gradebook.standing import Standing, load_standings, one_per_team
from psetkit.model.rubric import Item
from psetkit.pages.questions import Asked, asked_questions


@dataclass
class Progress:
    """How far the marking of one written question has got. Blanks need no mark."""

    question: Asked
    marked: int
    waiting: int
    for_the_lead: int


@dataclass(frozen=True)
class Snapshot:
    """The class at one moment. Marks are current; statuses are from the last whole reading."""

    standings: dict[str, Standing]
    authors: list[str]  # one student for each piece of work that psetkit has graded
    questions: list[Asked]
    rubrics: dict[Question, tuple[Item, ...]]
    results_version: str
    last_decision: int

    @property
    def work(self) -> list[Standing]:
        """The standing of each author."""
        return [self.standings[student] for student in self.authors]

    @property
    def version(self) -> tuple[str, int]:
        """A value that changes with any result or decision."""
        return self.results_version, self.last_decision

    def progress(self, question: Asked) -> Progress:
        """How many of a question's answers are marked, awaited and in dispute."""
        marks = [standing.marks[question.key] for standing in self.work]
        marked = sum(bool(mark.marked_by) and not mark.needs_mark for mark in marks)
        disputed = sum(bool(mark.referred_by or mark.rival) for mark in marks)
        return Progress(question, marked, sum(mark.needs_mark for mark in marks), disputed)

    def label(self, key: Question) -> str:
        """What staff call a question. One that has gone keeps its cell's id."""
        return next((asked.label for asked in self.questions if asked.key == key), key[1])


class Follower:
    """Follows the gradebook's log, and reads again only the students whom it names."""

    def __init__(self, assignment: str) -> None:
        self._assignment = assignment
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None

    def snapshot(self, course: Course, whole: bool = False) -> Snapshot:
        """The class as it now is. Only a `whole` reading notices changed files."""
        with self._lock:
            known = None if whole else self._snapshot
            with open_book(course, self._assignment) as book:
                since = self._snapshot.last_decision if self._snapshot else 0
                news = read_log(book.connection, self._assignment, after=since)
                version, rubrics = book.results_version, book.rubrics
                last = news[-1].id if news else since
                only_marks = all(
                    d.student != EVERYONE and d.question in book.layout.points for d in news
                )
                if known and only_marks and version == known.results_version:
                    changed = _with_new_marks(known, book, {d.student for d in news})
                    self._snapshot = replace(known, standings=changed, last_decision=last)
                    return self._snapshot
            # What is decided between the two readings is read once more next time.
            standings = load_standings(course, self._assignment)
            work = [standing for standing in one_per_team(standings) if standing.result]
            self._snapshot = Snapshot(
                {standing.student: standing for standing in standings},
                [standing.student for standing in work],
                asked_questions(work),
                rubrics,
                version,
                last,
            )
            return self._snapshot


def _with_new_marks(known: Snapshot, book: Book, authors: set[str]) -> dict[str, Standing]:
    works, standings = book.load(authors), dict(known.standings)
    for student, standing in known.standings.items():
        if work := works.get(standing.author):
            marks = {key: work.marks.get(key, mark) for key, mark in standing.marks.items()}
            standings[student] = replace(standing, marks=marks)
    return standings
