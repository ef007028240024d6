"""Due dates, extensions and what lateness costs."""

import difflib
import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from nbgrader.api import Assignment, Grade, Notebook, Student, SubmittedAssignment
from nbgrader.api import SubmittedNotebook as Handed
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import Connection, bindparam, func, select, update
from traitlets import Dict, Float, Int, TraitError, Unicode, validate
from traitlets.config import Configurable

from psetkit.course import CONFIG_FILE, Course, log
from psetkit.errors import PsetError
from psetkit.lms.receipts import load_receipts
from psetkit.record.gradebook import assignment_id, open_gradebook, transaction
from psetkit.tables import fold

DAY = timedelta(days=1)


class LatePolicy(Configurable):
    """`c.LatePolicy.…` in the configuration. By default, lateness is shown and costs nothing."""

    timezone = Unicode(help="Of due dates and of the LMS, such as Europe/London.").tag(config=True)
    due = Dict(help="By assignment, such as '2027-01-15 23:59'.").tag(config=True)
    extensions = Dict(Dict(), help="By assignment and student: days, or a date.").tag(config=True)
    days_late = Dict(Dict(Int(min=0)), help="By assignment and student.").tag(config=True)
    percent_per_day = Float(0, min=0, max=100, help="Of the points on offer.").tag(config=True)
    grace_minutes = Float(0, min=0, help="So little lateness is not counted.").tag(config=True)
    late_mark_days = Int(
        None, allow_none=True, min=0, help="What a late mark with no time counts as."
    ).tag(config=True)

    @classmethod
    def of(cls, course: Course) -> "LatePolicy":
        # traitlets only warns of a misspelt setting, and here that would change grades.
        known = cls.class_trait_names(config=True)
        for name in set(course.config.get("LatePolicy", {})) - set(known):
            close = difflib.get_close_matches(name, known, n=1, cutoff=0)[0]
            raise PsetError(f"{CONFIG_FILE}: c.LatePolicy has no {name}. Did you mean {close}?")
        try:
            policy = cls(config=course.config)
        except TraitError as error:
            raise PsetError(f"{CONFIG_FILE}: {error}") from error
        # A name may be that of an assignment still to be written, but not a near miss.
        spelt = {fold(assignment): assignment for assignment in course.assignments()}
        for name in {*policy.due, *policy.extensions, *policy.days_late} - {*spelt.values()}:
            if meant := spelt.get(fold(str(name))):
                raise PsetError(f"{CONFIG_FILE}: c.LatePolicy names {name!r}. Write {meant!r}.")
        return policy

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.timezone) if self.timezone else UTC

    @validate("timezone")
    def _known_zone(self, proposal: dict[str, Any]) -> str:
        name: str = proposal["value"]
        try:
            ZoneInfo(name or "UTC")
        except (ZoneInfoNotFoundError, ValueError, OSError) as error:
            raise TraitError(
                f"c.LatePolicy.timezone is {name!r}, not a time zone such as 'America/New_York'."
            ) from error
        return name

    def moment(self, typed: object) -> datetime:
        """A deadline in UTC. A date alone lasts to its end, and 23:59 to the end of the minute."""
        text = str(typed).strip()
        try:
            moment = datetime.fromisoformat(text)
        except ValueError as error:
            raise PsetError(
                f"{CONFIG_FILE}: write c.LatePolicy's date {text!r} as in '2027-01-15 23:59'."
            ) from error
        if ":" not in text:
            moment = datetime.combine(date.fromisoformat(text[:10]), time.max)
        elif not re.search(r"\d[ T]\d\d:\d\d:", text) and moment.minute == 59:
            moment = moment.replace(second=59, microsecond=999_999)
        if moment.tzinfo is None and not self.timezone:
            raise PsetError(f"{CONFIG_FILE}: set c.LatePolicy.timezone, to say when {text} is.")
        return moment.replace(tzinfo=moment.tzinfo or self.zone).astimezone(UTC)

    def days_after(self, moment: datetime, days: float) -> datetime:
        """By the clock on the wall, so that a day has 23 or 25 hours when the clocks change."""
        return (moment.astimezone(self.zone) + days * DAY).astimezone(UTC) if days else moment

    def count_days(self, due: datetime, submitted: datetime) -> int:
        """Every day that has begun counts."""
        submitted -= timedelta(minutes=self.grace_minutes)
        days = max(0, math.floor((submitted - due) / DAY) - 1)
        while submitted > self.days_after(due, days):
            days += 1
        return days


@dataclass
class Lateness:
    """Times are in the course's zone. `days` is None for work marked late with no time."""

    submitted: datetime | None = None
    due: datetime | None = None
    days: int | None = 0
    penalties: dict[str, float] = field(default_factory=dict)
    doubt: str = ""

    @property
    def penalty(self) -> float:
        return round(sum(self.penalties.values()), 6)


