"""`grades.csv`: one assignment's status, total and marks for each student."""

from collections import Counter
from datetime import datetime
from pathlib import Path

from psetkit.base.tables import Value, write_table
from psetkit.export.options import ExportOptions
from psetkit.gradebook.standing import Standing


def write_grades(path: Path, standings: list[Standing], options: ExportOptions) -> None:
    """Write a row for each student: who they are, their totals, each question, and notes."""
    questions = list(standings[0].marks)
    uses = Counter(cell for _, cell in questions)
    first_titles = list(_columns_before_questions(standings[0], options))
    titles = [
        f"{notebook}/{cell}" if uses[cell] > 1 or cell in (*first_titles, "notes") else cell
        for notebook, cell in questions
    ]
    rows = [
        [
            *_columns_before_questions(standing, options).values(),
            *(mark.score for mark in standing.marks.values()),
            " ".join(standing.reasons),
        ]
        for standing in standings
    ]
    write_table(path, [*first_titles, *titles, "notes"], rows)


def status_of(standing: Standing) -> str:
    """The status as it is exported."""
    return "excused" if standing.excused else standing.status


def name_columns(standing: Standing) -> dict[str, Value]:
    """By header, the cells that say who a student is."""
    return {
        "student_id": standing.student,
        "last_name": standing.last_name,
        "first_name": standing.first_name,
        "email": standing.email,
    }


def _columns_before_questions(standing: Standing, options: ExportOptions) -> dict[str, Value]:
    late, scored = standing.late, any(m.score is not None for m in standing.marks.values())
    return name_columns(standing) | {
        "status": status_of(standing),
        "total": options.grade(standing).points,
        "max_score": standing.max_score,
        "points_so_far": standing.raw_score if scored else None,
        "late_penalty": late.penalty,
        "days_late": "unknown" if late.days is None else late.days,
        "submitted": _time(late.submitted),
        "due": _time(late.due),
        "slip_days": late.slip_days,
        "bonus": standing.bonus,
        "team": standing.team,
    }


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat(" ", "seconds") if moment else None
