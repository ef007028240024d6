"""Small helpers for comparing text and for writing messages."""

import difflib
import unicodedata
from collections.abc import Collection, Sequence

MOST_LISTED = 10


def fold(text: str) -> str:
    """Text for comparing: letters and digits alone, without case or accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if c.isalnum())


def encodable(text: str) -> str:
    """The text with `?` for each lone surrogate, which UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def for_terminal(line: str) -> str:
    """A line without control characters, which a name or a file's name could hold."""
    return "".join(filter(str.isprintable, line))


def points(value: float) -> str:
    """A score with at most two decimals."""
    return f"{round(value, 2) + 0:g}"


def count(number: float, noun: str) -> str:
    """A number with its noun, such as `1 answer` or `2.5 points`."""
    return f"{points(number)} {noun}{'' if points(number) == '1' else 's'}"


def listed(names: Sequence[str], most: int = MOST_LISTED) -> str:
    """The first few names, since one changed test can put a whole class in a message."""
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more} more" if more > 0 else "")


def closest(typed: str, known: Collection[str], likeness: float = 0.6) -> str | None:
    """The known name that is most like the typed one, if any is like enough."""
    by_folded = {fold(name): name for name in known}
    close = difflib.get_close_matches(fold(typed), by_folded, n=1, cutoff=likeness)
    return by_folded[close[0]] if close else None


def did_you_mean(typed: str, known: Collection[str]) -> str:
    """A sentence that offers the closest known name, or else lists them."""
    if close := closest(typed, known):
        return f"Did you mean {close}?"
    return f"Choose from: {listed(sorted(known))}." if known else "There are none."
