"""Why a point was lost: a wrong answer, none, an error of the student's, or our surroundings."""

import builtins
from importlib.util import find_spec
from pathlib import PurePath

from psetkit.judge.running import NotebookRun
from psetkit.judge.verdict import Outcome
from psetkit.model.code import modules_imported
from psetkit.model.code_failure import Failure, Place
from psetkit.model.notebook import Role, notes, role
from psetkit.model.result import Cause, Flag

_QUOTED_AT_MOST = 120


def explain(outcome: Outcome, run: NotebookRun, *, quotes: bool = True) -> None:
    """Give a finding that lost points its cause, and tell of the first error behind it.

    Without `quotes`, no words that came from the student's process are passed on.
    """
    finding = outcome.finding
    if not outcome.lost_points:
        return
    first = _first_error(outcome, run)
    if first is None or _is_stub(first, outcome, run):
        finding.cause = Cause.UNANSWERED if outcome.unanswered else Cause.WRONG
        return
    outcome.unanswered |= bool(first.missing) or first.kind == "NotImplementedError"
    outcome.obstacle = first if first.obstacle else None
    finding.cause = Cause.SURROUNDINGS if first.obstacle else Cause.ERROR
    where = _where(first, run)
    sentences = [_sentence(finding.message)]
    if outcome.missing:
        sentences = [f"`{outcome.missing}` has no value."]
    if first is not outcome.failure:
        outcome.withheld |= not quotes
        error = _code(str(first)) if quotes else safe_kind(first)
        sentences.append(f"The first error was {error}{where and ', in '}{where}.")
    elif where:
        sentences.append(f"The error is in {where}.")
    finding.message = " ".join(sentences)


def flag_for(obstacle: Failure, run: NotebookRun, label: str, cell_id: str) -> Flag:
    """The flag of a question that lost points to the grader's surroundings."""
    kind = obstacle.obstacle if obstacle.obstacle in _OBSTACLES else "Denied"
    where = _where(obstacle, run)
    text = f"{label} lost points, and the grader may be the cause: {_OBSTACLES[kind]}."
    return Flag(kind, text, cell_id, f"{obstacle}{where and ', in '}{where}")


def safe_kind(failure: Failure) -> str:
    """The kind of error if Python defines it. A class of the student's can have any name."""
    return failure.kind if failure.kind in vars(builtins) else "an error"


_OBSTACLES = {
    "Missing package": "the code imports something that is not installed here",
    "Package version": "the code uses something that the installed version lacks",
    "Missing file": "the code opens a file that is not here",
    "Denied": "confinement or a limit denied the code something",
    "Input or output": "the code could not read or write something",
    "No GPU": "the code asks for a GPU",
    "Asks for input": "the code waits for typed input",
    "Out of time": "the code passed a limit on time",
    "Out of memory": "the code passed the limit on memory",
    "Out of disk": "the code passed the limit on disk space",
    "Crash": "the Python process crashed",
    "Value cannot cross": "a value could not be sent to the judge",
}


def _first_error(outcome: Outcome, run: NotebookRun) -> Failure | None:
    lineage, names = run.lineage, outcome.names
    if outcome.missing:
        first = lineage.failure_of(outcome.missing)
        if first is None:
            return None if lineage.steps(outcome.missing) else run.session.lost_cell
        names = [outcome.missing]
    elif outcome.failure:
        first = lineage.first_error(outcome.failure, names)
    else:
        # A hidden test may go on to read earlier answers, which are not what it is about.
        subjects = filter(lineage.steps, names[:1] if run.judged else names)
        stale = next(filter(None, map(lineage.failure_of, subjects)), None)
        first = lineage.obstacle_beneath(names) or stale
    if first and (first.obstacle or first.kind == "NotImplementedError"):
        return first
    return run.session.lost_cell or _hidden_obstacle(names, run) or first


def _hidden_obstacle(names: list[str], run: NotebookRun) -> Failure | None:
    """A denial or a missing package that code beneath these names caught, and so hid."""
    steps = [
        step for name in sorted(run.lineage.beneath(names)) for step in run.lineage.steps(name)
    ]
    catching = [step for step in steps if step.statement.catches]
    denials = run.session.hidden_denials
    for key in (*names, *(step.position for step in steps)):
        if key in denials:
            return Failure("PermissionError", denials[key], "Denied")
    own = {PurePath(name).parts[0].removesuffix(".py") for name in run.files.by_name}
    for step in catching:
        node = step.statement.node
        for package in sorted({name.partition(".")[0] for name in modules_imported(node)}):
            if package not in own and package != "__main__" and not find_spec(package):
                text, place = f"No module named {package!r}", Place(step.position, node.lineno)
                return Failure("ModuleNotFoundError", text, "Missing package", places=[place])
    return None


def _is_stub(first: Failure, outcome: Outcome, run: NotebookRun) -> bool:
    """Whether the error only says that this question has not been answered."""
    if first.kind != "NotImplementedError":
        return False
    called_directly = first is outcome.failure and len(first.places) <= 1
    return called_directly or not any(_is_own(place, run) for place in first.places)


def _is_own(place: Place, run: NotebookRun) -> bool:
    if isinstance(place.code, str):
        return place.code in run.files.own_modules
    return 0 <= place.code < len(run.cells) and bool(notes(run.cells[place.code]).get("own"))


def _where(failure: Failure, run: NotebookRun) -> str:
    """The innermost line that the student wrote, quoted from our own copy of it."""
    inward = failure.places[::-1]
    for place in sorted(inward, key=lambda place: not _is_own(place, run)):
        if isinstance(place.code, str) and place.code in run.files.own_modules:
            source = run.files.by_name[place.code].read_text("utf-8-sig", errors="replace")
            holder = _code(place.code)
        elif isinstance(place.code, int) and 0 <= place.code < len(run.cells):
            cell = run.cells[place.code]
            if role(cell) == Role.TEST:
                continue
            source = cell["source"]
            holders = {Role.ANSWER: "your answer to", Role.ADDED: "your cell above"}
            holder = f"{holders.get(role(cell), 'the cell above')} {run.label(place.code)}"
        else:
            continue
        if 0 < place.line <= len(lines := source.split("\n")):
            quoted = _code(lines[place.line - 1].strip()[:_QUOTED_AT_MOST])
            return f"line {place.line} of {holder}: {quoted}"
    return ""


def _code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").split()) + "`"


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."
