"""Running a set before it is released: the solution, the blank, and every known answer."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

from psetkit.course import Course
from psetkit.model.edition import Edition
from psetkit.judge.jobs import Fault, Graded, ProofRun
from psetkit.judge.spec import AssignmentSpec
from psetkit.judge.pool import start_judges
from psetkit.marking.known import Known
from psetkit.model.notebook import (
    Cell,
    Role,
    carries_points,
    grade_id,
    is_code,
    names_defined,
    new_cell,
    notes,
    parse_notebook,
    role,
)
from psetkit.release.build import Built
from psetkit.authoring.variants import with_answer
from psetkit.model.result import CellResult

# Each automatic grade cell's result, with the error that its visible check raised.
Outcomes = list[tuple[CellResult, str]]


def prove(
    course: Course, assignment: str, spec: AssignmentSpec, built: dict[str, Built], known: list[Known]
) -> list[str]:
    """Every way in which the set fails to mark as its author means it to."""
    skeleton = spec.editions[0]
    by_cell = defaultdict(list)
    for answer in known:
        by_cell[answer.cell].append(answer)
    ids = {grade_id(cell) for cell in skeleton.cells if role(cell) == Role.ANSWER}
    problems = [
        f"known.py names {c}, which is not an answer cell." for c in by_cell if c not in ids
    ]
    runs: list[ProofRun] = []
    reviews: dict[str, Callable[[Graded], Iterator[str]]] = {}
    for name, notebook in skeleton.notebooks.items():
        solutions = {grade_id(cell): cell["source"] for cell in built[name].solution["cells"]}
        solved = [
            cell | {"source": solutions[grade_id(cell)]} if role(cell) == Role.ANSWER else cell
            for cell in notebook["cells"]
        ]
        planned = [
            (ProofRun(f"the solution of {name}", solved), _review_solution),
            (ProofRun(f"the blank {name}", notebook["cells"]), _review_blank),
        ]
        for index, cell in enumerate(solved):
            if role(cell) == Role.ANSWER and is_code(cell) and (answers := by_cell[grade_id(cell)]):
                cells = _known_cells(solved, index, answers, skeleton.edition)
                run = ProofRun(f"the known answers to {grade_id(cell)}", cells)
                planned.append((run, partial(_review_known, answers)))
        runs += [run for run, _ in planned]
        reviews |= {run.name: review for run, review in planned}

    found: dict[str, list[str]] = {}
    with start_judges(course, assignment, spec, len(runs)) as judges:
        for run, outcome in judges.map(runs):
            if isinstance(outcome, Fault):
                found[run.name] = [f"Grading {run.name} failed: {outcome.message}"]
            else:
                found[run.name] = list(reviews[run.name](outcome))
    # Known answers are built on the solution, so its faults would only repeat in them.
    basics = [p for t in runs if not t.name.startswith("the known") for p in found[t.name]]
    return problems + (basics or [problem for run in runs for problem in found[run.name]])


def _known_cells(
    solved: list[Cell], index: int, answers: list[Known], edition: Edition
) -> list[Cell]:
    """The solution up to a question, then each answer to it in turn with the question's checks."""
    cell = solved[index]
    lead = [c for c in solved[:index] if is_code(c) and role(c) not in (Role.CHECK, Role.TEST)]
    lead = [new_cell("code", c["source"], Role.OPEN) for c in lead]
    rest = [c for c in solved[index:] if is_code(c)]
    first = next((n for n, c in enumerate(rest) if carries_points(c)), 0)
    tail = rest[: first + 1] + list(takewhile(lambda c: role(c) != Role.ANSWER, rest[first + 1 :]))
    while len(tail) > 1 and not carries_points(tail[-1]):
        tail.pop()
    stale = names_defined(cell["source"]).difference(*(names_defined(c["source"]) for c in lead))
    forget = f"[globals().pop(name, None) for name in {sorted(stale)}];"
    cells = lead
    for answer in answers:
        variant = cell | {"source": with_answer(cell["source"], answer.text, edition)}
        cells += copy.deepcopy([new_cell("code", forget, Role.OPEN), variant, *tail[1:]])
    return cells


def _cells(graded: Graded) -> list[Cell]:
    (content,) = graded.notebooks.values()
    cells: list[Cell] = parse_notebook(content)["cells"]
    return cells


def _outcomes(graded: Graded) -> Outcomes:
    cells = filter(carries_points, _cells(graded))
    return [
        (result, notes(cell).get("error", "") if role(cell) == Role.CHECK else "")
        for cell, result in zip(cells, graded.result.cells, strict=True)
        if result.kind == "automatic"
    ]


def _losses(result: CellResult) -> str:
    lost = (finding for finding in result.findings if finding.earned < finding.points)
    return "; ".join(f"{finding.title}: {finding.message}" for finding in lost)


def _review_solution(graded: Graded) -> Iterator[str]:
    cells = _cells(graded)
    judged = any(role(cell) == Role.CHECK for cell in cells)
    for number, cell in enumerate(cells, 1):
        meant = "raises-exception" in cell["metadata"].get("tags", ()) and role(cell) != Role.CHECK
        if judged and notes(cell).get("error") and not meant:
            yield f"The solution fails in cell {grade_id(cell) or number}: {notes(cell)['error']}"
    for result, _ in _outcomes(graded):
        if losses := _losses(result):
            yield f"The solution loses points in cell {result.id}. {losses}"


def _review_blank(graded: Graded) -> Iterator[str]:
    checks = {grade_id(cell) for cell in _cells(graded) if role(cell) == Role.CHECK}
    for result, error in _outcomes(graded):
        if result.score:
            passed = "; ".join(finding.title for finding in result.findings if finding.earned)
            yield f"A blank notebook earns {result.score:g} in cell {result.id}: {passed}"
        if result.id in checks and not error:
            yield f"The visible check in cell {result.id} passes on a blank notebook."


def _review_known(answers: list[Known], graded: Graded) -> Iterator[str]:
    outcomes = _outcomes(graded)
    each = len(outcomes) // len(answers)
    for number, answer in enumerate(answers):
        own = outcomes[number * each : (number + 1) * each]
        losses = "; ".join(filter(None, (_losses(result) for result, _ in own)))
        named = [finding.misconception for result, _ in own for finding in result.findings]
        errors = "; ".join(error for _, error in own if error)
        subject = f"The known {answer.kind} answer {number + 1} to {answer.cell} ({_gist(answer)})"
        if answer.kind == "right" and (losses or errors):
            yield f"{subject} does not pass. {losses or errors}"
        elif answer.kind == "wrong" and not losses:
            yield f"{subject} earns every point."
        elif answer.kind == "wrong" and answer.says not in named and answer.says not in losses:
            yield f"{subject} is not told {answer.says!r}, but: {losses}"


def _gist(answer: Known) -> str:
    text = " ".join(answer.text.split())
    return f"`{text}`" if len(text) < 70 else f"`…{text[-66:]}`"
