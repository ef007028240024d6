"""Reading the runs of a proof: each way in which a set does not mark as its author means it to."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from psetkit.authoring.roles import Tag, how_to_mark, place, tags
from psetkit.judge.jobs import Graded
from psetkit.model.known import Known
from psetkit.model.notebook import Cell, Role, carries_points, notes, parse_notebook, role
from psetkit.model.result import CellResult
from psetkit.release.trials import LATER_ANSWER

Outcomes = Iterator[tuple[Cell, CellResult]]


def review_solution(graded: Graded) -> Iterator[str]:
    """The solution must run, and earn every automatic point."""
    cells = _cells(graded)
    lost = [(c, r) for c, r in automatic(graded) if _losses(r) and not _may_fail(c)]
    # As in nbgrader, an ordinary assignment's cells may fail if that costs no point.
    if lost or any(role(cell) == Role.CHECK or Tag.CLAIM in tags(cell) for cell in cells):
        for cell in cells:
            may_raise = "raises-exception" in tags(cell) and role(cell) != Role.CHECK
            is_excused = may_raise or _may_fail(cell) or role(cell) == Role.TEST
            if _error(cell) and not (is_excused or _is_false_claim(cell)):
                yield f"The solution fails in {place(cell)}: {_error(cell)}"
    for cell, result in lost:
        evidence = [flag.evidence for flag in graded.result.flags if flag.cell == result.id]
        advice = how_to_mark(cell, Tag.SOLUTION_FAILS) if role(cell) == Role.TEST else ""
        reasons = " ".join(filter(None, [_losses(result), *evidence, advice]))
        yield f"The solution loses points in cell {result.id}. {reasons}"


def false_claims(graded: Graded) -> Iterator[str]:
    """Each claim about the data that the solution's run contradicts."""
    for cell in filter(_is_false_claim, _cells(graded)):
        words = _error(cell).removeprefix("AssertionError").strip(": ")
        yield f"The claim in {place(cell)} is false: {words or _gist(cell['source'])}"


def review_blank(graded: Graded) -> Iterator[str]:
    """A blank must earn nothing, and fail every visible check."""
    for cell, result in automatic(graded):
        if Tag.FREE_POINTS in tags(cell):
            continue
        advice = how_to_mark(cell, Tag.FREE_POINTS)
        if result.score:
            yield f"A blank notebook earns {_earnings(result)}. {advice}"
        if role(cell) == Role.CHECK and not _error(cell):
            yield f"The visible check in cell {result.id} passes on a blank notebook. {advice}"


def review_known(answers: list[Known], checks: int, outcomes: Outcomes) -> Iterator[str]:
    """A right answer must pass. A wrong one must lose points, and be told why.

    Each answer takes the next `checks` outcomes.
    """
    for number, answer in enumerate(answers):
        own = list(islice(outcomes, checks))
        results = [result for _, result in own]
        losses = "; ".join(filter(None, map(_losses, results)))
        named = [finding.misconception for result in results for finding in result.findings]
        errors = "; ".join(_error(c) for c, _ in own if role(c) == Role.CHECK and _error(c))
        earned, points = sum(r.score or 0 for r in results), sum(r.max_score for r in results)
        subject = f"The known {answer.kind} answer {number + 1} to {answer.cell}"
        subject += f" ({_gist(answer.text)})"
        if answer.kind == "right":
            if losses or errors:
                yield f"{subject} does not pass. {losses or errors}"
        elif not losses:
            yield f"{subject} earns every point."
        elif answer.says not in named and answer.says not in losses:
            yield f"{subject} is not told {answer.says!r}, but: {losses}"
        elif answer.earns is not None and not math.isclose(
            earned, answer.earns * points, abs_tol=0.01
        ):
            yield f"{subject} earns {earned:g}, not {answer.earns * points:g}: {losses}"


def best_earnings(runs: list[Graded]) -> tuple[float, str]:
    """The points earned in all, taking each check's best try, and the tests that gave them.

    One nonsense number can land near a key by chance, so a later answer counts its second best.
    """
    tries: dict[str, list[CellResult]] = defaultdict(list)
    later = set()
    for cell, result in (outcome for graded in runs for outcome in automatic(graded)):
        tries[result.id].append(result)
        if LATER_ANSWER in tags(cell):
            later.add(result.id)
    counted = []
    for cell_id, results in tries.items():
        results.sort(key=lambda result: result.score or 0, reverse=True)
        counted.append(results[1] if cell_id in later else results[0])
    total = math.fsum(result.score or 0 for result in counted)
    return total, "; ".join(_earnings(result) for result in counted if result.score)


def _cells(graded: Graded) -> list[Cell]:
    (content,) = graded.notebooks.values()
    cells: list[Cell] = parse_notebook(content)["cells"]
    return cells


def automatic(graded: Graded) -> Outcomes:
    """Each cell that was scored automatically, with its result."""
    pairs = zip(filter(carries_points, _cells(graded)), graded.result.cells, strict=True)
    return ((cell, result) for cell, result in pairs if result.kind == "automatic")


def _error(cell: Cell) -> str:
    return notes(cell).get("error", "")


def _is_false_claim(cell: Cell) -> bool:
    return Tag.CLAIM in tags(cell) and _error(cell).startswith("AssertionError")


def _may_fail(cell: Cell) -> bool:
    return Tag.SOLUTION_FAILS in tags(cell)


def _losses(result: CellResult) -> str:
    lost = (finding for finding in result.findings if finding.earned < finding.points)
    return "; ".join(f"{finding.title}: {finding.message}" for finding in lost)


def _earnings(result: CellResult) -> str:
    passed = ", ".join(finding.title for finding in result.findings if finding.earned)
    return f"{result.score:g} in cell {result.id} ({passed})"


def _gist(code: str) -> str:
    text = " ".join(code.split())
    return f"`{text}`" if len(text) < 70 else f"`…{text[-66:]}`"
