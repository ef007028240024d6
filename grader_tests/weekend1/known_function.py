"""Known answers to the questions that ask for a function."""

from textwrap import dedent, indent

from psetkit.marking import Known, Misconception, right, wrong


def known_function(
    cell: str, signature: str, body: str, says: str | Misconception = "", earns: float | None = None
) -> Known:
    """A right answer with this body, or a wrong one if its feedback `says` something."""
    code = f"def {signature}:\n{indent(dedent(body).strip(), '    ')}"
    return wrong(cell, code, says, earns) if says else right(cell, code)
