"""The release from start to end. Nothing is written until every check has passed."""

from psetkit.model.edition import holder_key
import json
from contextlib import chdir, closing
from itertools import islice
from pathlib import Path

import nbformat

from psetkit.course import Course
from psetkit.model.edition import Edition
from psetkit.base.errors import PsetError
from psetkit.base.files import fill_folder
from psetkit.judge.spec import AssignmentSpec
from psetkit.model.notebook import Notebook, carries_points, grade_id, grading, is_code
from psetkit.gradebook.cells import record_release
from psetkit.release.build import Built, build
from psetkit.release.editions import candidates, carried_forward
from psetkit.release.lint import lint_release, lint_source
from psetkit.authoring.markers import Markers
from psetkit.release.proof import prove
from psetkit.authoring.render import render, source_edition
from psetkit.authoring.source import known_answers, source_notebooks
from psetkit.course.releases import History, released_notebooks, support_files
from psetkit.model.edition import PastEdition
from psetkit.sandbox.host.support import confinement_problem
from psetkit.model.skeleton import Skeleton, annotate, read_rubrics

# A fault that outlasts this many draws is the set's, and not the draw's.
PROVED_DRAWS = 3


def release(course: Course, assignment: str, *, record: bool = True) -> list[str]:
    """Write `release/` and the gradebook's cells. Returns what to tell the instructor."""
    # Only the instructor's code runs here. Confining it where we can proves that it works so.
    course.settings.unconfined |= bool(confinement_problem())
    with course.lock(assignment), chdir(course.root):
        return _Release(course, assignment).publish(record)


class _Release:
    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.markers = Markers(course.config)
        self.notebooks = source_notebooks(course, assignment)
        self._refuse(list(lint_source(self.notebooks, self.markers)))
        self.source = source_edition(self.notebooks.values())
        self.known = known_answers(course, assignment)
        self.history = History.load(course, assignment)
        self.support = support_files(course, course.source(assignment))

    def publish(self, record: bool) -> list[str]:
        course, assignment = self.course, self.assignment
        edition, built = self._proved_edition()
        self._keep_earlier_editions(edition)
        masters = {name: stages.master for name, stages in built.items()}
        notices = record_release(course, assignment, masters) if record else []
        self.history.save(course, assignment)
        files: dict[str, bytes | Path] = dict(self.support)
        for name, stages in built.items():
            files[f"{name}.ipynb"] = (nbformat.writes(stages.released) + "\n").encode()
        course.release(assignment).mkdir(parents=True, exist_ok=True)
        fill_folder(course.release(assignment), files)
        if course.submitters(assignment):
            notices.append(
                f"Work has come in: `psetkit grade {assignment}` lists whose score changes."
            )
        return [*self._account(built), *notices]

    def _proved_edition(self) -> tuple[Edition, dict[str, Built]]:
        problems: list[str] = []
        with closing(candidates(self.course, self.assignment, self.source, self.history)) as draws:
            for edition, draw in islice(draws, PROVED_DRAWS):
                built = self._build(edition)
                spec = self._spec(built)
                self._refuse(list(lint_release(built, spec, self.markers)))
                if any(map(carries_points, spec.editions[0].cells)):
                    problems = prove(self.course, self.assignment, spec, built, self.known)
                if not problems:
                    if draw and (seed := self.course.settings.edition) is not None:
                        self.history.draws[seed] = draw
                    break
        self._refuse(problems)
        return edition, built

    def _build(self, edition: Edition) -> dict[str, Built]:
        return {
            name: build(self.course, self.assignment, name, render(notebook, edition))
            for name, notebook in self.notebooks.items()
        }

    def _spec(self, built: dict[str, Built]) -> AssignmentSpec:
        released = {name: stages.released for name, stages in built.items()}
        masters = {
            name: {grade_id(cell): cell["source"] for cell in stages.master["cells"]}
            for name, stages in built.items()
        }
        tests = self.course.tests(self.assignment)
        return AssignmentSpec.of(released, masters, tests, self.support)

    def _keep_earlier_editions(self, current: Edition) -> None:
        earlier = list(self.history.past)
        if outgoing := released_notebooks(self.course, self.assignment):
            holders = list(map(holder_key, self.course.submitters(self.assignment)))
            earlier.append(PastEdition(outgoing, holders))
        kept: dict[str, PastEdition] = {}
        for old in earlier:
            edition = carried_forward(Edition.of(next(iter(old.notebooks.values()))), current)
            if edition.id != current.id:
                notebooks = {
                    n: stages.released for n, stages in self._build(edition).items()
                }
                holders = kept[edition.id].holders if edition.id in kept else []
                kept[edition.id] = PastEdition(notebooks, sorted({*holders, *old.holders}))
        self.history.past = list(kept.values())

    def _account(self, built: dict[str, Built]) -> list[str]:
        cells = [
            c for stages in built.values() for c in stages.released["cells"] if carries_points(c)
        ]
        seed = self.course.settings.edition
        edition = "" if seed is None else f", edition {seed},"
        lines = [f"Released {self.assignment}{edition} to {self.course.release(self.assignment)}."]
        if cells:
            total = sum(grading(cell)["points"] for cell in cells)
            prose = sum(grading(cell)["points"] for cell in cells if not is_code(cell))
            kinds = [answer.kind for answer in self.known]
            lines.append(
                f"{total:g} points, {prose:g} of them for written answers. Proved on the solution, "
                f"the blank, {kinds.count('right')} right and {kinds.count('wrong')} wrong answers."
            )
        return lines

    def _refuse(self, problems: list[str]) -> None:
        if problems:
            listing = "".join(f"\n- {problem}" for problem in problems)
            raise PsetError(
                f"{self.assignment} was not released, and nothing was changed.{listing}"
            )
