"""What is left to do before submitting."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from psetkit.selfcheck.saved import saved_problems


@dataclass
class Outcome:
    """What a question's last check found wrong, and the answers that it looked at."""

    problems: list[str]
    answers: dict[str, Any]


outcomes: dict[str, Outcome] = {}


def summary(
    questions: Sequence[str] = (), written: Mapping[str, str] | None = None, notebook: str = ""
) -> None:
    """List what is unanswered or failing. The release fills in the arguments.

    `written` gives each written answer's label by cell id; they are read from the saved `notebook`.
    """
    namespace = sys._getframe(1).f_globals
    found = [list(_problems(label, namespace)) for label in questions or outcomes]
    print(f"{found.count([])} of {len(found)} questions pass the visible checks.")
    lines = [line for lines in found for line in lines]
    lines += saved_problems(notebook, questions, written or {}, _cells_run(namespace))
    for line in lines:
        print(line)
    if not lines:
        print("Nothing is missing. Save the notebook and submit it; hidden tests follow.")


def _problems(label: str, namespace: dict[str, Any]) -> Iterator[str]:
    if (outcome := outcomes.get(label)) is None:
        yield f"✗ {label}: its check has not been run."
        return
    yield from (f"✗ {label}: {problem}" for problem in outcome.problems)
    for name, checked in () if outcome.problems else outcome.answers.items():
        if (now := namespace.get(name, ...)) is ...:
            yield f"✗ {label}: `{name}` is not answered now."
        elif not _is_same(now, checked):
            yield f"? {label}: `{name}` has changed. If that is a new answer, run its check again."


def _is_same(now: Any, checked: Any) -> bool:
    """Whether an answer is the one that was checked, though its cell may have run again."""
    if hasattr(now, "__code__"):
        return bool(now.__code__ == getattr(checked, "__code__", None))
    return now is checked or (isinstance(now, str | int | float) and repr(now) == repr(checked))


def _cells_run(namespace: dict[str, Any]) -> list[str]:
    """The text of each cell that this kernel has run. It is empty outside a notebook."""
    shell = namespace["get_ipython"]() if "get_ipython" in namespace else None
    return list(shell.history_manager.input_hist_raw) if hasattr(shell, "kernel") else []  # type: ignore[union-attr]
