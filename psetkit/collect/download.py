"""A download sorted by student and by attempt."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from psetkit.collect.archive import Member
from psetkit.lms import PLAIN, recognise
from psetkit.lms.adapter import Label, Lms, Progress

Attempt = list[tuple[Label, Member]]


@dataclass
class Submitter:
    """One user of the LMS, with their attempts, the latest first."""

    user: str
    attempts: list[Attempt]

    @property
    def labels(self) -> list[Label]:
        """The labels of all their files, the latest attempt's first."""
        return [label for attempt in self.attempts for label, _ in attempt]

    @property
    def name(self) -> str:
        """Their name, if the download gives it."""
        return max((label.name for label in self.labels), key=bool)

    @property
    def paths(self) -> list[str]:
        """Where their files are in the download."""
        return [member.path for attempt in self.attempts for _, member in attempt]

    @property
    def team(self) -> str:
        """The team that their files are named for, if any."""
        return self.labels[0].team

    @property
    def is_a_team(self) -> bool:
        """Whether the LMS's id is a team's, and not one member's."""
        return self.labels[0].team_owned

    def may_be_new(self, has_roster: bool) -> bool:
        """Whether their files' names are evidence enough of a student who is not yet known."""
        return not all(label.doubtful or (label.loose and has_roster) for label in self.labels)

    def take_progress(self, progress: Progress) -> None:
        """Date the files, and mark them late, as a roster says."""
        for label in self.labels:
            label.time, label.marked_late = progress.time, progress.marked_late


@dataclass
class Download:
    """Everyone who handed in. `unplaced` says of each other file why it has no owner."""

    lms: Lms
    submitters: list[Submitter] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)


def sort_download(members: list[Member], titles: Sequence[str], lms: Lms | None) -> Download:
    """Sort files by their names. `titles` are the assignment's name and its notebooks'."""
    files = {member.path: member for member in members if member.open}
    lms = lms or recognise(files)
    return _sorted(lms, members, lms.label_files(files, titles, lambda path: files[path].peek()))


def one_students(members: list[Member], student: str) -> Download:
    """A download in which every file is one student's."""
    labels = {member.path: Label(student, "", "", member.path) for member in members}
    return _sorted(PLAIN, members, labels)


def _sorted(lms: Lms, members: list[Member], labels: dict[str, Label]) -> Download:
    download = Download(lms)
    attempts: dict[str, dict[datetime, Attempt]] = defaultdict(lambda: defaultdict(list))
    for member in members:
        if not member.open:
            download.unplaced.append(f"{member.path}: it is a link, not a file.")
        elif label := labels.get(member.path):
            attempts[label.user][label.time or datetime.min].append((label, member))
        elif not lms.is_index(member.path):
            how = "for a student" if lms is PLAIN else f"{lms.title}'s way"
            download.unplaced.append(f"{member.path}: it is not named {how}.")
    for user, by_time in sorted(attempts.items()):
        latest_first = [by_time[time] for time in sorted(by_time, reverse=True)]
        if datetime.min in by_time:
            # An attempt with no clear time may be the latest, so grading must see every version.
            latest_first = [[file for attempt in latest_first for file in attempt]]
        download.submitters.append(Submitter(user, latest_first))
    return download
