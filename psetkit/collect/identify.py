"""Giving each submitter in a download a student's id, with a roster's help if there is one."""

import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from psetkit.base.errors import PsetError
from psetkit.collect.download import Download, Submitter
from psetkit.course import Course
from psetkit.gradebook.database import open_gradebook, transaction
from psetkit.gradebook.receipts import load_receipts, save_receipts
from psetkit.gradebook.register import Register
from psetkit.lms.people import Person, participant_kind
from psetkit.lms.rosters import Roster

NOBODY = "No file is named for a student. For one student's work, add --student ID."


@dataclass
class Identified:
    """`owners` has the student of each submitter who is one, by the LMS's id."""

    owners: dict[str, Person] = field(default_factory=dict)
    everyone: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def apply_worksheet(download: Download, roster: Roster, assignment: str) -> list[str]:
    """Give submitters the times and statuses in this assignment's worksheet. Returns notes."""
    kind = participant_kind(assignment)
    rows = {
        p.ids[kind]: row
        for p, row in zip(roster.people, roster.progress, strict=True)
        if kind in p.ids
    }
    submitters = download.submitters if download.lms is roster.lms else []
    listed = [submitter for submitter in submitters if submitter.user in rows]
    for submitter in listed:
        submitter.take_progress(rows[submitter.user])
    if listed or not rows:
        return []
    # It may be another assignment's worksheet, whose ids mean nothing here.
    for person in roster.people:
        person.ids.pop(kind, None)
    if not submitters:
        return []
    return [
        f"{roster.name} is not this assignment's worksheet, "
        "so students are matched by name and the work has no times."
    ]


def identify(
    course: Course, assignment: str, download: Download, roster: Roster | None
) -> Identified:
    """Record the roster and the download's students. A name that may be nobody's makes nobody."""
    with open_gradebook(course) as gradebook, transaction(gradebook.engine) as connection:
        register = Register(course, assignment, connection)
        listed = register.enrol(roster.people, from_roster=True) if roster else []
        known = set(register.students)
        people = _people(download, assignment, register, has_roster=bool(roster))
        if not people:
            raise PsetError(NOBODY)
        students = register.enrol(list(people.values()), from_roster=False)
        register.save()

    found = Identified(dict(zip(people, students, strict=True)), set(register.students))
    found.notes += _settle_doubles(course, assignment, register)
    on_roster, namesakes = {student.id for student in listed}, register.namesakes
    for user, student in found.owners.items():
        proof = download.lms.proof_of_identity(user)
        in_doubt = proof and student.id not in known and len(student.ids) == 1
        if in_doubt and (others := namesakes(student)):
            found.notes.append(
                f"{student.id}: may be {' or '.join(others[:5])}, and is kept apart. "
                f"To settle it, give --roster {proof}."
            )
        elif roster and student.id not in on_roster:
            found.notes.append(f"{student.id}: not on the roster, but collected.")
        elif known and len(students) == 1 and student.id not in known:
            found.notes.append(f"{student.id}: a new student.")
    return found


def _people(
    download: Download, assignment: str, register: Register, has_roster: bool
) -> dict[str, Person]:
    """By the LMS's id, the submitters who are students or may become so."""

    def must_be_known(submitter: Submitter) -> bool:
        return all(label.doubtful or (label.loose and has_roster) for label in submitter.labels)

    submitters = download.submitters
    people = [download.lms.person(s.user, s.name, assignment) for s in submitters]
    kept = {
        submitter.user: person
        for submitter, person, student in zip(
            submitters, people, register.find(people), strict=True
        )
        if student or not must_be_known(submitter)
    }
    wanted = Counter([*register.students, *(person.id for person in kept.values())])
    for user, person in kept.items():
        if participant_kind(assignment) in person.ids and wanted[person.id] > 1:
            person.id += f"-{user}"
    return kept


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
