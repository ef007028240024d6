"""What is left for the TA: answers to mark and flags to clear."""

from collections.abc import Iterator

from psetkit.base.errors import PsetError
from psetkit.base.text import did_you_mean, listed, points
from psetkit.course import Course
from psetkit.gradebook.database import open_book
from psetkit.gradebook.deciding import settle_flags
from psetkit.gradebook.decisions import By, describe
from psetkit.gradebook.standing import Standing, load_standings, one_per_team
from psetkit.pages.questions import asked_questions


def overview(course: Course, assignment: str) -> Iterator[str]:
    """The lines that `psetkit mark` prints."""
    standings = one_per_team(load_standings(course, assignment))
    if not standings:
        yield f"No work for {assignment} has been graded, so there is none to mark."
        return
    written = [question for question in asked_questions(standings) if question.manual]
    waiting = {q: sum(s.marks[q.key].needs_mark for s in standings) for q in written}
    if written:
        rows = [("Question", "Label", "Points", "To mark")]
        rows += [(q.name, q.label, points(q.max_score), str(waiting[q])) for q in written]
        names, labels = (max(len(row[column]) for row in rows) for column in (0, 1))
        for name, label, worth, left in rows:
            yield f"{name:<{names}}  {label:<{labels}}  {worth:>6}  {left:>7}"
        first = next((question for question in written if waiting[question]), None)
        yield (
            f"For a sheet of answers, run `psetkit mark {assignment} {first.name}`."
            if first
            else "Every written answer has its mark."
        )
    else:
        yield f"{assignment} has no written questions."
    current = [standing for standing in standings if not standing.stale]
    if stale := [standing.student for standing in standings if standing.stale]:
        yield f"\nRun `psetkit grade {assignment}` for: {listed(stale)}."
    if unscored := [s.student for s in current if _lacks_automatic_scores(s)]:
        yield f"\nCode still to be scored in the Formgrader: {listed(unscored)}."
    if conflicts := list(_conflicts(standings)):
        yield f"\nMarkers disagree ({len(conflicts)}). Mark an answer again to settle it:"
        yield from conflicts
    if flagged := [standing for standing in current if standing.status == "flagged"]:
        yield f"\nFlagged ({len(flagged)}):"
        yield from (f"  {s.student}: {' '.join(s.reasons)}" for s in flagged)
        yield f"To accept a score as it stands, run `psetkit mark {assignment} --clear-flag ID`."


def _conflicts(standings: list[Standing]) -> Iterator[str]:
    for standing in standings:
        for mark in standing.marks.values():
            if mark.rival and mark.marked_by:
                yield (
                    f"  {standing.student}, {mark.cell}: {mark.rival.by.who} "
                    f"{describe(mark.rival.action)}; {mark.marked_by.by.who} "
                    f"{describe(mark.marked_by.action)}, which stands."
                )


def _lacks_automatic_scores(standing: Standing) -> bool:
    """As when a notebook could not be read, or a changed answer had a TA's score."""
    return any(mark.needs_mark and not mark.manual for mark in standing.marks.values())


def clear_flags(course: Course, assignment: str, students: list[str], by: By) -> list[Standing]:
    """Settle all of these students' flags, and return where they then stand.

    Work that must be graded again stays flagged.
    """
    with course.lock(assignment):
        known = {s.student: s for s in load_standings(course, assignment) if s.status != "missing"}
        for student in students:
            if student not in known:
                hint = did_you_mean(student, known)
                raise PsetError(f"There is no work for {assignment} from {student!r}. {hint}")
        with open_book(course, assignment) as book:
            settle_flags(book, ((s, flag) for s in students for flag in known[s].flags), by)
        return load_standings(course, assignment, students)
