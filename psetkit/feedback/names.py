"""The names by which an LMS hands feedback files to the right students."""

from psetkit.course import Course
from psetkit.gradebook.receipts import load_receipts


def feedback_names(
    course: Course, assignment: str, filename: str = "feedback.html"
) -> dict[str, str]:
    """By student, a file's name inside the zip. Work that came from no LMS is left out."""
    receipts = load_receipts(course, assignment)
    return {student: r.prefix + filename for student, r in receipts.items() if r.prefix}
