"""One student's graded work: what the log makes of it, and how nbgrader's rows show that."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from psetkit.base.files import digest_text
from psetkit.gradebook.decisions import (
    Action,
    Decision,
    RaiseFlag,
    SetBonus,
    SetComment,
    SetMark,
    SettleFlag,
    not_undone,
)
from psetkit.gradebook.layout import COMMENTS, GRADES, SUBMITTED_NOTEBOOKS, Layout, Question
from psetkit.gradebook.marks import BLANK, Mark
from psetkit.gradebook.rows import GradeRow, Rows, RowWriter
from psetkit.model.result import CellResult, Flag, Result
from psetkit.model.rubric import Item

# By an answer's digest, the digests that the same answer had under an earlier release or grader.
SameAnswers = dict[str, set[str]]


@dataclass(frozen=True)
class RaisedFlag:
    """A flag on a piece of work. Its `key` changes when the work or the reason does."""

    flag: Flag
    notebook: str
    key: str
    settled_by: Decision | None = None

    @classmethod
    def of(
        cls, flag: Flag, notebook: str, about: object, decisions: Sequence[Decision]
    ) -> "RaisedFlag":
        """The flag, with the decision that settled it for the work that `about` identifies."""
        key = digest_text(about, flag.text)[:16]
        settling = (d for d in decisions if isinstance(d.action, SettleFlag) and d.digest == key)
        return cls(flag, notebook, key, next(settling, None))


@dataclass
class Work:
    """A submission in the gradebook. Work that stock nbgrader graded has no `result`.

    `marks` also has the answer cells that take a comment and carry no points.
    """

    student: str
    rows: Rows
    result: Result | None = None
    same_answers: SameAnswers = field(default_factory=dict)
    marks: dict[Question, Mark] = field(default_factory=dict)
    flags: list[RaisedFlag] = field(default_factory=list)

    @property
    def judged(self) -> dict[Question, CellResult]:
        """The judge's result for each question."""
        return judged_cells(self.result)

    def digests(self, question: Question) -> set[str]:
        """Every digest that the present answer to a question has gone by."""
        digest = self.marks[question].digest
        return {digest, *self.same_answers.get(_answer_key(question, digest), ())}

    def take_result(self, result: Result, same_work: bool) -> None:
        """Replace the result. If the work is the same, its answers keep their marks."""
        for question, cell in judged_cells(result).items():
            mark = self.marks.get(question)
            if same_work and mark and mark.digest != cell.answer_digest:
                key = _answer_key(question, cell.answer_digest)
                self.same_answers.setdefault(key, set()).update(self.digests(question))
        self.result = result

    def work_out(
        self, layout: Layout, log: Sequence[Decision], rubrics: Mapping[Question, Sequence[Item]]
    ) -> None:
        """Set the marks and flags from the decisions about this student and about everyone."""
        decisions, judged = not_undone(log), self.judged
        by_question = defaultdict(list)
        for decision in decisions:
            by_question[decision.question].append(decision)
        self.marks = {}
        for question in {**self.rows.grades, **self.rows.comments}:
            grade, comment = self.rows.grades.get(question), self.rows.comments.get(question)
            cell = judged.get(question)
            mark = Mark(*question, layout.points.get(question, 0.0), bool(grade and comment))
            self.marks[question] = mark
            if grade:
                mark.auto_score, mark.needs_mark = grade.auto_score, grade.auto_score is None
            if cell:
                mark.digest = cell.answer_digest
            if comment and (cell.blank if cell else comment.auto_comment == BLANK):
                mark.auto_comment = BLANK
            if question in by_question:
                mark.apply(by_question[question], self.digests(question), rubrics.get(question, ()))
        self.flags = list(self._flags(decisions))

    def edits(self) -> Iterator[tuple[Action, Question, str]]:
        """The changes in nbgrader's rows that the log lacks, each with its digest."""
        for question, row in self.rows.grades.items():
            mark = self.marks[question]
            for action in _grade_edits(row, mark):
                yield action, question, mark.digest
        for question, comment in self.rows.comments.items():
            mark = self.marks[question]
            if (text := comment.manual_comment or "") != mark.manual_comment:
                yield SetComment(text), question, mark.digest
        for name, notebook in self.rows.notebooks.items():
            unsettled = self._unsettled(name)
            if notebook.flagged and not unsettled:
                yield RaiseFlag(), (name, ""), ""
            elif not notebook.flagged:
                yield from ((SettleFlag(), (name, ""), raised.key) for raised in unsettled)

    def show(self, writer: RowWriter) -> None:
        """Make nbgrader's rows show the marks and flags."""
        rows = self.rows
        for question in rows.grades:
            mark = self.marks[question]
            writer.set(
                GRADES,
                rows.grades,
                question,
                manual_score=_in_the_box(mark),
                extra_credit=mark.extra_credit or None,
                needs_manual_grade=mark.needs_mark,
            )
        for question in rows.comments:
            mark = self.marks[question]
            writer.set(
                COMMENTS,
                rows.comments,
                question,
                auto_comment=mark.auto_comment or None,
                manual_comment=mark.manual_comment or None,
            )
        for name in rows.notebooks:
            flagged = bool(self._unsettled(name))
            writer.set(SUBMITTED_NOTEBOOKS, rows.notebooks, name, flagged=flagged)

    def _unsettled(self, notebook: str) -> list[RaisedFlag]:
        return [f for f in self.flags if f.notebook == notebook and not f.settled_by]

    def _flags(self, decisions: Sequence[Decision]) -> Iterator[RaisedFlag]:
        if result := self.result:
            for notebook in result.notebooks:
                for flag in notebook.flags:
                    yield RaisedFlag.of(flag, notebook.name, result.submission_digest, decisions)
        for decision in decisions:
            if isinstance(decision.action, RaiseFlag):
                flag = Flag("Flagged by staff", f"Flagged in {decision.by.source}.")
                yield RaisedFlag.of(flag, decision.question[0], decision.id, decisions)


def judged_cells(result: Result | None) -> dict[Question, CellResult]:
    """A result's cells, by question."""
    notebooks = result.notebooks if result else []
    return {(notebook.name, cell.id): cell for notebook in notebooks for cell in notebook.cells}


def _answer_key(question: Question, digest: str) -> str:
    return "/".join([*question, digest])


def _in_the_box(mark: Mark) -> float | None:
    """The Formgrader's score. With no comment box to recall it in, a lapsed one stays there."""
    return mark.lapsed_score if not mark.manual and not mark.marked_by else mark.manual_score


def _grade_edits(row: GradeRow, mark: Mark) -> Iterator[Action]:
    has_score = row.manual_score is not None or row.auto_score is not None
    reviewed = mark.needs_mark and has_score and not row.needs_manual_grade
    if reviewed or row.manual_score != _in_the_box(mark):
        yield SetMark(row.manual_score, out_of=mark.max_score)
    if (row.extra_credit or 0.0) != mark.extra_credit:
        yield SetBonus(row.extra_credit or 0.0)
