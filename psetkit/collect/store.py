"""Putting unpacked work into `submitted/` without losing what was there."""

import shutil
from datetime import tzinfo
from itertools import count
from pathlib import Path
from typing import Literal

from psetkit.base.files import digest_files, regular_files
from psetkit.collect.unpack import Unpacked
from psetkit.course import Course
from psetkit.course.timestamp import TIMESTAMP, read_timestamp, write_timestamp
from psetkit.gradebook.receipts import Receipt

Action = Literal["new", "replaced", "unchanged", "kept"]


def date_work(work: Unpacked, zone: tzinfo) -> None:
    """Write the work's time. An hour that the clocks repeat is read as the first of the two."""
    if work.label.time:
        write_timestamp(work.folder, work.label.time.replace(tzinfo=zone))


def inherit_timestamp(work: Unpacked, target: Path) -> None:
    """Give the work the time of the work that it replaces."""
    if stamp := regular_files(target).get(TIMESTAMP):
        shutil.copyfile(stamp, work.folder / TIMESTAMP)


def decide(
    work: Unpacked, target: Path, receipt: Receipt, earlier: Receipt | None, force: bool
) -> tuple[Action, str]:
    """What should become of the work, and the reason when what is there stays."""
    present = regular_files(target)
    if not present:
        return "new", ""
    digest = digest_files(present)
    if digest == receipt.digest:
        return "unchanged", ""
    if force:
        return "replaced", ""
    if earlier and earlier.digest == receipt.digest:
        return "kept", "the work in submitted/ has changed since this attempt was collected"
    stamp = present.pop(TIMESTAMP, None)
    if stamp and not work.label.time and digest_files(present) == receipt.digest:
        return "unchanged", ""
    older = bool(earlier and earlier.lms == receipt.lms and 0 < receipt.attempt < earlier.attempt)
    if not (earlier and earlier.digest == digest):
        ours, theirs = read_timestamp(work.folder / TIMESTAMP), read_timestamp(stamp)
        older |= bool(ours and theirs and ours < theirs)
    if older:
        return "kept", "the work in submitted/ is a later attempt"
    return "replaced", ""


def move_in(course: Course, assignment: str, student: str, work: Unpacked) -> None:
    """Put the work in `submitted/`. Whatever was there moves to the course's records first."""
    target = course.submitted(assignment, student)
    if target.is_symlink() or target.exists():
        shelf = replaced_folder(course, assignment) / student
        shelf.mkdir(parents=True, exist_ok=True)
        shutil.move(target, next(p for n in count(1) if not (p := shelf / str(n)).exists()))
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(work.folder, target)


def replaced_folder(course: Course, assignment: str) -> Path:
    """Where replaced work is kept."""
    return course.records / "replaced" / assignment
