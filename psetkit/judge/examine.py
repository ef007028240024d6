"""Walking one notebook: run each cell, and pause at each grade cell to score it."""

import builtins
import math
import re
from dataclasses import dataclass
from time import process_time
from typing import Any

from psetkit.base.errors import GraderFault
from psetkit.base.files import digest_text
from psetkit.judge.plugin import HiddenTests, Verdict
from psetkit.model.edition import Edition
from psetkit.model.notebook import (
    Cell,
    Role,
    carries_points,
    grade_id,
    grading,
    is_code,
    names_defined,
    notes,
    released_source,
    role,
)
from psetkit.model.result import CellResult, Finding, Flag
from psetkit.sandbox.host.process import Reply
from psetkit.sandbox.host.session import Session


@dataclass
class _Scored:
    cell: Cell
    answer_digest: str
    verdict: Verdict | None
    mishap: str  # the error that the student's answer cell raised


class Examination:
    """Fills in the cells' outputs as it goes."""

    def __init__(self, session: Session, tests: HiddenTests, edition: Edition) -> None:
        self.repairs: list[str] = []
        self.flags: list[Flag] = []
        self.test_seconds = 0.0
        self._session = session
        self._tests = tests
        self._edition = edition
        self._scored: list[_Scored] = []

    def run(self, cells: list[Cell], *, execute: bool = True) -> list[CellResult]:
        all_work = [cell["source"].strip() for cell in cells if notes(cell).get("own")]
        code_since_points: list[str] = []
        last_code: list[str] = []
        only_givens_ran, mishap = True, ""
        for cell in cells:
            if is_code(cell) and role(cell) not in (Role.TEST, Role.CHECK) and execute:
                only_givens_ran &= role(cell) == Role.GIVEN
                self._execute(cell, must_work=only_givens_ran)
            if is_code(cell) and notes(cell).get("own"):
                code_since_points.append(cell["source"].strip())
                mishap = notes(cell).get("error", "") if role(cell) == Role.ANSWER else mishap
                self._reconsider(cell)
            if not carries_points(cell):
                continue
            if self._is_automatic(cell):
                answer = last_code = code_since_points or last_code
                verdict = self._judge(cell) if execute else Verdict()
            else:
                own = [cell["source"].strip()] * bool(notes(cell).get("own"))
                answer, verdict = (own if role(cell) == Role.ANSWER and own else all_work), None
            if role(cell) == Role.CHECK and execute:
                # After the judge, so that a name in the check cannot displace the student's.
                only_givens_ran = False
                self._execute(cell, must_work=False)
            self._scored.append(_Scored(cell, digest_text(answer)[:16], verdict, mishap))
            code_since_points, mishap = [], ""
        if self._session.out_of_time:
            self.flags.append(
                Flag(
                    "Out of time",
                    "The notebook used all of its time, so its last cells did not run.",
                )
            )
        return [self._result(scored, execute) for scored in self._scored]

    def _is_automatic(self, cell: Cell) -> bool:
        return role(cell) == Role.TEST or grade_id(cell) in self._tests.by_cell

    def _execute(self, cell: Cell, must_work: bool) -> None:
        if not (source := str(notes(cell).get("run", cell["source"]))).strip():
            return
        judged_answer = role(cell) == Role.ANSWER and bool(self._tests.by_cell)
        reply = self._session.run(source, "answer" if judged_answer else "run")
        cell["outputs"] = reply.outputs
        notes(cell)["error"] = f"{reply.error}: {reply.text}"[:400].strip(": ")
        if reply.error and must_work and "raises-exception" not in cell["metadata"].get("tags", ()):
            raise GraderFault(
                f"The read-only cell {grade_id(cell)} failed before any student code had run: "
                f"{reply.error}: {reply.text}"
            )

    def _judge(self, cell: Cell, *, again: bool = False) -> Verdict:
        points = float(grading(cell)["points"])
        if role(cell) == Role.TEST:
            reply = self._session.run(cell["source"], "retest" if again else "test")
            cell["outputs"] = reply.outputs
            return Verdict(
                [_cell_test_finding(cell, reply, points)],
                [reply.error in ("NotImplementedError", "NameError")],
                set(re.findall(r"\w+", cell["source"] + reply.text)) if reply.error else set(),
            )
        started = process_time()
        verdict = self._tests.run(grade_id(cell), points, self._session, self._edition)
        self.test_seconds += process_time() - started
        return verdict

    def _reconsider(self, cell: Cell) -> None:
        """Judge earlier questions again if this cell defines a name that they lost points on."""
        for scored in self._scored:
            old = scored.verdict
            if not old or all(finding.earned == finding.points for finding in old.findings):
                continue
            # An ordinary assignment may ask for one name twice, and each time it is a new answer.
            misplaced = any(old.unanswered) and role(scored.cell) != Role.TEST
            if not (misplaced or role(cell) == Role.ADDED):
                continue
            if not old.names & names_defined(cell["source"]):
                continue
            new, label = self._judge(dict(scored.cell), again=True), notes(scored.cell)["label"]
            old.names |= new.names
            for index, finding in enumerate(new.findings):
                if old.unanswered[index] and not new.unanswered[index]:
                    old.findings[index], old.unanswered[index] = finding, False
                    scored.answer_digest = digest_text(scored.answer_digest, cell["source"])[:16]
                    _add(self.repairs, f"The answer to {label} was found in a later cell.")
                elif finding.earned > old.findings[index].earned:
                    _add(
                        self.flags,
                        Flag(
                            "Second answer",
                            f"A later cell holds a second, better answer to {label}.",
                        ),
                    )

    @staticmethod
    def _result(scored: _Scored, executed: bool) -> CellResult:
        cell, verdict = scored.cell, scored.verdict
        points = float(grading(cell)["points"])
        if verdict is None:
            blank = executed and bool(notes(cell).get("blank"))
            score = 0.0 if blank else None
        else:
            blank = executed and all(verdict.unanswered) and not scored.mishap
            for finding, unanswered in zip(verdict.findings, verdict.unanswered, strict=True):
                if unanswered and scored.mishap:
                    finding.message += f" Your answer's cell failed with `{scored.mishap}`."
            score = round(math.fsum(f.earned for f in verdict.findings), 4) if executed else None
        return CellResult(
            id=grade_id(cell),
            label=notes(cell)["label"],
            section=notes(cell)["section"],
            kind="manual" if verdict is None else "automatic",
            max_score=points,
            score=score,
            answer_digest=scored.answer_digest,
            blank=blank,
            findings=verdict.findings if verdict else [],
        )


def _add(messages: list[Any], message: object) -> None:
    if message not in messages:
        messages.append(message)


def _cell_test_finding(cell: Cell, reply: Reply, points: float) -> Finding:
    """nbgrader's rule: an error earns nothing, and a last value is partial credit."""
    title = "The tests in this cell"
    if not reply.error:
        credit = points if reply.credit is None else reply.credit
        earned = min(credit, points) if credit >= 0 else 0.0
        return Finding(title, earned, points, "" if earned == points else "Not all of them passed.")
    released = released_source(cell)
    line = reply.line.strip()
    if reply.error == "NotImplementedError":
        message = "This question is not answered."
    elif reply.error == "Stopped":
        message = reply.text
    elif line and line in map(str.strip, released.split("\n")):
        message = f"`{line}` failed with {reply.error}. {reply.text[:300]}".strip()
    else:
        # The error's own words could quote a hidden test or its key.
        kind = reply.error if reply.error in dir(builtins) else "an error"
        message = f"A hidden test failed with {kind}."
    return Finding(title, 0.0, points, message)
