"""Tools for testing a function that is one formula.

Half of its points are for the formula, and half for its properties. Choose a property that an
attempt with one slip can still have, and that a stub cannot.
"""

import math
from collections.abc import Mapping, Sequence
from textwrap import dedent, indent

from hypothesis import strategies as st

from psetkit.marking import Known, Misconception, Student, right, wrong


def decimals(low: float, high: float, places: int) -> st.SearchStrategy[float]:
    """Short decimals, which read well in feedback."""
    scale = 10**places
    return st.integers(round(low * scale), round(high * scale)).map(lambda whole: whole / scale)


def factors(student: Student, name: str, *cases: Sequence[float]) -> list[float]:
    """The function's result on each later case, as a multiple of its result on the first."""
    first, *later = student.results(name, cases)
    return [result / first if first else math.nan for result in later]


def near(value: float, target: float) -> bool:
    """Whether two results agree, give or take rounding."""
    return math.isclose(value, target, rel_tol=0.02)


def known_functions(
    cell: str, signature: str, rights: list[str], wrongs: Mapping[str, str | Misconception]
) -> list[Known]:
    """Known answers for a function. Each is an expression to return, or a whole body."""

    def source(answer: str) -> str:
        body = dedent(answer).strip() if "return " in answer else f"return {answer}"
        return f"def {signature}:\n{indent(body, '    ')}"

    return [
        *(right(cell, source(answer)) for answer in rights),
        *(wrong(cell, source(answer), says) for answer, says in wrongs.items()),
    ]
