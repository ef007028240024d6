"""One assignment's results and decisions, read and changed within one transaction."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from functools import cached_property

from nbgrader.api import new_uuid
from sqlalchemy import Connection

from psetkit.base.errors import PsetError
from psetkit.course import Course
from psetkit.gradebook.decisions import (
    EVERYONE,
    By,
    Decision,
    SetRubric,
    append,
    not_undone,
    read_log,
)
from psetkit.gradebook.layout import GRADES, Layout, Question
from psetkit.gradebook.membership import read_authors
from psetkit.gradebook.rows import RowWriter, add_submission, read_rows, set_timestamp
from psetkit.gradebook.rubrics import identify_items
from psetkit.gradebook.schema import Store
from psetkit.gradebook.work import SameAnswers, Work, judged_cells
from psetkit.model.result import Result
from psetkit.model.rubric import Item, read_items, read_rubrics

RESULTS = Store("result", Result)
_SAME_ANSWERS: Store[SameAnswers] = Store("same_answers", SameAnswers)
_VERSIONS = Store("version", str)
IN_THE_FORMGRADER = By("someone in the Formgrader", "the Formgrader")
_MOST_NAMED = 500  # Databases limit a query's parameters, so more students are read as a class.


class Book:
    """An assignment in the gradebook.

    A student's work is read when it is first needed. Whatever has been edited in nbgrader's rows
    since then joins the log under the name of `editor`, and so do changes to `rubrics.md`.
    """

    def __init__(
        self,
        connection: Connection,
        course: Course,
        assignment: str,
        editor: By = IN_THE_FORMGRADER,
    ) -> None:
        self.connection, self.course, self.assignment = connection, course, assignment
        self.layout = Layout.read(connection, assignment)
        self._editor = editor
        self._writer = RowWriter(self.layout)
        self._work: dict[str, Work] = {}
        self._logs = {EVERYONE: read_log(connection, assignment, [EVERYONE])}
        self._has_everyone = False

    @cached_property
    def authors(self) -> dict[str, str]:
        """By member of a team, the member whose folder holds the team's work."""
        return read_authors(self.connection, self.course, self.assignment)

    @property
    def rubrics(self) -> dict[Question, tuple[Item, ...]]:
        """Each written question's rubric items."""
        return {question: versions[-1] for question, versions in self._rubric_versions().items()}

    @property
    def results_version(self) -> str:
        """A value that changes whenever results or the assignment's cells do, for caches."""
        return _VERSIONS.load(self.connection, self.assignment).get("results", "")

    def work(self, student: str) -> Work | None:
        """The graded work that counts for a student: their own, or their team's."""
        author = self.authors.get(student, student)
        return self.load([author]).get(author)

    def load(self, students: Collection[str] | None = None) -> dict[str, Work]:
        """By author, the graded work of these students, or of all."""
        if not self._has_everyone:
            if students is None or len(students) > _MOST_NAMED:
                self._read(None)
            elif unread := {*students} - self._logs.keys():
                self._read(unread)
        if students is None:
            return self._work
        return {student: self._work[student] for student in students if student in self._work}

    def decisions(self, student: str) -> list[Decision]:
        """The decisions about one student, or `EVERYONE`, that have not been undone."""
        self.load([student])
        return not_undone(self._logs.get(student, ()))

    def log(self) -> list[Decision]:
        """Every decision on the assignment, oldest first."""
        self.load()
        return sorted((d for log in self._logs.values() for d in log), key=lambda d: d.id)

    def record(self, decisions: Iterable[Decision]) -> list[Decision]:
        """Add decisions to the log as they are, and return them with their ids."""
        decisions = list(decisions)
        students = {decision.student for decision in decisions}
        affected = self.load(None if EVERYONE in students else students)
        recorded = [self._append(decision) for decision in decisions]
        self._refresh(affected.values())
        return recorded

    def record_results(self, results: Sequence[tuple[Result, datetime | None]]) -> None:
        """Store results with the times of their submissions. Marks follow their answers."""
        self.load([result.student for result, _ in results])
        changed = []
        for result, timestamp in results:
            student = result.student
            if work := self._work.get(student):
                # Stock nbgrader keeps no digest, so its timestamp is all there is to go by.
                same_work = work.rows.timestamp == timestamp
                if work.result:
                    same_work = work.result.submission_digest == result.submission_digest
                work.take_result(result, same_work)
            else:
                rows = add_submission(self.connection, self.layout, student)
                work = self._work[student] = Work(student, rows, result)
            set_timestamp(self.connection, work.rows, timestamp)
            self._writer.complete(work.rows)
            for question, cell in judged_cells(result).items():
                self._writer.set(GRADES, work.rows.grades, question, auto_score=cell.score)
            changed.append(work)
        self._refresh(changed)
        RESULTS.save(self.connection, self.assignment, {r.student: r for r, _ in results})
        same_answers = {work.student: work.same_answers for work in changed if work.same_answers}
        _SAME_ANSWERS.save(self.connection, self.assignment, same_answers)
        self._new_version()

    def show_log(self) -> None:
        """Write everyone's rows afresh from the log, once the assignment's cells have changed."""
        self._read(None, take_edits=False)
        for work in self._work.values():
            self._writer.complete(work.rows)
        self._refresh(self._work.values())
        self._new_version()

    def follow_rubrics(self, by: By | None = None) -> None:
        """Log what has changed in `rubrics.md`, which rescores the answers marked by rubric."""
        texts, versions = read_rubrics(self.course.tests(self.assignment)), self._rubric_versions()
        changes = []
        for question in sorted(self.layout.written):
            earlier = versions.get(question, [])
            typed = read_items(texts.get(question[1], ""))
            # A file that is lost or empty takes no points away.
            if typed and not _same_items(typed, earlier[-1] if earlier else ()):
                action = SetRubric(identify_items(typed, earlier))
                author = by or By("the author of the set", "rubrics.md")
                changes.append(Decision(action, author, EVERYONE, question))
        if changes:
            self.record(changes)

    def find(self, decision_id: int) -> Decision:
        """The decision with this id."""
        if found := read_log(self.connection, self.assignment, id=decision_id):
            return found[0]
        raise PsetError(f"{self.assignment} has no decision {decision_id}.")

    def _new_version(self) -> None:
        _VERSIONS.save(self.connection, self.assignment, {"results": new_uuid()})

    def _rubric_versions(self) -> Mapping[Question, list[tuple[Item, ...]]]:
        versions = defaultdict(list)
        for decision in self._logs[EVERYONE]:
            if isinstance(decision.action, SetRubric):
                versions[decision.question].append(decision.action.items)
        return versions

    def _read(self, students: Collection[str] | None, take_edits: bool = True) -> None:
        connection, assignment = self.connection, self.assignment
        rows = read_rows(connection, self.layout, students)
        results = RESULTS.load(connection, assignment, students)
        same_answers = _SAME_ANSWERS.load(connection, assignment, students)
        logs: dict[str, list[Decision]] = {student: [] for student in students or ()}
        for decision in read_log(connection, assignment, students):
            logs.setdefault(decision.student, []).append(decision)
        self._logs |= logs
        self._has_everyone |= students is None
        rubrics, edited = self.rubrics, []
        for student in sorted(rows.keys() - self._work.keys()):
            work = Work(student, rows[student], results.get(student), same_answers.get(student, {}))
            self._work[student] = work
            work.work_out(self.layout, self._log_for(student), rubrics)
            if take_edits and (edits := list(work.edits())):
                edited.append(work)
                for action, question, digest in edits:
                    self._append(Decision(action, self._editor, student, question, digest))
        self._refresh(edited)

    def _log_for(self, student: str) -> list[Decision]:
        return [*self._logs[EVERYONE], *self._logs.get(student, ())]

    def _append(self, decision: Decision) -> Decision:
        recorded = append(self.connection, self.assignment, decision)
        self._logs.setdefault(decision.student, []).append(recorded)
        return recorded

    def _refresh(self, works: Iterable[Work]) -> None:
        rubrics = self.rubrics
        for work in works:
            work.work_out(self.layout, self._log_for(work.student), rubrics)
            work.show(self._writer)
        self._writer.write(self.connection)


def _same_items(typed: Sequence[Item], logged: Sequence[Item]) -> bool:
    return list(typed) == [Item(item.points, item.note, item.words) for item in logged]
