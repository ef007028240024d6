"""Which totals may leave as final grades, and the plain CSV file."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from psetkit.base.tables import Value, write_table
from psetkit.gradebook.standing import Standing


@dataclass(frozen=True)
class ExportPolicy:
    """What the TA has agreed to export as final, besides fully graded work."""

    unfinished: bool = False
    missing_as_zero: bool = False

    def final_grade(self, standing: Standing) -> float | None:
        if standing.status == "missing":
            return 0.0 if self.missing_as_zero else None
        # The marks on record for stale work are for other files, or there are none.
        if standing.status == "graded" or (self.unfinished and not standing.stale):
            return standing.total
        return None


def write_grades(path: Path, standings: list[Standing], policy: ExportPolicy) -> None:
    questions = list(standings[0].marks)
    uses = Counter(cell for _, cell in questions)
    summary = _summary(standings[0], policy)
    titles = [
        f"{notebook}/{cell}" if uses[cell] > 1 or cell in (*summary, "notes") else cell
        for notebook, cell in questions
    ]
    rows = [
        [
            *_summary(standing, policy).values(),
            *(mark.score for mark in standing.marks.values()),
            " ".join(standing.reasons),
        ]
        for standing in standings
    ]
    write_table(path, [*summary, *titles, "notes"], rows)


def _summary(standing: Standing, policy: ExportPolicy) -> dict[str, Value]:
    late, scored = standing.late, any(m.score is not None for m in standing.marks.values())
    return {
        "student_id": standing.student,
        "last_name": standing.last_name,
        "first_name": standing.first_name,
        "email": standing.email,
        "status": standing.status,
        "total": policy.final_grade(standing),
        "max_score": standing.max_score,
        "points_so_far": standing.raw_score if scored else None,
        "late_penalty": late.penalty,
        "days_late": "unknown" if late.days is None else late.days,
        "submitted": _time(late.submitted),
        "due": _time(late.due),
    }


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat(" ", "seconds") if moment else None
