"""The release from start to end. Nothing is written until every check has passed."""

import json
from contextlib import chdir, closing
from itertools import islice
from pathlib import Path

import nbformat

from psetkit.course import Course
from psetkit.edition import Edition
from psetkit.errors import PsetError
from psetkit.files import fill_folder
from psetkit.judge.jobs import Brief
from psetkit.notebook import Notebook, carries_points, grade_id, grading, is_code
from psetkit.record.cells import record_release
from psetkit.release.build import Built, build
from psetkit.release.editions import candidates, carried_forward
from psetkit.release.lint import lint_release, lint_source
from psetkit.release.markers import Markers
from psetkit.release.proof import prove
from psetkit.release.render import render, source_edition
from psetkit.release.source import known_answers, source_notebooks
from psetkit.released import History, PastEdition, released_notebooks, support_files
from psetkit.run.support import confinement_problem
from psetkit.skeleton import Skeleton, annotate, read_rubrics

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
                brief = self._brief(built)
                self._refuse(list(lint_release(built, brief, self.markers)))
                if any(map(carries_points, brief.editions[0].cells)):
                    problems = prove(self.course, self.assignment, brief, built, self.known)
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

    def _brief(self, built: dict[str, Built]) -> Brief:
        tests = self.course.tests(self.assignment)
        notebooks = {
            name: annotate(
                _plain(stages.released),
                {grade_id(cell): cell["source"] for cell in stages.master["cells"]},
                tests,
            )
            for name, stages in built.items()
        }
        return Brief([Skeleton(notebooks)], tests, read_rubrics(tests), self.support)

    def _keep_earlier_editions(self, current: Edition) -> None:
        earlier = list(self.history.past)
        if outgoing := released_notebooks(self.course, self.assignment):
            earlier.append(PastEdition(outgoing, self.course.submitters(self.assignment)))
        kept: dict[str, PastEdition] = {}
        for old in earlier:
            edition = carried_forward(Edition.of(next(iter(old.notebooks.values()))), current)
            if edition.id != current.id:
                notebooks = {
                    n: _plain(stages.released) for n, stages in self._build(edition).items()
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


def _plain(notebook: Notebook) -> Notebook:
    """Without nbformat's classes, which the judge does not import."""
    plain: Notebook = json.loads(json.dumps(notebook))
    return plain
