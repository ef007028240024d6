"""One page a student, for nbgrader's exchange and as a zip for an LMS."""

from psetkit.feedback.write import write_feedback

__all__ = ["write_feedback"]
