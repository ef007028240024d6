"""A person as a roster or a download describes them."""

import re
import unicodedata
from dataclasses import dataclass, field

from psetkit.base.text import fold

# Several of these can be one person's, so two that differ do not show two people.
LOOSE_KINDS = ("folder", "email")
EITHER = "either"  # a column that holds logins or student numbers
PARTICIPANT = "participant"


@dataclass
class Person:
    """Someone as one source describes them.

    `ids` are by kind: login, email, number, lms, folder, or one that holds for one assignment.
    `id` is the student's id, or for a newcomer the one to give them.
    """

    id: str = ""
    first_name: str = ""
    last_name: str = ""
    ids: dict[str, str] = field(default_factory=dict)
    spellings: set[str] = field(default_factory=set)
    on_roster: bool | None = None  # whether a roster has ever listed them; None if not recorded

    @classmethod
    def named(cls, full: str = "", first: str = "", last: str = "") -> "Person":
        """From a name in two parts, or from `Ann Lee` or `Lee, Ann`."""
        full, first, last = (" ".join(part.split()) for part in (full, first, last))
        if not (first and last):
            full = full or first or last
            if "," not in full:
                first, _, last = full.rpartition(" ")
                return cls("", first, last, spellings={fold(full)} - {""})
            last, _, first = full.rpartition(",")
        spellings = {fold(first + last), fold(last + first)} - {""}
        return cls("", first.strip(), last.strip(), spellings=spellings)

    @property
    def name(self) -> str:
        """The first name and then the last."""
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def keys(self) -> set[tuple[str, str]]:
        """The ids in the form in which they are compared."""
        return {as_key(kind, value) for kind, value in self.ids.items()}

    @property
    def is_listed(self) -> bool:
        """Known by more than a download's own labels."""
        return bool(self.ids.keys() & {"login", "email", "number"})

    @property
    def has_been_enrolled(self) -> bool:
        """Whether a roster has listed them, or they were entered in nbgrader with a name."""
        return self.is_listed and bool(self.name) if self.on_roster is None else self.on_roster

    def learn(self, other: "Person", trusted: bool) -> None:
        """Add what another source says. A trusted one wins where the two disagree."""
        # A name given whole is split by a guess, which must not undo a true split.
        guess = other.name == self.name and len(other.spellings) == 1
        if not self.name or (trusted and other.name and not guess):
            self.first_name, self.last_name = other.first_name, other.last_name
        self.ids = self.ids | other.ids if trusted else other.ids | self.ids
        self.spellings |= other.spellings

    def differs_from(self, other: "Person") -> bool:
        """Whether an id shows that these are two people."""
        shared = (self.ids.keys() & other.ids.keys()) - set(LOOSE_KINDS)
        return any(as_key(kind, self.ids[kind]) != as_key(kind, other.ids[kind]) for kind in shared)


def participant_kind(assignment: str) -> str:
    """Moodle's participant ids and Canvas's anonymous ones change with every assignment."""
    return f"{PARTICIPANT} in {assignment}"


def participant(user: str, name: str, assignment: str) -> Person:
    """Someone known by an id that holds for one assignment only."""
    person = Person.named(name)
    person.id = safe_id(name).lower() or f"student-{user}"
    person.ids = {participant_kind(assignment): user}
    return person


def institution_id(value: str) -> dict[str, str]:
    """An id that is not said to be a login or a student number, under the kind that it looks."""
    return {"number" if value.isdigit() else "login": value}


def safe_id(text: str) -> str:
    """Fit for a folder, a URL, a page and nbgrader's exchange. It may come out empty."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w.@]+", "-", plain)[:60].strip("-.@")


def as_key(kind: str, value: str) -> tuple[str, str]:
    """An id without what spreadsheets and typists change: leading zeros and letter case."""
    if number := re.fullmatch(r"0*(\d+)(?:[.,]0+)?", value):
        return kind, number[1]
    return kind, value.casefold() if kind in ("login", "email", "number") else value
