"""Running one edition of a set before it is released."""

import copy
from collections.abc import Iterator

from psetkit.authoring.build import Built, build_notebooks, stub_module
from psetkit.authoring.points import is_written, total
from psetkit.authoring.roles import Tag, tags
from psetkit.authoring.source import Source
from psetkit.base.text import count
from psetkit.judge.jobs import Fault, Graded, ProofRun
from psetkit.judge.pool import Judges, start_judges
from psetkit.judge.spec import AssignmentSpec
from psetkit.marking.known import Known
from psetkit.model.notebook import Cell, Role, carries_points, grade_id, is_code, role
from psetkit.model.skeleton import annotate
from psetkit.release import reviews, trials

MOST_FOR_NONSENSE = 3
# Some keys hardly move between draws, so a few of the source's numbers pass by chance.
MOST_FOR_STALE = 0.25
_IF_MEANT = f"If a check is meant to pay for this, add the line `### CELL {Tag.FREE_POINTS}` to it."


class Proof:
    """`problems` are faults of the set. `objections` may be faults of this draw alone."""

    def __init__(self, source: Source, built: dict[str, Built], known: list[Known]) -> None:
        self.problems: list[str] = []
        self.objections: list[str] = []
        self.earnings: list[str] = []
        self._source, self._known = source, known
        self._blank, self._with_claims, self._solved = {}, {}, {}
        for name, stages in built.items():
            cells = self._annotated(stages)
            self._blank[name] = trials.without_claims(cells)
            self._with_claims[name] = trials.solved_cells(cells, stages)
            self._solved[name] = trials.without_claims(self._with_claims[name])

    def run(self, spec: AssignmentSpec, *, is_new_draw: bool) -> None:
        """Run the solution, the blank, the known answers and nonsense."""
        cells = [cell for cells in self._with_claims.values() for cell in cells]
        if not any(carries_points(cell) or Tag.CLAIM in tags(cell) for cell in cells):
            return
        answer_ids = {grade_id(cell) for cell in cells if role(cell) == Role.ANSWER}
        for cell_id in dict.fromkeys(a.cell for a in self._known if a.cell not in answer_ids):
            self.problems.append(f"A known answer names {cell_id}, which is not an answer cell.")
        course, assignment = self._source.course, self._source.assignment
        with start_judges(course, assignment, spec, 2 + len(answer_ids), trusted=True) as judges:
            # A draw that fails here is spared the rest. Known answers rest on the solution too.
            self._prove_solution(
                judges,
                is_new_draw and spec.editions[0].edition.givens != self._source.edition.givens,
            )
            if not (self.problems or self.objections):
                self._prove_answers(judges, spec)

    def _prove_solution(self, judges: Judges, has_new_givens: bool) -> None:
        solutions = [self._trial("the solution of", n, c) for n, c in self._with_claims.items()]
        blanks = [
            ProofRun(f"the blank {name}", cells)
            for name, cells in self._blank.items()
            if any(map(carries_points, cells))
        ]
        stale = list(self._stale_trials()) if has_new_givens else []
        printed = list(self._printed_trials()) if has_new_givens else []
        graded = self._grade(judges, [*solutions, *stale, *printed, *blanks])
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

    def _prove_answers(self, judges: Judges, spec: AssignmentSpec) -> None:
        source, nonsense, known = self._source, [], []
        modules = {name: (text, stub_module(source, text)) for name, text in source.modules.items()}
        for name, solved in self._solved.items():
            if cells := trials.nonsense_cells(solved, self._blank[name], modules):
                nonsense.append(self._trial("nonsense in", name, cells))
            for index, cell in enumerate(solved):
                answers = self._answers_to([cell], "right", "wrong") if is_code(cell) else []
                if answers:
                    cells = trials.known_cells(solved, index, answers, spec.editions[0].edition)
                    run = self._trial(f"the known answers to {grade_id(cell)} in", name, cells)
                    known.append((run, answers))
        # Later questions have more to run first, so they start first.
        graded = self._grade(judges, [*nonsense, *(run for run, _ in reversed(known))])
        for run, answers in known:
            if run.name in graded:
                self.problems += reviews.review_known(answers, graded[run.name])
        earned, where = reviews.best_earnings(
            [graded[r.name] for r in nonsense if r.name in graded]
        )
        if earned > MOST_FOR_NONSENSE:
            self.problems.append(
                f"Functions that return a constant, an argument or a sum of their arguments earn "
                f"{count(earned, 'point')}, and may earn {MOST_FOR_NONSENSE}: {where}. {_IF_MEANT}"
            )
        if nonsense:
            self.earnings.insert(0, f"Nonsense earns {count(earned, 'point')}.")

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
        cells: list[Cell] = annotate(copy.deepcopy(stages.tagged), stages.masters(), tests)["cells"]
        return cells

    def _trial(self, what: str, notebook: str, cells: list[Cell]) -> ProofRun:
        solved_modules = {name: self._source.support[name] for name in self._source.modules}
        return ProofRun(f"{what} {notebook}", cells, solved_modules)

    def _grade(self, judges: Judges, runs: list[ProofRun]) -> dict[str, Graded]:
        outcomes = {run.name: outcome for run, outcome in judges.map(runs)}
        graded = {}
        for run in runs:
            if isinstance(outcome := outcomes[run.name], Fault):
                self.problems.append(f"Grading {run.name} failed: {outcome.message}")
            else:
                graded[run.name] = outcome
        return graded
