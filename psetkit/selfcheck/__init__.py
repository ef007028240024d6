"""The visible checks in a notebook. They look at an answer's form and never hold a key.

This package uses the standard library alone, so that a handout can carry it.
"""

from psetkit.selfcheck.progress import summary
from psetkit.selfcheck.visible import once_answered, question

__all__ = ["once_answered", "question", "summary"]
