"""From an LMS's bulk download, or a plain folder, into `submitted/`."""

import shutil
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from psetkit.base.errors import PsetError
from psetkit.base.files import digest_files, regular_files
from psetkit.collect import archive, store
from psetkit.collect.download import Submitter, sort_download
from psetkit.collect.identify import apply_worksheet, identify
from psetkit.collect.unpack import Budget, Unpacked, unpack_attempts
from psetkit.course import Course
from psetkit.course.late_policy import LatePolicy as LatePolicy
from psetkit.gradebook.receipts import Receipt, load_receipts, save_receipts
from psetkit.lms.rosters import read_roster

MAX_MB = 4096


@dataclass
class Collected:
    """What a TA must be told. `students` are by what became of their work."""

    lms: str
    students: dict[store.Action, list[str]] = field(default_factory=lambda: defaultdict(list))
    marked_late: list[str] = field(default_factory=list)
    resubmitted: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)


def collect(
    course: Course,
    assignment: str,
    source: Path,
    roster_file: Path | None = None,
    lms: str | None = None,
    student: str | None = None,
    force: bool = False,
    max_mb: float | None = None,
) -> Collected:
    """Everything is unpacked and checked before anything in the course changes."""
    policy, max_mb = course.late_policy, max_mb or MAX_MB
    roster = read_roster(roster_file, assignment) if roster_file else None
    handed_out = regular_files(course.release(assignment)) or regular_files(
        course.source(assignment)
    )
    released = {name for name in handed_out if name.endswith(".ipynb") and "/" not in name}
    scratch = course.records / "collecting" / assignment

    with ExitStack() as stack:
        stack.enter_context(course.lock(assignment))
        shutil.rmtree(scratch, ignore_errors=True)
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        try:
            members = _members(course, source, stack, alone=bool(student))
            if too_much := archive.excess(members, archive.MAX_FILES, max_mb):
                raise PsetError(f"{too_much} See --max-mb.")
            download = sort_download(members, assignment, released, lms, student)
            if not download.submitters:
                raise PsetError(
                    "No file is named for a student. For one student's work, add --student ID."
                )
            done = Collected(download.lms, unplaced=download.unplaced)
            if roster:
                done.notes += apply_worksheet(download, roster, assignment)
            budget = Budget(max_mb - sum(member.size for member in members) / 2**20)
            unpacked = [
                unpack_attempts(submitter, scratch / str(number), len(released), budget)
                for number, submitter in enumerate(download.submitters)
            ]
        except PsetError as error:
            raise PsetError(f"Nothing was collected from {source}. {error}") from error

        students, doubts, everyone = identify(course, assignment, download, roster)
        receipts = load_receipts(course, assignment)
        stack.callback(save_receipts, course, assignment, receipts)
        for owner, submitter, work in zip(students, download.submitters, unpacked, strict=True):
            target, earlier = course.submitted(assignment, owner), receipts.get(owner)
            store.date_work(work, policy.zone)
            if student:
                store.inherit_timestamp(work, target)
            receipt = _receipt(download.lms, submitter, work)
            receipt.timezone = policy.timezone if work.label.time else None
            action, reason = store.decide(work, target, receipt, earlier, force)
            if action in ("new", "replaced"):
                store.move_in(course, assignment, owner, work)
            if action == "kept":
                done.notes.append(f"{owner}: left alone, since {reason}. --force replaces it.")
            else:
                done.notes += [f"{owner}: {note}" for note in work.notes]
                # A file that came by hand keeps the late mark and the way back of the one before.
                if not (earlier and (student or (action == "unchanged" and not receipt.attempt))):
                    receipts[owner] = receipt
            done.students[action].append(owner)
            done.marked_late += [owner] * receipt.marked_late
            done.resubmitted += [owner] * (len(submitter.attempts) > 1)

    done.notes += doubts
    if not policy.timezone and any(work.label.time for work in unpacked):
        done.notes.append(
            "The LMS's times were read as UTC. For due dates, set c.LatePolicy.timezone "
            "and collect again."
        )
    excluded = course.directory.student_id_exclude.split(",")
    done.missing = sorted({*everyone} - {*course.submitters(assignment), *excluded})
    return done


def _members(course: Course, source: Path, stack: ExitStack, alone: bool) -> list[archive.Member]:
    if source.is_dir():
        submitted = course.root / course.directory.submitted_directory
        if course.root.is_relative_to(source.resolve()) or source.resolve() == submitted:
            raise PsetError("That is the course's own folder.")
        return archive.folder_members(source)
    if not source.is_file():
        raise PsetError("There is no such file or folder.")
    if alone:
        return [archive.file_member(source.resolve(), source.name)]
    if source.suffix == ".ipynb":
        raise PsetError("For one student's notebook, add --student ID.")
    return archive.zip_members(stack.enter_context(archive.open_zip(source)))


def _receipt(lms: str, submitter: Submitter, work: Unpacked) -> Receipt:
    label = work.label
    serial = max(other.serial for other in submitter.labels)
    attempt = int(f"{label.time:%Y%m%d%H%M%S}") if label.time else serial
    digest = digest_files(regular_files(work.folder))
    return Receipt(
        lms, label.user, submitter.name, label.prefix, label.marked_late, attempt, digest
    )
