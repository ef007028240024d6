"""Known answers: they prove the hidden tests at release, and make up a synthetic class."""

from textwrap import dedent

from psetkit.marking.verdict import Misconception
from psetkit.model.known import Known


def right(cell: str, code: str) -> Known:
    """An answer that must earn every point."""
    return Known(cell, dedent(code).strip(), "right")


def wrong(cell: str, code: str, says: str | Misconception, earns: float | None = None) -> Known:
    """An answer that must lose points, with this misconception or these words in its feedback.

    `earns` is the share of the question's points that it must keep, where that matters.
    """
    words = says.name if isinstance(says, Misconception) else says
    return Known(cell, dedent(code).strip(), "wrong", words, earns)


def printed(cell: str, code: str) -> Known:
    """A figure that the chapter prints. In a new edition it must earn nothing."""
    return Known(cell, dedent(code).strip(), "printed")


def written(cell: str, prose: str) -> Known:
    """A sample of prose for a synthetic student."""
    return Known(cell, dedent(prose).strip(), "written")
