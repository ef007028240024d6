"""Due dates, extensions and what lateness costs."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from nbgrader.api import Assignment, Grade, Notebook, Student, SubmittedAssignment
from nbgrader.api import SubmittedNotebook as Handed
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import Connection, bindparam, func, select, update

from psetkit.base.errors import PsetError
from psetkit.base.text import did_you_mean
from psetkit.course import Course, log
from psetkit.course.late_policy import DAY, LatePolicy
from psetkit.course.settings import CONFIG_FILE
from psetkit.gradebook.database import assignment_id, open_gradebook, transaction
from psetkit.gradebook.receipts import load_receipts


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
    policy, key = course.late_policy, assignment_id(connection, assignment)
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
    policy = course.late_policy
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
        hint = did_you_mean(unknown, students)
        log.warning("c.LatePolicy names %r, which is no student's id so far. %s", unknown, hint)
    return given


def _utc(stored: datetime | None) -> datetime | None:
    return stored and stored.replace(tzinfo=UTC)


def _extend(
    policy: LatePolicy, due: datetime | None, recorded: timedelta | None, given: object
) -> datetime | None:
    """A student's own deadline: the later of nbgrader's extension and the configuration's."""
    deadlines = [due + (recorded or timedelta())] if due else []
    if isinstance(given, int | float):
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
