"""The two ways a command fails. Neither is ever recorded as a student's score."""


class PsetError(Exception):
    """Something that the user can put right. The message names the cause."""


class GraderFault(PsetError):
    """The grader, the course's tests or the machine went wrong."""
