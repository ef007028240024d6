"""Giving unpacked work to its students, with receipts that say how it came in."""

from msgspec.structs import replace

from psetkit.base.files import digest_files, regular_files
from psetkit.collect import store
from psetkit.collect.download import Submitter
from psetkit.collect.identify import Identities
from psetkit.collect.options import CollectOptions
from psetkit.collect.outcome import Collected
from psetkit.collect.unpack import Unpacked
from psetkit.course import Course
from psetkit.gradebook.database import connect
from psetkit.gradebook.receipts import RECEIPTS, Receipt
from psetkit.lms import PLAIN, recognise
from psetkit.lms.adapter import Lms
from psetkit.lms.people import Person


class Placer:
    """Decides what becomes of each submission in a download, and then moves them all."""

    def __init__(
        self, course: Course, lms: Lms, who: Identities, options: CollectOptions, done: Collected
    ) -> None:
        self._course, self._assignment, self._lms = course, done.assignment, lms
        self._who, self._options, self._done = who, options, done
        self._receipts = dict(who.receipts)
        self._moves: list[tuple[str, Unpacked]] = []
        self._placed: set[str] = set()

    def plan(self, submitter: Submitter, work: Unpacked) -> None:
        """Take the work, unless it is nobody's, or what its student has is later or was edited."""
        done, student = self._done, self._who.owners.get(submitter.user)
        if student is None or student.id in self._placed:
            why = (
                f"it is a second upload for {student.id}"
                if student
                else "it names no known student"
            )
            done.unplaced += [f"{path}: {why}." for path in submitter.paths]
            return
        owner = student.id
        self._placed.add(owner)
        members = self._who.members.get(submitter.team, []) if submitter.is_a_team else [owner]
        if progress := next(filter(None, map(self._who.progress.get, members)), None):
            submitter.take_progress(progress)
            work.notes += progress.notes

        action, reason = self._decide(student, submitter, work)
        if action in ("new", "replaced"):
            self._moves.append((owner, work))
        done.students[action].append(owner)
        if action == "kept":
            done.notes.append(f"{owner}: left alone, since {reason}. --force replaces it.")
        else:
            done.notes += [f"{owner}: {note}" for note in work.notes]
        if work.label.marked_late:
            done.marked_late.append(owner)
        if len(submitter.attempts) > 1:
            done.resubmitted.append(owner)

    def finish(self) -> None:
        """Move the work in. Until all has moved, its receipts hold back its grades."""
        self._record_extensions()
        under_way = dict(self._who.receipts)
        for owner, _ in self._moves:
            before = under_way.get(owner) or replace(self._receipts[owner], digest="")
            under_way[owner] = replace(before, interrupted=True)
        self._save(under_way)
        for owner, work in self._moves:
            store.move_in(self._course, self._assignment, owner, work)
        self._save(self._receipts)

    def _decide(
        self, student: Person, submitter: Submitter, work: Unpacked
    ) -> tuple[store.Action, str]:
        """What should become of the work, and why. It also settles the student's receipt."""
        course, by_hand = self._course, self._options.student
        target = course.submitted(self._assignment, student.id)
        earlier = self._receipts.get(student.id)
        store.date_work(work, course.late_policy.zone)
        if by_hand:
            store.inherit_timestamp(work, target)
        receipt = self._receipt(submitter, work, earlier)
        changed_team = earlier and earlier.team and receipt.team not in ("", earlier.team)
        force = self._options.force or bool(changed_team)
        action, reason = store.decide(work, target, receipt, earlier, force)

        # A file added with --student keeps the earlier submission's late mark and LMS file name.
        says_less = by_hand or (action == "unchanged" and not receipt.attempt)
        if earlier and earlier.digest and (says_less or action == "kept"):
            renamed = not earlier.prefix or (action == "unchanged" and receipt.team)
            receipt = _named_as(earlier, receipt) if renamed else earlier
        elif action == "kept":
            receipt = _named_as(Receipt(PLAIN.key, student.id, "", ""), receipt)
        if by_hand and not receipt.prefix:
            receipt = _named_as(receipt, self._from_file_name(student, work.label.file))
        self._receipts[student.id] = replace(receipt, interrupted=False)
        return action, reason

    def _receipt(self, submitter: Submitter, work: Unpacked, earlier: Receipt | None) -> Receipt:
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
            team=submitter.team,
            extended=bool(earlier and earlier.extended),
            extended_to=earlier.extended_to if earlier else None,
        )

    def _from_file_name(self, student: Person, file: str) -> Receipt | None:
        """A file that still has the LMS's name for this student shows how to name the feedback."""
        lms = recognise([file])
        label = None if lms is PLAIN else lms.read_path(file)
        if label and lms.person(label.user, label.name, self._assignment).keys & student.keys:
            return Receipt(lms.key, label.user, label.name, label.prefix)
        return None

    def _record_extensions(self) -> None:
        """An extension in the LMS is a student's own, whether or not they have handed in."""
        for student, progress in self._who.progress.items():
            receipt = self._receipts.get(student)
            if progress.extended:
                self._done.extended.append(student)
                receipt = receipt or Receipt(self._lms.key, "", "", "", progress.marked_late)
            if receipt:
                self._receipts[student] = replace(
                    receipt, extended=progress.extended, extended_to=progress.extended_to
                )

    def _save(self, receipts: dict[str, Receipt]) -> None:
        with connect(self._course) as connection:
            RECEIPTS.replace(connection, self._assignment, receipts)


def _named_as(receipt: Receipt, other: Receipt | None) -> Receipt:
    """The receipt with the other's LMS and file name, if it has one."""
    if not (other and other.prefix):
        return receipt
    names = {field: getattr(other, field) for field in ("lms", "user", "name", "prefix", "team")}
    return replace(receipt, **names)
