"""The settings for term totals."""

from traitlets.config import Configurable


class Term(Configurable):
    """`c.Term.…` in the configuration."""
