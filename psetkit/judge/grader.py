"""Taking one submission through repair, run and judge."""

import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

import msgspec

from psetkit.base.files import MB
from psetkit.base.text import encodable
from psetkit.judge.answer_digests import answer_digests
from psetkit.judge.examine import Examination
from psetkit.judge.jobs import Graded, ProofRun, Submission
from psetkit.judge.present import present, with_rubrics
from psetkit.judge.regrade import regrade
from psetkit.judge.running import Files, NotebookRun
from psetkit.judge.shown import cells_to_show, replace_words
from psetkit.judge.spec import AssignmentSpec
from psetkit.model.edition import Edition
from psetkit.model.notebook import Cell, Role, dump_notebook, grade_id, notes, parse_notebook, role
from psetkit.model.result import CellResult, Flag, NotebookResult, Result
from psetkit.repair import Repaired, repair_submission
from psetkit.repair.files import Arranged, arrange_files
from psetkit.sandbox.host.process import StudentProcess
from psetkit.sandbox.host.session import Session
from psetkit.sandbox.setup import SandboxSetup

if TYPE_CHECKING:
    from psetkit.judge.plugin import HiddenTests

MAX_FILES = 10_000
# A short run that takes longer may be loading one of the slow imports, as would those after it.
QUICK_SECONDS = 0.25


