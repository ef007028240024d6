"""Which column of an LMS's file is an assignment's, and what its points are worth there."""

import re

from psetkit.base.errors import PsetError
from psetkit.base.text import fold
from psetkit.lms.adapter import GradeColumn
from psetkit.lms.rosters import Roster


def matching_columns(roster: Roster, assignment: str, title: str | None) -> list[GradeColumn]:
    """The grade columns with this title or, if none is given, with the assignment's name."""
    columns, header, wanted = roster.columns.grades, roster.table.header, fold(title or assignment)
    if not columns:
        raise PsetError(f"{roster.name} has no column that takes a grade in points.")
    found = [c for c in columns if wanted in (fold(c.title), fold(header[c.index]))]
    if found or title:
        return found
    # "PS 1: Noise" is ps1, and "PS 10" is not.
    word = re.compile(rf"\b{'[ _-]?'.join(wanted)}\b(?![.,]\d)", re.IGNORECASE)
    return [column for column in columns if word.search(column.title)]


def listed_columns(roster: Roster, columns: list[GradeColumn]) -> str:
    """The headers of these columns, or else of all that take a grade, one to a line."""
    return "".join(f"\n  {roster.table.header[c.index]}" for c in columns or roster.columns.grades)


def scale_factor(column: GradeColumn, points: float, scale: bool | None) -> float:
    """What to multiply a grade out of `points` by. Where the maximums differ, the TA decides."""
    if scale and not (column.points and points):
        raise PsetError("--scale needs a --gradebook file that gives the column's points.")
    if column.points is None or abs(column.points - points) < 0.005 or scale is False:
        return 1.0
    if scale is None:
        raise PsetError(
            f"The LMS marks {column.title} out of {column.points:g}, and the assignment is out "
            f"of {points:g}. Add --scale to convert the grades, or --no-scale to keep them."
        )
    return column.points / points
