"""A short regrade: after a change to the tests, judge only the questions that it can reach."""

from psetkit.judge.examine import Examination
from psetkit.model.result import Basis, CellResult


def regrade(
    examination: Examination,
    earlier: list[CellResult],
    answers: dict[int, str],
    tests: dict[str, str],
) -> list[CellResult] | None:
    """The results that a full run would give, or None if only a full run can tell.

    `answers` has the digest of each answer by position, and `tests` that of each question's tests.
    """
    old = dict(zip(answers, earlier, strict=True))
    automatic = {position for position, cell in old.items() if cell.kind == "automatic"}
    bases = {position: cell.basis for position, cell in old.items() if cell.basis}
    if bases.keys() != automatic or {old[position].id for position in bases} != tests.keys():
        return None
    changed = {at for at, basis in bases.items() if basis.tests != tests[old[at].id]}
    if not changed:
        return earlier
    if not all(bases[position].stateless for position in changed):
        return None
    chosen = _with_those_linked(changed, bases)
    examination.walk(only=chosen)
    new = examination.results(answers)
    elsewhere = {name for position in automatic - chosen for name in bases[position].names}
    for position in chosen:
        basis = new[position].basis
        if basis is None or elsewhere.intersection(basis.names):
            return None
        # A question that leaves a trace must leave the same one for those that follow.
        if not (basis.stateless and bases[position].stateless) and new[position] != old[position]:
            return None
    return [new[position] if position in chosen else old[position] for position in old]


def _with_those_linked(chosen: set[int], bases: dict[int, Basis]) -> set[int]:
    """These questions, those that read the same names, and those before that leave a trace.

    A slip is carried forward by name, so questions that share one can change each other's marks.
    """
    names = {name for position in chosen for name in bases[position].names}
    linked = {
        position
        for position, basis in bases.items()
        if names.intersection(basis.names) or (position < max(chosen) and not basis.stateless)
    }
    return chosen if linked <= chosen else _with_those_linked(chosen | linked, bases)