def assess(course: Course, assignment: str, connection: Connection) -> dict[str, Lateness]:
    """By student, from the marks as they stand now. Penalties are by submitted notebook's id."""
    policy, key = LatePolicy.of(course), assignment_id(connection, assignment)
    students = {*connection.scalars(select(Student.id)), *course.submitters(assignment)}
    extensions = _by_student(policy.extensions.get(assignment, {}), students)
    rulings = _by_student(policy.days_late.get(assignment, {}), students)
    stored_due, points = connection.execute(
        select(Assignment.duedate, Assignment.max_score).where(Assignment.id == key)
    ).one()
    due = policy.moment(policy.due[assignment]) if assignment in policy.due else _utc(stored_due)
    receipts, scores = load_receipts(course, assignment), _scores(connection, key)
    plugin = _nbgrader_plugin(course, policy)

    work, assessed = SubmittedAssignment, {}
    submissions = select(work.student_id, work.timestamp, work.extension)
    for student, stamp, extension in connection.execute(
        submissions.where(work.assignment_id == key)
    ):
        late, receipt = Lateness(), receipts.get(student)
        assessed[student] = late
        submitted, own_due = _utc(stamp), _extend(policy, due, extension, extensions.get(student))
        late.submitted, late.due = (t and t.astimezone(policy.zone) for t in (submitted, own_due))
        seconds, doubt = None, ""
        if student in rulings:
            late.days = rulings[student]
        elif submitted and own_due:
            late.days = policy.count_days(own_due, submitted)
            seconds = (submitted - own_due).total_seconds()
            if receipt and receipt.timezone not in (None, policy.timezone or None):
                doubt = "Its time zone is unsure. Set c.LatePolicy.timezone and collect again."
        elif receipt and receipt.marked_late:
            extended = extension or student in extensions
            late.days = None if extended else policy.late_mark_days
            if late.days is None:
                doubt = (
                    f"It is marked late, but has no {'due date' if submitted else 'time'}. "
                    "Set c.LatePolicy.days_late for the student"
                    f"{'' if extended else ', or late_mark_days for all'}."
                )

        if doubt and (plugin or policy.percent_per_day):
            late.doubt = doubt
        elif late.days and plugin:
            seconds = seconds or late.days * DAY.total_seconds()
            for notebook, score in scores[student].items():
                asked = plugin.late_submission_penalty(student, score, seconds)
                late.penalties[notebook] = max(0, min(asked or 0, score))
        elif late.days:
            owed = points * late.days * policy.percent_per_day / 100
            for notebook, score in scores[student].items():
                late.penalties[notebook] = round(max(0, min(owed - late.penalty, score)), 6)
    return assessed


def record_penalties(course: Course, assignment: str) -> None:
    """Bring the gradebook's due date and penalties into line with the policy and the marks."""
    policy = LatePolicy.of(course)
    with open_gradebook(course) as gradebook, transaction(gradebook.engine) as connection:
        key = assignment_id(connection, assignment)
        if assignment in policy.due:
            due = policy.moment(policy.due[assignment]).replace(tzinfo=None)
            connection.execute(update(Assignment).where(Assignment.id == key).values(duedate=due))
        notebooks = select(Notebook.id).where(Notebook.assignment_id == key)
        change = update(Handed).values(late_submission_penalty=bindparam("penalty"))
        connection.execute(change.where(Handed.notebook_id.in_(notebooks)), {"penalty": None})
        penalties = [
            {"notebook": notebook, "penalty": penalty}
            for late in assess(course, assignment, connection).values()
            for notebook, penalty in late.penalties.items()
            if penalty
        ]
        if penalties:
            connection.execute(change.where(Handed.id == bindparam("notebook")), penalties)


def _by_student(setting: dict[object, Any], students: set[str]) -> dict[str, Any]:
    # An id that is all digits is easily typed without its quotes.
    given = {str(student): value for student, value in setting.items()}
    for unknown in sorted(given.keys() - students):
        close = difflib.get_close_matches(unknown, students, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        log.warning("c.LatePolicy names %r, which is no student's id so far.%s", unknown, hint)
    return given


def _utc(stored: datetime | None) -> datetime | None:
    return stored and stored.replace(tzinfo=UTC)


def _extend(
    policy: LatePolicy, due: datetime | None, recorded: timedelta | None, given: object
) -> datetime | None:
    """A student's own deadline: the later of nbgrader's extension and the configuration's."""
    deadlines = [due + (recorded or timedelta())] if due else []
    if isinstance(given, int | float):
        if not 0 <= given <= 1000:
            raise PsetError(f"{CONFIG_FILE}: an extension is 0 to 1000 days, not {given}.")
        deadlines += [policy.days_after(due, given)] if due else []
    elif given is not None:
        deadlines.append(policy.moment(given))
    return max(deadlines, default=None)


def _scores(connection: Connection, key: str) -> dict[str, dict[str, float]]:
    work = SubmittedAssignment
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for student, notebook, score in connection.execute(
        select(work.student_id, Handed.id, func.sum(Grade.score))
        .join_from(Grade, Handed)
        .join(work)
        .where(work.assignment_id == key)
        .group_by(work.student_id, Handed.id)
        .order_by(Handed.id)
    ):
        scores[student][notebook] = score
    return scores


def _nbgrader_plugin(course: Course, policy: LatePolicy) -> Any:
    """The late plugin, unless it is nbgrader's own and set to do nothing."""
    step = AssignLatePenalties(config=course.config)
    step.init_plugin()
    stock = step.plugin_class is step.trait_defaults("plugin_class")
    if not step.enabled or (stock and step.plugin_inst.penalty_method == "none"):
        return None
    if policy.percent_per_day:
        raise PsetError(
            f"{CONFIG_FILE} sets both c.LatePolicy.percent_per_day and nbgrader's late plugin. "
            "Keep one."
        )
    return step.plugin_inst
