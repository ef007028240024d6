"""Files and rosters that come from no LMS."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import PurePosixPath

from psetkit.base.tables import Table
from psetkit.base.text import fold
from psetkit.lms.adapter import EMAIL_HEADERS, LMS_ID_HEADERS, Columns, Label, Lms, is_work
from psetkit.lms.people import EITHER, Person

LOGIN_HEADERS = ("SIS Login ID", "username", "login", "login id", "netid")
NUMBER_HEADERS = ("SIS User ID", "OrgDefinedId", "ID number", "student number")
OWN_ID_HEADERS = ("student_id", "id")
WRAPPERS = ("submissions", "submitted", "download", "downloads")
VERSION_MARK = re.compile(
    r"( ?\(\d+\)|[ _-]+(copy ?\d*|final|draft|fixed|revised|checkpoint|v\d\d?))+$", re.IGNORECASE
)
DATE_AND_TIME = re.compile(r"(19|20)\d\d\D?[01]\d\D?[0-3]\d\D+\d\d?\D?\d\d")
# What people call a file when they do not call it by their own name.
COMMON_WORDS = """
    answer answers assignment copy draft exercise exercises final homework hw lab main my new
    notebook of problem problems project ps pset set solution solutions submission test untitled
    version work
"""
MOST_WORDS_WITH_NUMBERS = 4


class Plain(Lms):
    """`ann/…` and `ann/<assignment>/…`, or files such as `ann.zip` and `ps1_ann.ipynb`."""

    key, title = "folder", "plain files"

    def label_files(
        self, paths: Collection[str], titles: Sequence[str], peek: Callable[[str], str]
    ) -> dict[str, Label]:
        """The student is the first folder, or else what is left of the file's name."""
        assignment = titles[0]
        title = re.compile(
            rf"(?:^|[ _.-]+)(?:{'|'.join(map(re.escape, titles))})(?=$|[ _.-])", re.IGNORECASE
        )

        def author(file: str) -> str:
            name = title.sub("", VERSION_MARK.sub("", PurePosixPath(file).stem))
            return VERSION_MARK.sub("", name).strip(" _.-")

        outer = _outer_folders(paths, assignment, author)
        labels = {}
        for path in paths:
            parts = path.split("/")
            if parts[: len(outer)] != outer:
                continue
            user, *rest = parts[len(outer) :]
            loose = not rest
            if loose:
                user, rest = author(user), [user]
            elif rest[0] == assignment and len(rest) > 1:
                del rest[0]
            if user:
                doubtful = _is_unlike_a_name(user) or (loose and _is_common(user))
                labels[path] = Label(user, user, "", "/".join(rest), doubtful=doubtful, loose=loose)
        # A loose file that is not work, such as a roster, does not make a student.
        users = {label.user for path, label in labels.items() if is_work(path) or not label.loose}
        return {path: label for path, label in labels.items() if label.user in users}

    def person(self, user: str, name: str, assignment: str) -> Person:
        """A folder's name may be any of a student's ids, or their name."""
        person = Person.named(name)
        person.id, person.ids = user, {"folder": user}
        return person

    def proof_of_identity(self, user: str) -> str:
        """None is needed: the TA can rename the folder."""
        return ""

    def owns_header(self, header: list[str]) -> bool:
        """Any table with a column of ids."""
        ids = (*LOGIN_HEADERS, *NUMBER_HEADERS, *OWN_ID_HEADERS, *EMAIL_HEADERS, *LMS_ID_HEADERS)
        return not set(map(fold, header)).isdisjoint(map(fold, ids))

    def find_columns(self, table: Table, assignment: str) -> Columns:
        """A column called `id` is a login or a student number, whichever has no other column."""
        columns = super().find_columns(table, assignment)
        login = table.column(*LOGIN_HEADERS, *OWN_ID_HEADERS)
        number = table.column(*NUMBER_HEADERS, *OWN_ID_HEADERS)
        own = table.column("id")
        if login == number:
            columns.ids |= {"login": None, "number": None, EITHER: login}
        elif own is not None and table.column("lms_user_id") is not None:
            columns.ids |= {"login": own, "number": number}  # as in nbgrader's list of students
        else:
            columns.ids |= {"login": login, "number": number}
        if table.column("canvas_group_id") is not None:  # Canvas's export of a set of groups
            columns.team = columns.group
        return columns


def _outer_folders(
    paths: Collection[str], assignment: str, author: Callable[[str], str]
) -> list[str]:
    """The folders round all the work. They are no student's, unless there is just one student."""
    work = [PurePosixPath(path) for path in paths if is_work(path)]
    outer = list(os.path.commonprefix([path.parent.parts for path in work]))  # noqa: RUF071
    loose = all(len(path.parts) == len(outer) + 1 for path in work)
    if loose and len({author(path.name) for path in work} - {""}) <= 1:
        own = [i for i, name in enumerate(outer) if name.lower() not in (assignment, *WRAPPERS)]
        return outer[: own[-1]] if own else outer
    return outer


def _is_unlike_a_name(text: str) -> bool:
    """Whether this looks like some other system's label, which differs with every attempt."""
    words = re.findall(r"[^\W_]+", text)
    wordy = len(words) > MOST_WORDS_WITH_NUMBERS and re.search(r"\d", text)
    return bool(wordy or DATE_AND_TIME.search(text))


def _is_common(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text.lower())
    return bool(words) and set(words) <= set(COMMON_WORDS.split())
