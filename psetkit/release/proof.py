"""Running one edition of a set before it is released."""

from collections.abc import Callable, Iterator
from itertools import chain, cycle
from typing import NamedTuple

from psetkit.authoring.build import Built, build_notebooks, stub_module
from psetkit.authoring.points import is_written, total
from psetkit.authoring.roles import Tag, tags
from psetkit.authoring.source import Source
from psetkit.base.text import count
from psetkit.judge.jobs import Fault, Graded, ProofRun
from psetkit.judge.pool import Judges
from psetkit.judge.for_course import core_count, start_judges
from psetkit.judge.spec import AssignmentSpec
from psetkit.model.known import Known
from psetkit.model.code import imports
from psetkit.model.edition import Edition
from psetkit.model.notebook import (
    Cell,
    Role,
    carries_points,
    dump_notebook,
    grade_id,
    is_code,
    parse_notebook,
    role,
)
from psetkit.model.skeleton import annotate
from psetkit.release import reviews, trials

MOST_FOR_NONSENSE = 3
# Some keys hardly move between draws, so a few of the source's numbers pass by chance.
MOST_FOR_STALE = 0.25
_IF_MEANT = f"If a check is meant to pay for this, add the line `### CELL {Tag.FREE_POINTS}` to it."


class _Batch(NamedTuple):
    """Known answers that share one run, by the place of their cell in a notebook."""

    notebook: str
    answers: dict[int, list[Known]]


