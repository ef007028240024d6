"""Giving each submitter in a download a student's id, with a roster's help if there is one."""

import shutil
from collections import Counter
from contextlib import suppress

from psetkit.collect.download import Download
from psetkit.course import Course
from psetkit.gradebook.database import open_gradebook, transaction
from psetkit.gradebook.receipts import load_receipts, save_receipts
from psetkit.gradebook.register import Register
from psetkit.lms import PLAIN
from psetkit.lms.clock import read_clock
from psetkit.lms.people import participant_kind
from psetkit.lms.rosters import Roster


def apply_worksheet(download: Download, roster: Roster, assignment: str) -> list[str]:
    """Moodle's times and late marks are in its worksheet, not in its zip. Returns notes."""
    kind, notes = participant_kind(assignment), []
    submitters = {s.user: s for s in download.submitters if download.lms == "moodle"}
    for person, row in zip(roster.people, roster.rows, strict=True):
        if (submitter := submitters.get(person.ids.get(kind, ""))) is None:
            # It may be another assignment's worksheet, whose ids mean nothing here.
            person.ids.pop(kind, None)
            continue
        text = row[roster.time_column]
        time = read_clock(text)
        if time is None and text.strip("-"):
            notes.append(
                f"{row.where}: {text!r} is not a clear time. Write it as 2027-01-15 23:59."
            )
        for label in submitter.labels:
            label.time, label.marked_late = time, "late" in row["Status"].lower().split()
    if submitters and not any(kind in person.ids for person in roster.people):
        notes.append(
            f"{roster.table.path.name} is not this assignment's worksheet, "
            "so students are matched by name and the work has no times."
        )
    return notes


def identify(
    course: Course, assignment: str, download: Download, roster: Roster | None
) -> tuple[list[str], list[str], list[str]]:
    """The submitters' ids, notes on those in doubt, and the ids of everyone known."""
    people = [submitter.as_person(download.lms, assignment) for submitter in download.submitters]
    with open_gradebook(course) as gradebook, transaction(gradebook.engine) as connection:
        register = Register(course, assignment, connection)
        listed = register.enrol(roster.people, from_roster=True) if roster else []
        known = set(register.students)
        wanted = Counter([*known, *(person.id for person in people)])
        for person, submitter in zip(people, download.submitters, strict=True):
            if download.lms == "moodle" and wanted[person.id] > 1:
                person.id += f"-{submitter.user}"
        students = register.enrol(people, from_roster=False)
        register.save()

    notes, on_roster = _settle_doubles(course, assignment, register), {s.id for s in listed}
    for student, submitter in zip(students, download.submitters, strict=True):
        namesakes = [] if student.id in known else register.namesakes(student)
        if namesakes and download.lms != PLAIN and len(student.ids) == 1:
            proof = (
                "this assignment's grading worksheet"
                if download.lms == "moodle"
                else f"a roster with the columns id and lms_user_id (theirs is {submitter.user})"
            )
            notes.append(
                f"{student.id}: may be {' or '.join(namesakes[:5])}, and is kept apart. "
                f"To settle it, give --roster {proof}."
            )
        elif roster and student.id not in on_roster:
            notes.append(f"{student.id}: not on the roster, but collected.")
        elif known and len(students) == 1 and student.id not in known:
            notes.append(f"{student.id}: a new student.")
    return [student.id for student in students], notes, sorted(register.students)


def _settle_doubles(course: Course, assignment: str, register: Register) -> list[str]:
    """Work that is not yet graded moves from a stand-in id to the roster's."""
    notes, receipts = [], load_receipts(course, assignment)
    for spare, student in register.doubles:
        folder, target = (course.submitted(assignment, owner) for owner in (spare, student))
        if spare in register.students:
            notes.append(
                f"{student}: the same person as {spare}. Both ids have work, so both stay."
            )
        elif folder.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(folder, target)
            with suppress(OSError):
                folder.parent.rmdir()
            if spare in receipts:
                receipts[student] = receipts.pop(spare)
                save_receipts(course, assignment, receipts)
            notes.append(f"{student}: takes over the work of {spare}.")
    return notes
