"""Blackboard Learn."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from psetkit.base.errors import PsetError
from psetkit.base.tables import Table, Value
from psetkit.lms.adapter import Columns, Label, Lms, Sample, split_prefix
from psetkit.lms.clock import read_clock
from psetkit.lms.people import Person

FILE_NAME = re.compile(
    r"(?P<owner>[^/_]*_[^/]+?)_(?P<word>[^/_\d]+)_(?P<time>\d{4}(?:-\d\d){5})"
    r"(?:[_/](?=.)|(?=\.txt$))"
)
# Any other word for "attempt" counts once a receipt or a second student bears it out.
KNOWN_WORDS = ("attempt", "poging", "versuch", "intento", "tentative", "tentativa", "tentativo")
RECEIPT = ".txt"
RECEIPT_START = re.compile(
    r"[^:：\n]*[:：](?P<name>.*?)(?:[(（](?P<user>[^()\n]+)[)）])?\s*$", re.M
)
GRADE_HEADER = re.compile(
    r"(?P<title>.+?) ?\[[^\]\d]*(?P<points>\d(?:[\d.,'’\s]*\d)?)[^\]]*\] ?\|\d+"
)


class Blackboard(Lms):
    """`<title>_<username>_attempt_2027-01-15-13-10-00_<file>`, and a receipt for each attempt."""

    key, title = "blackboard", "Blackboard"
    separators = ",\t"
    accepts_utf16 = True

    def read_name(self, path: str) -> Label | None:
        """The user is still joined to the assignment's title: `label_files` parts them."""
        match = FILE_NAME.match(path)
        time = match and read_clock("{}-{}-{} {}:{}:{}".format(*match["time"].split("-")))
        return Label(match["owner"], "", *split_prefix(match), time) if match and time else None

    def count_fitting(self, paths: Collection[str]) -> int:
        """Only names with the same word for "attempt" count."""
        return len(self._same_word(paths)[1])

    def label_files(
        self, paths: Collection[str], titles: Sequence[str], peek: Callable[[str], str]
    ) -> dict[str, Label]:
        """Both the title and a username may hold underscores, so the receipts help to part them.

        A student's receipt begins `Name: Ann Lee (username)`. A group's has no username.
        """
        word, labels = self._same_word(paths)
        names, groups, stated_titles = {}, set(), set()
        for path, label in labels.items():
            if label.file != RECEIPT:
                continue
            label.file, label.prefix = "blackboard-receipt.txt", f"{label.prefix}_"
            match = RECEIPT_START.match(peek(path))
            if match and label.user.endswith(
                f"_{(user := match['user'] or match['name'].strip())}"
            ):
                stated_titles.add(label.user.removesuffix(user))
                names[label.user] = match["name"].strip()
                if not match["user"]:
                    groups.add(label.user)
        owners = sorted({label.user for label in labels.values()})
        shared = os.path.commonprefix(owners)  # noqa: RUF071
        title = stated_titles.pop() if len(stated_titles) == 1 else shared[: shared.rfind("_") + 1]
        borne_out = word in KNOWN_WORDS or names or len(owners) > 1
        for label in labels.values():
            label.doubtful = label.user in groups or not borne_out
            label.name, label.user = names.get(label.user, ""), label.user.removeprefix(title)
        return labels

    def _same_word(self, paths: Collection[str]) -> tuple[str, dict[str, Label]]:
        """The commonest word for "attempt", and the labels that have it or a known one."""
        labels = {path: label for path in paths if (label := self.read_path(path))}
        words = {
            path: label.prefix[len(label.user) :].split("_")[1].lower()
            for path, label in labels.items()
        }
        uses = Counter(words.values())
        word = max(uses, key=uses.__getitem__, default="")
        return word, {p: label for p, label in labels.items() if words[p] in (word, *KNOWN_WORDS)}

    def person(self, user: str, name: str, assignment: str) -> Person:
        """The username is a login."""
        person = Person.named(name)
        person.id, person.ids = user, {"login": user}
        return person

    def owns_header(self, header: list[str]) -> bool:
        """Every grade column ends in Blackboard's id for it."""
        return any(re.search(r"\] ?\|\d+$", cell) for cell in header)

    def find_columns(self, table: Table, assignment: str) -> Columns:
        """The headers may be translated, but their order is fixed."""
        columns = super().find_columns(table, assignment)
        if columns.ids["login"] is None:
            columns.names, columns.ids["login"] = [None, 1, 0], 2
        columns.grades = self.titled_columns(table.header, GRADE_HEADER)
        return columns

    def blank_gradebook(
        self, assignment: str, title: str, people: list[Person]
    ) -> tuple[Table, int]:
        """The title must be the column's whole header."""
        if not GRADE_HEADER.fullmatch(title):
            raise PsetError(
                "Without its own id for the column, Blackboard makes a new one worth nothing. Give "
                f"--gradebook FILE, or the header: --column '{title} [Total Pts: 10 Score] |1234'."
            )
        table = Table(Path(self.key), ["Username", title], quote_all=True)
        table.add_rows(enumerate([p.ids["login"], ""] for p in people if "login" in p.ids))
        return table, 1

    def sample_files(self, sample: Sample, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """The files and their receipt."""
        person = sample.person
        attempt = f"{sample.assignment}_{person.id}_attempt_{sample.time:%Y-%m-%d-%H-%M-%S}"
        named = {f"{attempt}_{file.replace('/', '_')}": content for file, content in files.items()}
        return named | {attempt + RECEIPT: f"Name: {person.name} ({person.id})\n".encode()}

    def sample_row(self, sample: Sample) -> dict[str, Value]:
        """A row of the Grade Center's download."""
        return {
            "Last Name": sample.person.last_name,
            "First Name": sample.person.first_name,
            "Username": sample.person.id,
            "Student ID": f"S{sample.user}",
            f"{sample.assignment} [Total Pts: {sample.points:g} Score] |77": None,
        }
