"""Giving each submitter in a download a student's id, with a roster's help if there is one."""

import shutil
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cached_property

from sqlalchemy import Connection

from psetkit.base.errors import PsetError
from psetkit.collect.download import Download, Submitter
from psetkit.collect.options import CollectOptions
from psetkit.collect.teams import read_teams
from psetkit.course import Course
from psetkit.gradebook.membership import TEAMS, read_authors
from psetkit.gradebook.receipts import RECEIPTS
from psetkit.gradebook.register import Register
from psetkit.lms.adapter import Progress
from psetkit.lms.people import Person, participant_kind
from psetkit.lms.rosters import Roster

NOBODY = "No file is named for a student. For one student's work, add --student ID."
MOST_NAMESAKES = 20


class Identities:
    """Who is who in one download. Making it records the students and their teams."""

    def __init__(
        self,
        connection: Connection,
        course: Course,
        assignment: str,
        download: Download,
        roster: Roster | None,
        options: CollectOptions,
    ) -> None:
        self._course, self._assignment, self._download = course, assignment, download
        self._register = Register(course, assignment, connection)
        self.notes: list[str] = []
        self.owners: dict[str, Person] = {}  # by the LMS's id, whose folder gets the work
        self.progress: dict[str, Progress] = {}  # by student, from this assignment's worksheet
        self.teams = {} if options.no_teams else TEAMS.load(connection, assignment)  # by student
        self.receipts = RECEIPTS.load(connection, assignment)

        roster_teams = None
        if not options.no_teams:
            roster_teams, notes = read_teams(
                roster, options.teams, download, {*self.teams.values()}
            )
            self.notes += notes
        self._retire_teams_taken_for_students()
        on_roster = self._take_roster(roster, roster_teams, options) if roster else None
        self._find_students(on_roster)
        self.teams = {
            s: team for s, team in self.teams.items() if team and s in self._register.students
        }
        if not self.owners and not any(s.team in self.members for s in download.submitters):
            raise PsetError(NOBODY)
        self._register.save()
        TEAMS.replace(connection, assignment, self.teams)
        self._settle_doubles()
        self._authors = read_authors(connection, course, assignment)
        self._give_teams_work_to_authors(bool(options.student))

    @cached_property
    def members(self) -> dict[str, list[str]]:
        """By team, its students."""
        members = defaultdict(list)
        for student, team in sorted(self.teams.items()):
            members[team].append(student)
        return dict(members)

    @property
    def left(self) -> list[str]:
        """The students who have left the roster."""
        return self._register.left_the_roster

    def without_work(self) -> list[str]:
        """The students who have nothing in `submitted/`, nor have their teammates."""
        handed_in = set(self._course.submitters(self._assignment))
        for team in {self.teams.get(student) for student in handed_in}:
            handed_in.update(self.members.get(team or "", ()))
        not_expected = self._course.excluded_students | self._register.left
        return sorted(self._register.students.keys() - handed_in - not_expected)

    def _as_person(self, submitter: Submitter) -> Person:
        return self._download.lms.person(submitter.user, submitter.name, self._assignment)

    def _retire_teams_taken_for_students(self) -> None:
        """A group that was once collected as a student keeps its work and marks for its members."""
        register = self._register
        groups = {s.user: s.team for s in self._download.submitters if s.is_a_team}
        for student, receipt in self.receipts.items():
            person = register.students.get(student)
            if person and receipt.user in groups and not (receipt.team or person.has_been_enrolled):
                person.ids.clear()  # A group's id may be some student's too.
                self.teams[student] = groups[receipt.user]
                register.left.add(student)

    def _take_roster(
        self, roster: Roster, teams: list[str] | None, options: CollectOptions
    ) -> set[str]:
        """Record its students, their teams and their progress. Returns their ids."""
        register, is_worksheet = self._register, self._is_worksheet(roster)
        known = set(register.students)
        students = register.enrol(roster.people, from_roster=True)
        if roster.is_class_list:
            newcomers = [student for student in students if student.id not in known]
            self.notes += register.follow_roster(students, newcomers, options.whole_class)
        for spare, student in register.doubles:
            if spare not in register.students and spare in self.teams:
                self.teams[student] = self.teams.pop(spare)
        if teams is not None:
            self.teams |= {student.id: team for student, team in zip(students, teams, strict=True)}
        if is_worksheet:
            self.progress = {s.id: each for s, each in zip(students, roster.progress, strict=True)}
        return {student.id for student in students}

    def _is_worksheet(self, roster: Roster) -> bool:
        """Whether the roster has this assignment's own ids. Another's are taken out of it."""
        kind, download = participant_kind(self._assignment), self._download
        listed = {person.ids.get(kind) for person in roster.people} - {None}
        submitters = download.submitters if download.lms is roster.lms else []
        seen = {student.ids.get(kind) for student in self._register.students.values()}
        if listed and any(s.is_a_team or s.user in listed for s in submitters):
            return True
        if not listed & seen:
            for person in roster.people:
                person.ids.pop(kind, None)
        if listed and submitters:
            self.notes.append(
                f"{roster.name} is not this assignment's worksheet, "
                "so students are matched by name and the work has no times."
            )
        return False

    def _find_students(self, on_roster: set[str] | None) -> None:
        """Find each submitter's student, or make one. A name that may be nobody's makes nobody."""
        register, known = self._register, set(self._register.students)
        submitters = [s for s in self._download.submitters if not s.is_a_team]
        everyone = [self._as_person(submitter) for submitter in submitters]
        uses = Counter(person.name for person in everyone)
        for person in everyone:
            if uses[person.name] > MOST_NAMESAKES:  # With blind marking, all are "Participant".
                person.spellings.clear()
        found = register.find(everyone)
        self._doubt_names(everyone, found)
        people = {
            submitter.user: person
            for submitter, person, student in zip(submitters, everyone, found, strict=True)
            if student or submitter.may_be_new(has_roster=on_roster is not None)
        }
        wanted = Counter([*known, *(person.id for person in people.values())])
        for user, person in people.items():
            if participant_kind(self._assignment) in person.ids and wanted[person.id] > 1:
                person.id += f"-{user}"
        students = register.enrol(list(people.values()), from_roster=False)
        self.owners = dict(zip(people, students, strict=True))

        for user, student, others in zip(
            people, students, register.namesakes(students), strict=True
        ):
            proof = self._download.lms.proof_of_identity(user)
            if others and proof and student.id not in known and len(student.ids) == 1:
                self.notes.append(
                    f"{student.id}: may be {' or '.join(others[:5])}, and is "
                    f"kept apart. To settle it, give --roster {proof}."
                )
            elif on_roster and student.id not in on_roster and not student.has_been_enrolled:
                self.notes.append(f"{student.id}: not on the roster, but collected.")
            elif known and len(students) == 1 and student.id not in known:
                self.notes.append(f"{student.id}: a new student.")

    def _doubt_names(self, people: list[Person], found: list[Person | None]) -> None:
        """Point out files that have students' ids and mostly other names: they may be groups'."""
        named = [(p, s) for p, s in zip(people, found, strict=True) if s and s.name and p.spellings]
        misnamed = [p for p, s in named if "lms" in p.ids and not _letters(p) & _letters(s)]
        if 2 * len(misnamed) > len(named):
            self.notes.append(
                f"Files have names such as {misnamed[0].name!r}, which are not their students'. "
                "If these are groups, collect again with a --roster that has the groups."
            )
            for person in misnamed:
                person.spellings.clear()

    def _give_teams_work_to_authors(self, by_hand: bool) -> None:
        """A team's one submission goes to the member whose folder holds the team's work so far."""
        handed_in = set(self._course.submitters(self._assignment))
        uploads = Counter(submitter.team for submitter in self._download.submitters)
        for submitter in self._download.submitters:
            owner, members = self.owners.get(submitter.user), self.members.get(submitter.team, [])
            if owner and by_hand and owner.id not in handed_in:
                author = self._authors.get(owner.id, owner.id)
            elif members and submitter.is_a_team:
                author = self._authors.get(members[0], members[0])
            elif owner and owner.id in members and uploads[submitter.team] == 1:
                author = self._authors.get(owner.id, owner.id)
            else:
                continue
            self.owners[submitter.user] = self._register.students[author]

    def _settle_doubles(self) -> None:
        """Work that is not yet graded moves from a stand-in id to the roster's."""
        for spare, student in self._register.doubles:
            folder, target = (self._course.submitted(self._assignment, s) for s in (spare, student))
            if spare in self._register.students:
                self.notes.append(
                    f"{student}: the same person as {spare}. Both ids have work, so both stay."
                )
            elif folder.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(folder, target)
                with suppress(OSError):
                    folder.parent.rmdir()
                if spare in self.receipts:
                    self.receipts[student] = self.receipts.pop(spare)
                self.notes.append(f"{student}: takes over the work of {spare}.")


def _letters(person: Person) -> set[str]:
    """A person's names in a form that ignores the order of their parts."""
    return {"".join(sorted(spelling)) for spelling in person.spellings}
