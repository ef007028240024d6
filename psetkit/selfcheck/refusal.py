"""How a reader refuses an answer."""


class Unreadable(ValueError):
    """An answer is not of the kind asked for. The message completes "`name` …"."""


def describe(value: object) -> str:
    """A value as a refusal names it: short text in full, and anything else by its type."""
    if value is None:
        return "None"
    if isinstance(value, str | bool):
        return repr(value[:40] if isinstance(value, str) else value)
    return f"a value of type {getattr(value, 'type_name', type(value).__name__)}"