class Proof:
    """`problems` are faults of the set. `objections` may be faults of this draw alone."""

    def __init__(self, source: Source, built: dict[str, Built]) -> None:
        self.problems: list[str] = []
        self.objections: list[str] = []
        self.earnings: list[str] = []
        self._source = source
        self._known: list[Known] = []
        self._blank, self._with_claims, self._solved = {}, {}, {}
        for name, stages in built.items():
            cells = self._annotated(stages)
            self._blank[name] = trials.without_claims(cells)
            self._with_claims[name] = trials.solved_cells(cells, stages)
            self._solved[name] = trials.without_claims(self._with_claims[name])

    def run(self, spec: AssignmentSpec, read_known: Callable[[], list[Known]], *, is_new_draw: bool) -> None:
        """Run the solution, the blank, the known answers and nonsense."""
        cells = [cell for cells in self._with_claims.values() for cell in cells]
        if not any(carries_points(cell) or Tag.CLAIM in tags(cell) for cell in cells):
            return
        answer_ids = {grade_id(cell) for cell in cells if role(cell) == Role.ANSWER}
        course, assignment = self._source.course, self._source.assignment
        edition = spec.editions[0].edition
        jobs = 2 + len(answer_ids)
        used = {name for cell in cells if is_code(cell) for name in imports(cell["source"])}
        slow = course.settings.slow_imports.get(assignment, ())
        short_runs = bool(self._source.only) and used.isdisjoint(slow)
        with start_judges(course, assignment, spec, jobs, trusted=True, short_runs=short_runs) as judges:
            self._known = read_known()
            for cell_id in dict.fromkeys(a.cell for a in self._known if a.cell not in answer_ids):
                self.problems.append(f"A known answer names {cell_id}, which is not an answer cell.")
            # A draw that fails here is spared the rest. Known answers rest on the solution too.
            self._prove_solution(
                judges,
                is_new_draw and edition.givens != self._source.edition.givens,
            )
            if not (self.problems or self.objections):
                self._prove_answers(judges, edition)

    def _prove_solution(self, judges: Judges, has_new_givens: bool) -> None:
        solutions = [self._trial("the solution of", n, c) for n, c in self._with_claims.items()]
        blanks = [
            ProofRun(f"the blank {name}", cells)
            for name, cells in self._blank.items()
            if any(map(carries_points, cells))
        ]
        stale = list(self._stale_trials()) if has_new_givens else []
        printed = list(self._printed_trials()) if has_new_givens else []
        runs = [*solutions, *stale, *printed, *blanks]
        graded = self._graded(runs, _run(judges, runs))
        if self.problems:
            return
        for run in solutions:
            self.problems += reviews.review_solution(graded[run.name])
            self.objections += reviews.false_claims(graded[run.name])
        for run in blanks:
            self.problems += reviews.review_blank(graded[run.name])
        earned, where = reviews.best_earnings([graded[run.name] for run in stale])
        automatic = total(cell for cell in self._source.cells if not is_written(cell))
        if earned and earned >= MOST_FOR_STALE * automatic:
            self.objections.append(f"The source's own numbers earn {where}. {_IF_MEANT}")
        if stale:
            self.earnings.append(f"The source's own numbers earn {count(earned, 'point')}.")
        earned, where = reviews.best_earnings([graded[run.name] for run in printed])
        if earned:
            self.objections.append(f"The printed figures earn {where}. {_IF_MEANT}")

    def _prove_answers(self, judges: Judges, edition: Edition) -> None:
        source = self._source
        modules = {name: (text, stub_module(source, text)) for name, text in source.modules.items()}
        nonsense = [
            self._trial("nonsense in", name, cells)
            for name, solved in self._solved.items()
            if (cells := trials.nonsense_cells(solved, self._blank[name], modules))
        ]
        shares = source.course.settings.jobs or core_count()
        batches = [batch for name in self._solved for batch in self._batches(name, shares)]
        runs = [self._known_trial(n, batch, edition) for n, batch in enumerate(batches)]
        outcomes = _run(judges, [*runs, *nonsense])
        # One answer may have disturbed the next, so only a fault that shows alone is reported.
        doubted = {
            (batch.notebook, place)
            for batch, run in zip(batches, runs, strict=True)
            for place in self._known_faults(batch, outcomes[run.name])
        }
        batches = [
            _Batch(name, {place: self._known_to(self._solved[name][place])})
            for name, place in sorted(doubted)
        ]
        runs = [self._known_trial(n, batch, edition) for n, batch in enumerate(batches)]
        alone = _run(judges, runs)
        for batch, run in zip(batches, runs, strict=True):
            self.problems += chain(*self._known_faults(batch, alone[run.name]).values())
        self._review_nonsense(list(self._graded(nonsense, outcomes).values()))

    def _review_nonsense(self, runs: list[Graded]) -> None:
        earned, where = reviews.best_earnings(runs)
        if earned > MOST_FOR_NONSENSE:
            self.problems.append(
                f"Functions that return a constant, an argument or a sum of their arguments earn "
                f"{count(earned, 'point')}, and may earn {MOST_FOR_NONSENSE}: {where}. {_IF_MEANT}"
            )
        if runs:
            self.earnings.insert(0, f"Nonsense earns {count(earned, 'point')}.")

    def _known_to(self, cell: Cell) -> list[Known]:
        is_answer = role(cell) == Role.ANSWER and is_code(cell)
        return self._answers_to([cell], "right", "wrong") if is_answer else []

    def _batches(self, notebook: str, shares: int) -> list[_Batch]:
        """The known answers, dealt out evenly. Each share needs only one run of the solution."""
        batches = [_Batch(notebook, {}) for _ in range(shares)]
        turns = cycle(batches)
        for place, cell in enumerate(self._solved[notebook]):
            for answer in self._known_to(cell):
                next(turns).answers.setdefault(place, []).append(answer)
        return [batch for batch in batches if batch.answers]

    def _known_trial(self, number: int, batch: _Batch, edition: Edition) -> ProofRun:
        cells = trials.known_cells(self._solved[batch.notebook], batch.answers, edition)
        return self._trial(f"batch {number} of the known answers in", batch.notebook, cells)

    def _known_faults(self, batch: _Batch, outcome: Graded | Fault) -> dict[int, list[str]]:
        """By the place of an answer cell, what is wrong with how its known answers fared."""
        solved, faults = self._solved[batch.notebook], {}
        if isinstance(outcome, Fault):
            failed = "Grading the known answers to {} failed: {}".format
            return {n: [failed(grade_id(solved[n]), outcome.message)] for n in batch.answers}
        outcomes = reviews.automatic(outcome)
        for place, answers in batch.answers.items():
            cells = trials.cells_to_judge(solved, place)
            checks = sum(role(cell) in (Role.CHECK, Role.TEST) for cell in cells)
            if found := list(reviews.review_known(answers, checks, outcomes)):
                faults[place] = found
        return faults

    def _stale_trials(self) -> Iterator[ProofRun]:
        for name, stages in build_notebooks(self._source, self._source.edition).items():
            if any(role(cell) == Role.CHECK for cell in self._solved[name]):
                before = trials.without_claims(trials.solved_cells(self._annotated(stages), stages))
                cells = trials.stale_cells(self._solved[name], before)
                yield self._trial("the source's own numbers in", name, cells)

    def _printed_trials(self) -> Iterator[ProofRun]:
        for name, solved in self._solved.items():
            if answers := self._answers_to(solved, "printed"):
                cells = trials.printed_cells(solved, answers)
                yield self._trial("the printed figures in", name, cells)

    def _answers_to(self, cells: list[Cell], *kinds: str) -> list[Known]:
        ids = {grade_id(cell) for cell in cells}
        return [answer for answer in self._known if answer.cell in ids and answer.kind in kinds]

    def _annotated(self, stages: Built) -> list[Cell]:
        tests = self._source.course.tests(self._source.assignment)
        # As plain data, since a judge would spend a second on importing nbformat's classes.
        plain = parse_notebook(dump_notebook(stages.tagged))
        cells: list[Cell] = annotate(plain, stages.masters(), tests)["cells"]
        return cells

    def _trial(self, what: str, notebook: str, cells: list[Cell]) -> ProofRun:
        solved_modules = {name: self._source.support[name] for name in self._source.modules}
        return ProofRun(f"{what} {notebook}", cells, solved_modules)

    def _graded(
        self, runs: list[ProofRun], outcomes: dict[str, Graded | Fault]
    ) -> dict[str, Graded]:
        """The runs that were graded, by name. Each of the others is a problem."""
        graded = {}
        for run in runs:
            if isinstance(outcome := outcomes[run.name], Fault):
                self.problems.append(f"Grading {run.name} failed: {outcome.message}")
            else:
                graded[run.name] = outcome
        return graded


def _run(judges: Judges, runs: list[ProofRun]) -> dict[str, Graded | Fault]:
    return {run.name: outcome for run, outcome in judges.map(runs)}
