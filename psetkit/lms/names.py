"""Whose file is this? The names that each LMS gives to the files in a bulk download."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from psetkit.lms import PLAIN
from psetkit.lms.clock import read_clock

CANVAS = re.compile(
    r"(?:(?P<late>LATE_)?(?P<anonymous>anon_[A-Za-z0-9]{5})"
    r"|(?P<name>[^/.]*?)_(?P<late_too>LATE_)?(?P<user>\d+))"
    r"_(?:(?P<attachment>\d+)_(?=[^/]+$)|(?=(?:text|link)\.html$))"
)
MOODLE = re.compile(r"(?P<name>[^/]*?)_(?P<user>\d+)_assignsubmission_[a-z0-9]+(?:_/|/|_)(?=.)")
BLACKBOARD = re.compile(
    r"(?P<owner>[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:[_/](?=.)|(?=\.txt$))"
)
D2L = re.compile(
    # Some sites put a student number before the name.
    r"(?P<user>\d+)-\d+ ?- (?:[A-Z]*\d+ - )?(?P<name>[^/]+?) ?- "
    r"(?P<time>(?:(?! - )[^/])*?\d{4}(?:(?! - )[^/])+?)"
    r"(?:/| - )(?=.)"
)
BLACKBOARD_RECEIPT = ".txt"
WRAPPERS = ("submissions", "submitted", "download", "downloads")
COPY_MARK = re.compile(r"( ?\(\d+\)|-Copy\d+| copy( \d+)?)+$")


@dataclass
class Label:
    """What a file's name says. `time` is by the LMS's clock; a greater `serial` is later."""

    user: str
    name: str
    prefix: str
    file: str
    time: datetime | None = None
    marked_late: bool = False
    serial: int = 0


def is_work(path: str) -> bool:
    return path.lower().endswith((".ipynb", ".zip"))


def recognise(paths: Collection[str]) -> str:
    """The LMS whose pattern fits most of the work, and at least half."""
    sample = [path for path in paths if is_work(path)] or list(paths)

    def fits(lms: str) -> int:
        prefixes = [label.prefix for path in sample if (label := read_label(lms, path))]
        # Canvas numbers every file. A date in a plain name has the same shape, but repeats.
        once = sum(uses == 1 for uses in Counter(prefixes).values())
        return once if lms == "canvas" else len(prefixes)

    counts = {lms: fits(lms) for lms in READERS}
    best = max(counts, key=counts.__getitem__)
    return best if 2 * counts[best] >= len(sample) > 0 else PLAIN


def read_label(lms: str, path: str) -> Label | None:
    """Folders above the LMS's own names, left by unpacking and packing again, are passed over."""
    parts = path.split("/")
    labels = (READERS[lms]("/".join(parts[depth:])) for depth in range(len(parts)))
    return next(filter(None, labels), None)


def _canvas(path: str) -> Label | None:
    if not (match := CANVAS.match(path)):
        return None
    label = Label(match["user"] or match["anonymous"], match["name"] or "", *_split(match))
    label.marked_late = bool(match["late"] or match["late_too"])
    label.serial = int(match["attachment"] or 0)
    return label


def _moodle(path: str) -> Label | None:
    match = MOODLE.match(path)
    return match and Label(match["user"], match["name"], *_split(match))


def _blackboard(path: str) -> Label | None:
    """The user is still joined to the assignment's title: see `split_blackboard_users`."""
    match = BLACKBOARD.match(path)
    time = match and read_clock("{}-{}-{} {}:{}:{}".format(*match["time"].split("-")))
    return Label(match["owner"], "", *_split(match), time) if match and time else None


def _d2l(path: str) -> Label | None:
    match = D2L.match(path)
    time = match and read_clock(match["time"])
    return Label(match["user"], match["name"], *_split(match), time) if match and time else None


def _split(match: re.Match[str]) -> tuple[str, str]:
    return match[0], match.string[match.end() :]


# Canvas comes last and so loses a tie, since its pattern is the loosest.
READERS: dict[str, Callable[[str], Label | None]] = {
    "moodle": _moodle,
    "blackboard": _blackboard,
    "d2l": _d2l,
    "canvas": _canvas,
}


def split_blackboard_users(labels: Sequence[Label], receipts: dict[str, str]) -> None:
    """Part `<title>_<username>`, where both may hold underscores, and add the students' names.

    A receipt, given by that joined form, begins `Name: Ann Lee (username)`.
    """
    titles, names = set(), {}
    for owner, text in receipts.items():
        match = re.match(r"[^:：\n]*[:：](.*)\(([^()\n]+)\)", text)
        if match and owner.endswith(f"_{match[2]}"):
            titles.add(owner.removesuffix(match[2]))
            names[owner] = match[1].strip()
    shared = os.path.commonprefix([label.user for label in labels])  # noqa: RUF071
    title = titles.pop() if len(titles) == 1 else shared[: shared.rfind("_") + 1]
    for label in labels:
        label.name, label.user = names.get(label.user, ""), label.user.removeprefix(title)


def label_plain(paths: Collection[str], assignment: str, released: set[str]) -> dict[str, Label]:
    """Read `ann/…` and `ann/<assignment>/…`, or files such as `ann.zip` and `ps1_ann.ipynb`."""
    titles = "|".join(re.escape(PurePosixPath(name).stem) for name in (assignment, *released))
    title = re.compile(rf"(?:^|[ _.-]+)(?:{titles})(?=$|[ _.-])", re.IGNORECASE)

    def author(file: str) -> str:
        return title.sub("", COPY_MARK.sub("", PurePosixPath(file).stem)).strip(" _.-")

    # The folders round all the work are no student's, unless there is just one student.
    work = [PurePosixPath(path) for path in paths if is_work(path)]
    outer = list(os.path.commonprefix([path.parent.parts for path in work]))  # noqa: RUF071
    loose = all(len(path.parts) == len(outer) + 1 for path in work)
    if loose and len({author(path.name) for path in work} - {""}) <= 1:
        own = [i for i, name in enumerate(outer) if name.lower() not in (assignment, *WRAPPERS)]
        outer = outer[: own[-1]] if own else outer

    labels = {}
    for path in paths:
        parts = path.split("/")
        if parts[: len(outer)] != outer:
            continue
        user, *rest = parts[len(outer) :]
        if not rest:
            user, rest = author(user), [user]
        elif rest[0] == assignment and len(rest) > 1:
            del rest[0]
        if user:
            labels[path] = Label(user, user, "", "/".join(rest))
    # A loose file that is not work, such as a roster, does not make a student.
    users = {
        label.user
        for path, label in labels.items()
        if is_work(path) or path.count("/") > len(outer)
    }
    return {path: label for path, label in labels.items() if label.user in users}
