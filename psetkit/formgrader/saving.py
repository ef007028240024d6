"""Saving from the Formgrader: into the log, and never over a mark that has since changed.

Each grade and comment is sent with what it held, and the page sends that back when it saves.
"""

import os
import secrets
from collections.abc import Iterator
from typing import Any, ClassVar

from nbgrader.api import MissingEntry
from tornado import web

from psetkit.course import Course
from psetkit.formgrader.handler import Current, Record
from psetkit.gradebook.book import IN_THE_FORMGRADER
from psetkit.gradebook.database import open_book
from psetkit.gradebook.decisions import (
    Action,
    By,
    Decision,
    SetBonus,
    SetComment,
    SetMark,
    login_name,
)
from psetkit.gradebook.layout import Question
from psetkit.gradebook.work import Work

SEEN, PAGE = "psetkit_seen", "psetkit_page"
OUT_OF_DATE = (
    "This was not saved: the answer or its mark has changed since you opened the page. "
    "What you typed is kept in psetkit's log. Reload the page to see the change."
)


class _Boxes(Current):
    """The handlers of one kind of box."""

    # By page and row, what the page last saved. It may save again before it has the reply.
    _saved: ClassVar[dict[tuple[str, str], Record]] = {}
    typed_columns: tuple[str, ...]

    def find(self, row_id: str) -> Any:
        """nbgrader's row."""
        raise NotImplementedError

    def held(self, work: Work, question: Question) -> Record:
        """The row's columns as the log has them."""
        raise NotImplementedError

    def actions(self, typed: Record) -> Iterator[Action]:
        """The decisions that these changed columns stand for."""
        raise NotImplementedError

    @web.authenticated
    def put(self, row_id: str) -> None:
        """Save, unless the page is out of date."""
        sent = self.get_json_body() or {}
        if self.course and SEEN in sent and self._is_overtaken(self.course, row_id, sent):
            self.set_status(409)
            self.write({"psetkit_error": OUT_OF_DATE})
        else:
            super().put(row_id)

    def amend(self, course: Course, records: list[Record]) -> None:
        """Log the edit that was just saved, and note on each record what it now holds."""
        if not records:
            return
        saving = self.request.method == "PUT"
        page = (saving and (self.get_json_body() or {}).get(PAGE)) or secrets.token_hex(8)
        editor = self._editor() if saving else IN_THE_FORMGRADER
        with open_book(course, records[0]["assignment"], editor) as book:
            work = book.load([records[0]["student"]])[records[0]["student"]]
        for record in records:
            question = (record["notebook"], record["name"])
            record.update(self.held(work, question))
            record.update({SEEN: self._state(work, question), PAGE: page})
            if saving:
                self._saved[page, record["id"]] = record[SEEN]

    def _is_overtaken(self, course: Course, row_id: str, sent: Record) -> bool:
        """Whether the page's state is no longer the gradebook's. If so, log what was typed."""
        try:
            row = self.find(row_id).to_dict()
        except MissingEntry:
            return False
        student, question = row["student"], (row["notebook"], row["name"])
        seen: Record = self._saved.get((sent.get(PAGE, ""), row_id)) or sent[SEEN]
        with open_book(course, row["assignment"]) as book:
            if self._state(book.load([student])[student], question) in (seen, sent[SEEN]):
                return False
            typed = {c: sent.get(c) for c in self.typed_columns if sent.get(c) != seen.get(c)}
            book.record(
                Decision(action, self._editor(), student, question, seen["digest"], overtaken=True)
                for action in self.actions(typed)
            )
        return True

    def _state(self, work: Work, question: Question) -> Record:
        held = self.held(work, question)
        digest = work.marks[question].digest
        return {"digest": digest} | {column: held.get(column) for column in self.typed_columns}

    def _editor(self) -> By:
        # Outside a hub, Jupyter makes a random name up for each browser.
        on_a_hub = "JUPYTERHUB_API_URL" in os.environ
        name = self.current_user.username if on_a_hub else login_name()
        return IN_THE_FORMGRADER._replace(who=f"{name} (Formgrader)")


class Grades(_Boxes):
    """The boxes for a score and for extra credit."""

    typed_columns = ("manual_score", "extra_credit")

    def find(self, row_id: str) -> Any:
        """nbgrader's grade."""
        return self.gradebook.find_grade_by_id(row_id)

    def held(self, work: Work, question: Question) -> Record:
        """The grade's columns."""
        return work.rows.grades[question]._asdict()

    def actions(self, typed: Record) -> Iterator[Action]:
        """A mark, a bonus or both. The page sends numbers as text."""
        if typed.get("manual_score") is not None:
            yield SetMark(float(typed["manual_score"]))
        if typed.get("extra_credit"):
            yield SetBonus(float(typed["extra_credit"]))


class Comments(_Boxes):
    """The box for a comment."""

    typed_columns = ("manual_comment",)

    def find(self, row_id: str) -> Any:
        """nbgrader's comment."""
        return self.gradebook.find_comment_by_id(row_id)

    def held(self, work: Work, question: Question) -> Record:
        """The comment's columns."""
        return work.rows.comments[question]._asdict()

    def actions(self, typed: Record) -> Iterator[Action]:
        """The comment."""
        if typed.get("manual_comment"):
            yield SetComment(typed["manual_comment"])
