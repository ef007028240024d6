"""One page a student, for nbgrader's exchange and as a zip for an LMS."""

from psetkit.feedback.write import preview_feedback, write_feedback

__all__ = ["preview_feedback", "write_feedback"]
