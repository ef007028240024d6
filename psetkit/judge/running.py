"""Running one notebook's cells in order, and keeping track of what failed."""

from dataclasses import dataclass, field
from pathlib import Path

from psetkit.base.errors import GraderFault
from psetkit.judge.lineage import Lineage, Step, analyse
from psetkit.model.code import mended, statement_alone
from psetkit.model.code_failure import Failure
from psetkit.model.notebook import Cell, Role, carries_points, grade_id, notes, role
from psetkit.sandbox.host.session import Session

MOST_RERUNS = 200


@dataclass(frozen=True)
class Files:
    """The files beside a notebook. `own_modules` names the `.py` files that the student wrote."""

    by_name: dict[str, Path] = field(default_factory=dict)
    own_modules: frozenset[str] = frozenset()
    complete: bool = True  # all that the instructor's code may need is among them


@dataclass(eq=False)
class _Waiting:
    """A failed statement, to be run again if a later cell defines one of the `awaited` names."""

    step: Step
    source: str
    awaited: set[str]


class NotebookRun:
    """Fills in the cells' outputs as it goes. `judged` is false for an ordinary assignment."""

    def __init__(self, session: Session, cells: list[Cell], files: Files, judged: bool) -> None:
        self.session = session
        self.cells = cells
        self.files = files
        self.lineage = Lineage()
        self.rerun_cells: list[int] = []  # where a statement succeeded the second time
        self.judged = judged
        self._waiting: list[_Waiting] = []
        self._reruns_left = MOST_RERUNS
        self._only_our_code_ran = files.complete and not files.own_modules

    def label(self, position: int) -> str:
        """The name of the question that the cell at this position belongs to, or comes before."""
        ahead = (notes(cell)["label"] for cell in self.cells[position:] if carries_points(cell))
        return next(ahead, "the end")

    def execute(self, position: int) -> set[str]:
        """Run a cell. Returns the names that statements further up have defined thanks to it."""
        cell = self.cells[position]
        if not (source := notes(cell).get("run", cell["source"])).strip():
            return set()
        self._only_our_code_ran &= role(cell) == Role.GIVEN
        own = bool(notes(cell).get("own"))
        carries_on = self.judged and (own or role(cell) == Role.ANSWER)
        # A lone line that is not Python may yet be a magic, such as `pip list`.
        runnable = mended(source) if carries_on and "\n" in source.rstrip() else source
        reply = self.session.run(runnable, position, carries_on)
        cell["outputs"] = reply.outputs
        notes(cell)["error"] = str(reply.failures[0]) if reply.failures else ""
        meant = "raises-exception" in cell["metadata"].get("tags", ())
        if reply.failures and self._only_our_code_ran and not meant:
            raise GraderFault(
                f"The read-only cell {grade_id(cell)} failed before any student code had run: "
                f"{reply.failures[0]}"
            )
        defined = self._record(position, mended(source), reply.failures)
        return self._rerun(defined, own)

    def may_rerun(self, names: frozenset[str]) -> bool:
        """Whether a cell that defines these names would have a failed statement run again."""
        return any(waiting.awaited & names for waiting in self._waiting)

    def _record(self, position: int, source: str, failures: list[Failure]) -> set[str]:
        by_number = {failure.statement: failure for failure in failures}
        # A failure of no one statement, such as a stop that could not be traced, is of them all.
        ending = by_number.get(-1)
        defined, awaited = set[str](), set[str]()
        for number, statement in enumerate(analyse(source)):
            step = Step(position, statement)
            if ending:
                self.lineage.not_reached(step, ending)
            elif failure := by_number.get(number):
                awaited = (
                    set() if failure.obstacle else self.lineage.awaited(failure, statement.reads)
                )
                first = self.lineage.failed(step, failure)
                ending = first if failure.ended_cell else None
            else:
                self.lineage.succeeded(step)
                if not statement.is_stub:
                    defined |= statement.binds
                    self._forget(statement.binds)
                continue
            is_check = role(self.cells[position]) == Role.CHECK
            if awaited and not is_check and len(self._waiting) < MOST_RERUNS:
                self._waiting.append(_Waiting(step, source, awaited))
        return defined

    def _forget(self, names: set[str]) -> None:
        """A statement that is run again must not undo a later one."""
        self._waiting = [w for w in self._waiting if not w.step.statement.binds & names]

    def _rerun(self, defined: set[str], by_student: bool) -> set[str]:
        """Run the statements that failed for want of these names, as the student's kernel did."""
        revived: set[str] = set()
        while self._reruns_left and (waiting := self._next_ready(defined | revived, by_student)):
            self._reruns_left -= 1
            self._waiting.remove(waiting)
            step, statement = waiting.step, waiting.step.statement
            alone = statement_alone(waiting.source, statement.node)
            if not (failures := self.session.run(alone, step.position, True).failures):
                self.lineage.succeeded(step)
                revived |= statement.binds | statement.alters
                if statement.binds:
                    self.rerun_cells.append(step.position)
                continue
            awaited = self.lineage.awaited(failures[0], statement.reads) - defined - revived
            self.lineage.failed(step, failures[0])
            self._waiting.append(_Waiting(step, waiting.source, awaited))
        return revived

    def _next_ready(self, defined: set[str], by_student: bool) -> _Waiting | None:
        for waiting in self._waiting:
            concerns_student = by_student or notes(self.cells[waiting.step.position]).get("own")
            if concerns_student and waiting.awaited & defined:
                return waiting
        return None
