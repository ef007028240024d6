"""Walking one notebook: run each cell, and pause at each grade cell to score it."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from time import process_time
from typing import TYPE_CHECKING

from psetkit.judge.causes import explain, flag_for
from psetkit.judge.cell_tests import judge_test_cell
from psetkit.judge.idle import Idle, idle_cells, is_summary
from psetkit.judge.running import NotebookRun
from psetkit.judge.verdict import Verdict
from psetkit.model.code import names_defined
from psetkit.model.edition import Edition
from psetkit.model.notebook import (
    Cell,
    Role,
    carries_points,
    grade_id,
    grading,
    is_code,
    notes,
    role,
)
from psetkit.model.result import Basis, Cause, CellResult, Flag

if TYPE_CHECKING:
    from psetkit.judge.plugin import HiddenTests


@dataclass
class _Judged:
    position: int
    verdict: Verdict
    stateless: bool = False  # judging it left no trace in the student's process
    open_names: set[str] = field(default_factory=set)  # a new meaning for one may win points back


class Examination:
    """Scores a notebook's questions. `tests` is None for an ordinary assignment."""

    def __init__(
        self, run: NotebookRun, tests: "HiddenTests | None", edition: Edition, shortcuts: bool
    ) -> None:
        self.test_seconds = 0.0
        self.knows_secrets = False  # the process has run a hidden test, so its words may quote it
        self._run = run
        self._cells = run.cells
        self._tests = tests
        self._edition = edition
        self._shortcuts = shortcuts and tests is not None
        self._idle = idle_cells(run.cells) if self._shortcuts else {}
        self._skipped: dict[int, Idle] = {}
        self._judged: dict[int, _Judged] = {}
        self._found_later: list[str] = []
        self._second_answers: list[Flag] = []
        self._reconsidered = False

    def walk(self, only: Collection[int] | None = None) -> None:
        """Run the cells and judge the questions, or judge those at `only` and then stop."""
        end = len(self._cells) if only is None else max(only, default=-1) + 1
        for position, cell in enumerate(self._cells[:end]):
            if not is_code(cell):
                continue
            if role(cell) not in (Role.TEST, Role.CHECK):
                self._run_cell(position, shown=only is None)
            stateless = True
            if self._is_automatic(cell) and (only is None or position in only):
                self._judged[position] = judged = self._judge(position, in_turn=True)
                stateless = judged.stateless
            if role(cell) == Role.CHECK:
                # After the judge, so that a name in the check cannot displace the student's.
                self._run_unless_idle(position, stateless)
        # A cell that was not reached could have changed a verdict.
        self._reconsidered |= any(map(self._could_change_a_verdict, self._cells[end:]))

    def file_repairs(self) -> list[str]:
        """The paths that were mended, in the words of the student's process."""
        return self._run.session.repairs

    def repairs(self) -> list[str]:
        """What was done about answers and helpers that stand out of their order."""
        reruns = [
            f"Code above {self._run.label(position)} uses a name that is defined further down, "
            "so it was run again after that."
            for position in self._run.rerun_cells
        ]
        return list(dict.fromkeys([*reruns, *self._found_later]))

    def flags(self) -> list[Flag]:
        """A flag for each question that lost points to our surroundings, or has two answers."""
        flags = []
        for position, judged in self._judged.items():
            cell = self._cells[position]
            obstacles = [outcome.obstacle for outcome in judged.verdict.outcomes]
            if obstacle := next(filter(None, obstacles), None):
                flags.append(flag_for(obstacle, self._run, notes(cell)["label"], grade_id(cell)))
        return list(dict.fromkeys(flags + self._second_answers))

    def may_lack_a_file(self) -> bool:
        """Whether points were lost for a file that a skipped plot or demonstration may write."""
        skipped = any(role(self._cells[position]) != Role.CHECK for position in self._skipped)
        return skipped and any(flag.kind == "Missing file" for flag in self.flags())

    def verdicts(self) -> dict[int, Verdict]:
        """By position, what each question that was judged has come to."""
        return {position: judged.verdict for position, judged in self._judged.items()}

    def results(self, digests: dict[int, str], *, ran: bool = True) -> dict[int, CellResult]:
        """By position, the result of each cell with points, given its answer's digest."""
        told = self.file_repairs() or self.repairs() or self.flags()
        session = self._run.session
        uneventful = not (
            told or self._reconsidered or session.was_stopped or session.module_lacked_a_name
        )
        results = {}
        for position, cell in enumerate(self._cells):
            if not carries_points(cell):
                continue
            results[position] = result = CellResult(
                id=grade_id(cell),
                label=notes(cell)["label"],
                section=notes(cell)["section"],
                kind="automatic" if self._is_automatic(cell) else "manual",
                max_score=float(grading(cell)["points"]),
                score=None,
                answer_digest=digests[position],
            )
            if judged := self._judged.get(position):
                result.findings = [outcome.finding for outcome in judged.verdict.outcomes]
                result.score = round(math.fsum(f.earned for f in result.findings), 4)
                result.blank = all(f.cause == Cause.UNANSWERED for f in result.findings)
                if uneventful and self._tests and (tests := self._tests.digests.get(result.id)):
                    result.basis = Basis(tests, sorted(judged.verdict.names), judged.stateless)
            elif ran and result.kind == "manual" and notes(cell).get("blank"):
                result.score, result.blank = 0.0, True
        return results

    def _is_automatic(self, cell: Cell) -> bool:
        return grade_id(cell) in self._tests.by_cell if self._tests else role(cell) == Role.TEST

    def _run_cell(self, position: int, shown: bool) -> None:
        cell = self._cells[position]
        saved = notes(cell).pop("saved", None)
        if self._shortcuts and is_summary(cell):
            return
        if (idle := self._idle.get(position)) and not (self._tests and self._tests.read_figures):
            cell["outputs"] = saved or []
            may_skip = bool(saved or not shown) and self._run.session.settle(idle.uses)
            self._run_unless_idle(position, may_skip)
            return
        revived = self._run.execute(position)
        own = names_defined(cell["source"]) if notes(cell).get("own") else frozenset()
        for judged in self._judged.values():
            if judged.open_names & (own | revived):
                self._reconsider(judged, cell, own, revived)

    def _run_unless_idle(self, position: int, may_skip: bool) -> None:
        if position not in self._idle:
            self._run.execute(position)
        elif may_skip:
            self._skipped[position] = self._idle[position]
        else:
            # Another run may skip this cell, and later cells must draw the same numbers in both.
            with self._run.session.draws_undone():
                self._run.execute(position)

    def _judge(self, position: int, in_turn: bool) -> _Judged:
        cell, lineage = self._cells[position], self._run.lineage
        if self._tests:
            verdict = self._run_hidden_tests(self._tests, cell)
            uses = self._idle[position].uses if position in self._idle else ()
            stateless = self._run.session.settle(verdict.names.union(uses))
        else:
            self.knows_secrets |= "released" in notes(cell)
            verdict = judge_test_cell(
                cell if in_turn else dict(cell),
                self._run.session,
                in_turn=in_turn,
                quotes=not self.knows_secrets,
            )
            stateless = False
        for outcome in verdict.outcomes:
            explain(outcome, self._run, quotes=not self.knows_secrets)
        open_names = lineage.open_names(verdict.names) if verdict.lost_points else set()
        return _Judged(position, verdict, stateless, open_names)

    def _run_hidden_tests(self, tests: "HiddenTests", cell: Cell) -> Verdict:
        started = process_time()
        points = float(grading(cell)["points"])
        verdict = tests.run(grade_id(cell), points, self._run.session, self._edition)
        self.test_seconds += process_time() - started
        undefined = {name for name in verdict.names if not self._run.lineage.steps(name)}
        wanted = [position for position, idle in self._skipped.items() if idle.binds & undefined]
        # The tests read a name that only a skipped cell defines.
        for position in wanted:
            del self._skipped[position]
            self._run.execute(position)
            self._reconsidered = True
        return self._run_hidden_tests(tests, cell) if wanted else verdict

    def _could_change_a_verdict(self, cell: Cell) -> bool:
        defined = names_defined(cell["source"]) if is_code(cell) else frozenset()
        reopens = any(judged.open_names & defined for judged in self._judged.values())
        return (reopens and bool(notes(cell).get("own"))) or self._run.may_rerun(defined)

    def _reconsider(
        self, judged: _Judged, later: Cell, defined: frozenset[str], revived: set[str]
    ) -> None:
        """Judge an earlier question again, now that a name that it lost points on has changed."""
        cell, old = self._cells[judged.position], judged.verdict.outcomes
        misplaced = any(outcome.unanswered for outcome in old)
        if role(cell) == Role.TEST:
            # An ordinary assignment may ask for one name twice, and each time it is a new answer.
            helpers = {o.failure.missing for o in old if o.failure and o.failure.places}
            misplaced = bool(helpers & defined)
        if not (misplaced or role(later) == Role.ADDED or judged.open_names & revived):
            return
        self._reconsidered = True
        again, label = self._judge(judged.position, in_turn=False), notes(cell)["label"]
        for index, new in enumerate(again.verdict.outcomes):
            if old[index].unanswered and not new.unanswered:
                old[index] = new
                self._found_later.append(f"The answer to {label} was found in a later cell.")
            elif new.finding.earned > old[index].finding.earned:
                text = f"A later cell holds a second, better answer to {label}."
                self._second_answers.append(Flag("Second answer", text, grade_id(cell)))
        judged.open_names = (
            (judged.open_names | again.open_names) if judged.verdict.lost_points else set()
        )
