"""A download sorted by student and by attempt."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from psetkit.base.errors import PsetError
from psetkit.collect.archive import DAMAGE, Member
from psetkit.lms import PLAIN, TITLES, names
from psetkit.lms.names import Label
from psetkit.lms.people import Person, participant_kind, safe_id

Attempt = list[tuple[Label, Member]]


@dataclass
class Submitter:
    """One user of the LMS, with their attempts, the latest first."""

    user: str
    attempts: list[Attempt]

    @property
    def labels(self) -> list[Label]:
        return [label for attempt in self.attempts for label, _ in attempt]

    @property
    def name(self) -> str:
        return max((label.name for label in self.labels), key=bool)

    def as_person(self, lms: str, assignment: str) -> Person:
        person = Person.named(self.name)
        slug = safe_id(self.name).lower()
        if lms in (PLAIN, "blackboard"):
            person.id = self.user
            person.ids = {"folder" if lms == PLAIN else "login": self.user}
        elif lms == "moodle" or not self.user.isdigit():
            person.id = slug or f"student-{self.user}"
            person.ids = {participant_kind(assignment): self.user}
        else:
            person.id, person.ids = f"{slug[:40] or 'student'}-{self.user}", {"lms": self.user}
        return person


@dataclass
class Download:
    lms: str
    submitters: list[Submitter] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)


def sort_download(
    members: list[Member], assignment: str, released: set[str], lms: str | None, student: str | None
) -> Download:
    """With `student`, every file is theirs."""
    files = [member for member in members if member.open]
    paths = [member.path for member in files]
    download = Download(PLAIN if student else lms or names.recognise(paths))
    if student:
        labels = {path: Label(student, "", "", path) for path in paths}
    elif download.lms == PLAIN:
        labels = names.label_plain(paths, assignment, released)
    else:
        labels = {path: label for path in paths if (label := names.read_label(download.lms, path))}
    if download.lms == "blackboard":
        receipts = {
            labels[member.path].user: _beginning(member)
            for member in files
            if member.path in labels and labels[member.path].file == names.BLACKBOARD_RECEIPT
        }
        names.split_blackboard_users(list(labels.values()), receipts)

    attempts: dict[str, dict[datetime, Attempt]] = defaultdict(lambda: defaultdict(list))
    for member in members:
        if not member.open:
            download.unplaced.append(f"{member.path}: it is a link, not a file.")
        elif label := labels.get(member.path):
            if download.lms == "blackboard" and label.file == names.BLACKBOARD_RECEIPT:
                label.file, label.prefix = "blackboard-receipt.txt", f"{label.prefix}_"
            attempts[label.user][label.time or datetime.min].append((label, member))
        elif not (download.lms == "d2l" and member.path.rpartition("/")[2] == "index.html"):
            how = f"{TITLES[download.lms]}'s way" if download.lms in TITLES else "for a student"
            download.unplaced.append(f"{member.path}: it is not named {how}.")
    for user, by_time in sorted(attempts.items()):
        latest_first = [by_time[time] for time in sorted(by_time, reverse=True)]
        download.submitters.append(Submitter(user, latest_first))
    return download


def _beginning(member: Member) -> str:
    assert member.open
    try:
        with member.open() as file:
            return file.read(1000).decode("utf-8-sig", errors="replace")
    except DAMAGE as error:
        raise PsetError(f"{member.path!r} is damaged in its zip ({error}).") from error
