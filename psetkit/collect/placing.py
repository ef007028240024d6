"""Giving unpacked work to its student, with a receipt that says how it came in."""

from msgspec.structs import replace

from psetkit.base.files import digest_files, regular_files
from psetkit.collect import store
from psetkit.collect.download import Submitter
from psetkit.collect.outcome import Collected
from psetkit.collect.unpack import Unpacked
from psetkit.course import Course
from psetkit.gradebook.receipts import Receipt, load_receipts, save_receipts
from psetkit.lms import PLAIN, recognise
from psetkit.lms.adapter import Lms
from psetkit.lms.people import Person


class Placer:
    """Puts one download's work in `submitted/`. `by_hand` is for a file added with `--student`."""

    def __init__(
        self, course: Course, lms: Lms, done: Collected, force: bool, by_hand: bool
    ) -> None:
        self._course, self._assignment, self._lms, self._done = course, done.assignment, lms, done
        self._force, self._by_hand = force, by_hand
        self._receipts = load_receipts(course, done.assignment)

    def place(self, student: Person, submitter: Submitter, work: Unpacked) -> None:
        """Store the work, unless what the student has there is later or was edited."""
        course, done, owner = self._course, self._done, student.id
        target, earlier = course.submitted(self._assignment, owner), self._receipts.get(owner)
        store.date_work(work, course.late_policy.zone)
        if self._by_hand:
            store.inherit_timestamp(work, target)
        receipt = self._receipt(submitter, work)
        action, reason = store.decide(work, target, receipt, earlier, self._force)
        if action in ("new", "replaced"):
            store.move_in(course, self._assignment, owner, work)

        # A file added with --student keeps the earlier submission's late mark and LMS file name.
        says_less = self._by_hand or (action == "unchanged" and not receipt.attempt)
        if earlier and (says_less or action == "kept"):
            receipt = earlier if earlier.prefix else _named_as(earlier, receipt)
        if self._by_hand and not receipt.prefix:
            receipt = self._named_by_file(receipt, student, work.label.file)
        if earlier or action != "kept":
            self._receipts[owner] = receipt

        done.students[action].append(owner)
        if action == "kept":
            done.notes.append(f"{owner}: left alone, since {reason}. --force replaces it.")
        else:
            done.notes += [f"{owner}: {note}" for note in work.notes]
        if work.label.marked_late:
            done.marked_late.append(owner)
        if submitter.progress.extended:
            done.extended.append(owner)
        if len(submitter.attempts) > 1:
            done.resubmitted.append(owner)

    def save_receipts(self) -> None:
        """Record the receipts of all that has been placed."""
        save_receipts(self._course, self._assignment, self._receipts)

    def _receipt(self, submitter: Submitter, work: Unpacked) -> Receipt:
        label = work.label
        serial = max(other.serial for other in submitter.labels)
        return Receipt(
            self._lms.key,
            label.user,
            submitter.name,
            label.prefix,
            label.marked_late,
            attempt=int(f"{label.time:%Y%m%d%H%M%S}") if label.time else serial,
            digest=digest_files(regular_files(work.folder)),
            timezone=self._course.late_policy.timezone if label.time else None,
        )

    def _named_by_file(self, receipt: Receipt, student: Person, file: str) -> Receipt:
        """A file that still has the LMS's name for this student shows how to name the feedback."""
        lms = recognise([file])
        label = lms.read_path(file) if lms is not PLAIN else None
        if label and lms.person(label.user, label.name, self._assignment).keys & student.keys:
            return _named_as(receipt, Receipt(lms.key, label.user, label.name, label.prefix))
        return receipt


def _named_as(receipt: Receipt, other: Receipt) -> Receipt:
    """The receipt with the other's LMS and file name, if it has one."""
    if not other.prefix:
        return receipt
    return replace(receipt, lms=other.lms, user=other.user, name=other.name, prefix=other.prefix)
