"""A known answer as a whole answer cell."""

from psetkit.authoring.render import reletter
from psetkit.model.code import (
    is_placeholder,
    names_bound,
    names_defined,
    statement_text,
    statements,
)
from psetkit.model.edition import Edition


def with_answer(solution: str, code: str, edition: Edition) -> str:
    """The solution, with the code in place of the statements that define the same names."""
    names = names_defined(code)
    body = [statement for statement in statements(solution) if not is_placeholder(statement)]
    overlapping = [n for n, statement in enumerate(body, 1) if names_bound(statement) & names]
    start = end = overlapping[-1] if overlapping else len(body)
    # An earlier definition stays if a statement that is kept may depend on it.
    while start in overlapping and names_bound(body[start - 1]) <= names:
        start -= 1
    texts = [statement_text(solution, statement) for statement in body]
    return "\n".join([*texts[:start], reletter(code, edition), *texts[end:]])