class Grader:
    """Does one worker's jobs. `tests` is None for an ordinary assignment."""

    def __init__(
        self,
        setup: SandboxSetup,
        spec: AssignmentSpec,
        tests: "HiddenTests | None",
        template: socket.socket,
    ) -> None:
        self._setup = setup
        self._spec = spec
        self._tests = tests
        self._template = template
        self._work_seconds = 0.0
        self._runs_are_quick = setup.short_runs

    def prove(self, run: ProofRun) -> Graded:
        """Run and judge every one of the cells, as they stand."""
        self._work_seconds = 0.0
        files = Files(self._spec.support | run.files, frozenset(run.files))
        edition = self._spec.editions[0].edition
        with self._examination(
            run.cells, files, edition, shortcuts=False, short=True
        ) as examination:
            examination.walk()
        cells = list(examination.results(answer_digests(run.cells, {}, {}, {})).values())
        notebook = NotebookResult(run.name, cells, examination.repairs(), examination.flags())
        result = Result(run.name, [notebook], work_seconds=self._work_seconds)
        return Graded(result, {run.name: dump_notebook({"cells": run.cells})})

    def grade(self, submission: Submission) -> Graded:
        """Grade each of the assignment's notebooks."""
        self._work_seconds = 0.0
        student, handed_in = submission.student, submission.files
        skeleton, repaired = repair_submission(student, handed_in, self._spec.editions)
        arranged = self._arrange(handed_in, list(repaired.values()))
        modules = self._own_modules(arranged)
        files = Files(arranged.files, frozenset(modules))
        result, notebooks = Result(student, []), {}
        for name, work in repaired.items():
            answers = answer_digests(work.notebook["cells"], handed_in, arranged.completed, modules)
            if submission.only is not None:
                cells = work.notebook["cells"]
                judged = self._judge_only(submission.only, cells, files, skeleton.edition, answers)
                result.notebooks.append(NotebookResult(name, judged))
                continue
            regraded = self._regrade(name, work, files, skeleton.edition, answers, submission)
            graded, notebooks[f"{name}.ipynb"] = regraded or self._grade_afresh(
                name, work, files, skeleton.edition, answers
            )
            result.notebooks.append(graded)
        result.work_seconds = self._work_seconds
        return Graded(result, notebooks, arranged.completed)

    def _arrange(self, handed_in: dict[str, Path], notebooks: list[Repaired]) -> Arranged:
        """The files to run beside. What was done to them is noted on the first notebook."""
        support, first = self._spec.support, notebooks[0]
        size = sum(path.stat().st_size for path in handed_in.values())
        if len(handed_in) > MAX_FILES or size > self._setup.limits.disk_mb * MB / 2:
            text = "The submission's files are too many or too large to be copied for the run."
            first.flags.append(Flag("Too large", text))
            return Arranged(support)
        graded_file = next((work.file for work in notebooks if work.file), "")
        arranged = arrange_files(handed_in, graded_file, support, self._spec.editions[0].modules)
        first.repairs += arranged.repairs
        first.flags += arranged.flags
        return arranged

    def _own_modules(self, arranged: Arranged) -> dict[str, Path]:
        """The `.py` files that the student wrote, without any copy of the handout's packages."""
        return arranged.completed | {
            name: path
            for name, path in arranged.files.items()
            if name.endswith(".py") and name not in self._spec.support
            if not set(PurePosixPath(name).parts[:-1]) & set(self._setup.packages)
        }

    @contextmanager
    def _examination(
        self,
        cells: list[Cell],
        files: Files,
        edition: Edition,
        *,
        shortcuts: bool = True,
        short: bool = False,
    ) -> Iterator[Examination]:
        """`short` says that the cells may end before they need the slow imports."""
        slow_imports = not (short and self._runs_are_quick)
        start = partial(StudentProcess, self._template, self._setup, files.by_name, slow_imports)
        with closing(Session(start, self._setup.limits)) as session:
            run = NotebookRun(session, cells, files, judged=self._tests is not None)
            examination = Examination(run, self._tests, edition, shortcuts)
            yield examination
        self._work_seconds += session.work_seconds + examination.test_seconds
        self._runs_are_quick &= session.work_seconds < QUICK_SECONDS

    def _judge_only(
        self,
        ids: frozenset[str],
        cells: list[Cell],
        files: Files,
        edition: Edition,
        answers: dict[int, str],
    ) -> list[CellResult]:
        positions = [position for position in answers if grade_id(cells[position]) in ids]
        with self._examination(cells, files, edition, short=True) as examination:
            examination.walk(only=positions)
        return list(examination.results(answers).values())

    def _grade_afresh(
        self, name: str, work: Repaired, files: Files, edition: Edition, answers: dict[int, str]
    ) -> tuple[NotebookResult, bytes]:
        cells = work.notebook["cells"]
        with self._examination(cells, files, edition) as scored:
            # Files that were not released may hold keys, as hidden tests do.
            scored.knows_secrets = not self._tests and bool(self._spec.unreleased)
            if not work.unreadable:
                scored.walk()
        if scored.may_lack_a_file():
            # The walk has used up the saved outputs, so the next one runs those cells.
            return self._grade_afresh(name, work, files, edition, answers)
        shown = scored
        if scored.knows_secrets and not work.unreadable:
            shown = self._show(cells, files, edition, scored)
        results = list(scored.results(answers, ran=not work.unreadable).values())
        repairs = [*shown.file_repairs(), *scored.repairs()]
        result = _notebook_result(name, work, results, repairs, scored.flags())
        presented = present(work.notebook, result, self._spec.rubrics, files.by_name)
        return result, dump_notebook(presented)

    def _show(
        self, cells: list[Cell], files: Files, edition: Edition, scored: Examination
    ) -> Examination:
        """Run the cells again as the student has them, for words that give nothing away."""
        hidden = (n for n, c in enumerate(cells) if role(c) == Role.TEST and "released" in notes(c))
        tainted_from = 0 if self._spec.unreleased else next(hidden)
        released = cells_to_show(cells, scored, tainted_from)
        public = {n: path for n, path in files.by_name.items() if n not in self._spec.unreleased}
        files = replace(files, by_name=public, complete=not self._spec.unreleased)
        with self._examination(released, files, edition) as shown:
            shown.walk()
        replace_words(cells, scored, released, shown)
        return shown

    def _regrade(
        self,
        name: str,
        work: Repaired,
        files: Files,
        edition: Edition,
        answers: dict[int, str],
        submission: Submission,
    ) -> tuple[NotebookResult, bytes] | None:
        """The earlier result and notebook, brought up to date by a short run if that will do."""
        if not (self._tests and (earlier := submission.earlier.get(name))):
            return None
        # A full run may follow, and needs the cells as they are.
        cells = [
            cell | {"metadata": cell["metadata"] | {"psetkit": dict(notes(cell))}}
            for cell in work.notebook["cells"]
        ]
        with self._examination(cells, files, edition, short=True) as examination:
            results = regrade(examination, earlier.cells, answers, self._tests.digests)
        if results is None:
            return None
        checks = {"cells": [cell for cell in cells if role(cell) == Role.CHECK]}
        findings = present(checks, NotebookResult(name, results), {}, {})["cells"]
        outputs = {grade_id(cell): cell["outputs"] for cell in findings if grade_id(cell)}
        try:
            notebook = parse_notebook(earlier.notebook.read_bytes())
        except (OSError, ValueError, LookupError, TypeError):
            return None
        for cell in notebook["cells"]:
            if grade_id(cell) in outputs:
                cell["outputs"] = outputs[grade_id(cell)]
        notebook["cells"] = with_rubrics(notebook["cells"], self._spec.rubrics)
        return _notebook_result(name, work, results, [], []), dump_notebook(notebook)


def _notebook_result(
    name: str, work: Repaired, cells: list[CellResult], repairs: list[str], flags: list[Flag]
) -> NotebookResult:
    # These quote file names, which need not be valid text.
    repairs = list(map(encodable, work.repairs + repairs))
    flags = [
        msgspec.structs.replace(flag, text=encodable(flag.text), evidence=encodable(flag.evidence))
        for flag in work.flags + flags
    ]
    return NotebookResult(name, cells, repairs, flags, work.unreadable)
