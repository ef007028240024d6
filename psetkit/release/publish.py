"""The release from start to end. Nothing is written until every check has passed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import chdir, closing, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from msgspec.structs import replace

from psetkit.authoring.beside_tests import files_of_questions, known_answers
from psetkit.authoring.build import build_notebooks, stub_module
from psetkit.authoring.converters import with_hooks
from psetkit.authoring.points import is_written, total
from psetkit.authoring.source import Source
from psetkit.base.errors import PsetError
from psetkit.base.files import fill_folder
from psetkit.base.text import count, listed
from psetkit.course import Course
from psetkit.course.releases import History
from psetkit.gradebook.cells import read_masters, record_release
from psetkit.judge.data_files import among_files
from psetkit.judge.fingerprint import grader_digest
from psetkit.judge.proved import Circumstances
from psetkit.judge.released import released_spec
from psetkit.judge.spec import AssignmentSpec
from psetkit.model.known import Known
from psetkit.model.edition import Edition
from psetkit.release.editions import draws, earlier_editions, settled_edition
from psetkit.release.lint import lint_release, lint_source
from psetkit.release.notices import next_steps, stale_exchange
from psetkit.release.proof import Proof

# A fault that outlasts this many draws is the set's, and not the draw's.
FAULTY_DRAWS = 3
# A false claim is often just the draw's, but each try costs a run of the solution.
PROVED_DRAWS = 20
_DENIED = re.compile(r"(Permission denied|No such file or directory): '/")
_SHARE_FOLDER = (
    "A notebook can read only the set's own files. To let it read data elsewhere, name the folder "
    "in c.PsetKit.shared_folders."
)


def release(course: Course, assignment: str, *, record: bool = True) -> list[str]:
    """Write `release/` and the gradebook's cells. Returns what to tell the instructor."""
    with (
        with_hooks(course, "GenerateAssignment", assignment),
        course.lock(assignment),
        _proved(course, assignment) as proved,
    ):
        return proved.publish(record)


def prove_only(course: Course, assignment: str, questions: Sequence[str]) -> list[str]:
    """Prove some questions, and write nothing. Returns what to tell the author."""
    # Drawing a new edition would take longer than the proof.
    if course.settings.edition not in History.load(course, assignment).draws:
        course.settings.edition = None
    with _proved(course, assignment, questions) as proved:
        subject = f"{listed(questions)} of {assignment}, {_edition_name(course)}"
        return [f"Proved {subject}. Nothing was written.", *proved.account()]


@contextmanager
def _proved(course: Course, assignment: str, only: Sequence[str] = ()) -> Iterator["_Release"]:
    with chdir(course.root), TemporaryDirectory(prefix="psetkit-") as scratch:
        proved = _Release(Source(course, assignment, only), Path(scratch))
        proved.prove()
        yield proved


class _Release:
    def __init__(self, source: Source, scratch: Path) -> None:
        self.source, self.course, self.assignment = source, source.course, source.assignment
        self._refuse(list(lint_source(source)))
        self.history = History.load(self.course, self.assignment)
        stubs = {name: stub_module(source, text).encode() for name, text in source.modules.items()}
        fill_folder(scratch, stubs)
        self.support = source.support | {name: scratch / name for name in stubs}
        self.tests = self.course.tests(self.assignment)

    @cached_property
    def known(self) -> list[Known]:
        """The known answers. They are first read while the judges start."""
        with among_files(self.tests, self.support):
            return known_answers(self.source)

    def prove(self) -> None:
        """Prove the settled edition, or draw until one passes."""
        if edition := settled_edition(self.source, self.history):
            self._try(edition, is_new_draw=False)
        elif (seed := self.course.settings.edition) is not None:
            self._draw(seed)
        self._refuse(self.proof.problems or self.proof.objections)

    def publish(self, record: bool) -> list[str]:
        """Write what has been proved."""
        course, assignment = self.course, self.assignment
        if (seed := course.settings.edition) is not None:
            pinned = self.history.draws[seed]
            pinned.options = (pinned.options or {}) | self.edition.options
        self.history.past = earlier_editions(self.source, self.history, self.edition)
        masters = {name: stages.master for name, stages in self.built.items()}
        notices = record_release(course, assignment, masters) if record else []
        self.history.save(course, assignment)
        files: dict[str, bytes | Path] = dict(self.support)
        for name, stages in self.built.items():
            files[f"{name}.ipynb"] = (nbformat.writes(stages.released) + "\n").encode()
        course.release(assignment).mkdir(parents=True, exist_ok=True)
        fill_folder(course.release(assignment), files)
        if record and total(self.source.cells):
            spec = released_spec(course, assignment, read_masters(course, assignment))
            grader = grader_digest(course, assignment, spec)
            Circumstances.present(course, assignment, grader).record_as_proved(course, assignment)
        what = f"{assignment}, {_edition_name(course)}, to {course.release(assignment)}."
        warning = stale_exchange(course, assignment)
        done = [f"Wrote {what}", warning] if warning else [f"Released {what}"]
        return [*done, *self.account(), *notices, *next_steps(course, assignment, self.edition)]

    def account(self) -> list[str]:
        """The points, and what proved them."""
        cells, kinds = self.source.cells, [answer.kind for answer in self.known]
        if not total(cells):
            return []
        return [
            f"{count(total(cells), 'point')}, {total(filter(is_written, cells)):g} of them for "
            f"written answers. Proved on the solution, the blank, {kinds.count('right')} right and "
            f"{kinds.count('wrong')} wrong answers.",
            *self.proof.earnings,
        ]

    def _draw(self, seed: int) -> None:
        faulty = 0
        with closing(draws(self.source, self.history, seed)) as candidates:
            for _ in range(PROVED_DRAWS):
                with among_files(self.tests, self.support):
                    draw = next(candidates, None)
                if draw is None:
                    return
                givens = self.source.edition.givens | draw.givens
                self._try(Edition(givens, draw.options or {}), is_new_draw=True)
                faulty += bool(self.proof.problems)
                if not (self.proof.problems or self.proof.objections):
                    self.history.draws[seed] = draw
                    return
                if faulty == FAULTY_DRAWS:
                    return

    def _try(self, edition: Edition, *, is_new_draw: bool) -> None:
        source = self.source
        self.edition, self.built = edition, build_notebooks(source, edition)
        spec = AssignmentSpec.of(
            {name: stages.released for name, stages in self.built.items()},
            {name: stages.masters() for name, stages in self.built.items()},
            self.tests,
            self.support,
        )
        if source.only:
            spec = replace(spec, test_files=[path.name for path in files_of_questions(source)])
        self._refuse(list(lint_release(source, self.built, spec)))
        self.proof = Proof(source, self.built)
        self.proof.run(spec, lambda: self.known, is_new_draw=is_new_draw)

    def _refuse(self, problems: list[str]) -> None:
        if problems:
            if any(_DENIED.search(problem) for problem in problems):
                problems = [*problems, _SHARE_FOLDER]
            listing = "".join(f"\n- {problem}" for problem in problems)
            subject = f"{self.assignment}, {_edition_name(self.course)},"
            outcome = "failed its proof" if self.source.only else "was not released"
            raise PsetError(f"{subject} {outcome}, and nothing was changed.{listing}")


def _edition_name(course: Course) -> str:
    seed = course.settings.edition
    return "the source's edition" if seed is None else f"edition {seed}"
