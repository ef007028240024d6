"""Scoring an ordinary nbgrader test cell, which has to run in the student's process.

It is sent compiled, and it proves that it ran to its end by failing a last `assert` with a word
that nothing else knows. A runner that skips the test, its asserts or its errors lacks that word.
"""

import ast
import marshal
import secrets
import warnings
from functools import lru_cache

from psetkit.base.errors import GraderFault
from psetkit.judge.causes import safe_kind
from psetkit.judge.verdict import Outcome, Verdict
from psetkit.model.code import as_python, names_read, statements
from psetkit.model.code_failure import Failure
from psetkit.model.notebook import Cell, grade_id, grading, released_source
from psetkit.model.result import Finding
from psetkit.sandbox.host.session import Session
from psetkit.sandbox.student.cell_tests import CLOSING_LINE, FILENAME, LAST_VALUE

TITLE = "The tests in this cell"
_GUARD = "__psetkit_genuine__"
# It travels with each test and uses no global name, so the student has nothing to replace.
_GUARD_SOURCE = f"""
def {_GUARD}(value):
    if value.__class__.__module__.partition(".")[0] in ("builtins", "numpy", "pandas", "torch"):
        return value
    try:
        equals_anything = not not value == ().__class__.__base__()
    except:
        return value
    assert not equals_anything, "this value claims to equal everything"
    return value
"""


def judge_test_cell(cell: Cell, session: Session, *, in_turn: bool, quotes: bool) -> Verdict:
    """nbgrader's rule: an error earns nothing, and a last value is partial credit.

    Without `quotes`, no words that came from the student's process are passed on.
    """
    try:
        compiled, word = _compile(cell["source"])
    except SyntaxError as error:
        raise GraderFault(f"The test cell {grade_id(cell)} is not valid Python: {error}") from None
    reply = session.run_test(compiled, in_turn)
    cell["outputs"] = reply.outputs
    points = float(grading(cell)["points"])
    outcome = Outcome(Finding(TITLE, 0.0, points, "The tests did not run to their end."))
    if reply.failures:
        _describe(outcome, cell, reply.failures[0], reply.line, quotes)
    elif reply.word == word:
        credit = points if reply.credit is None else reply.credit
        outcome.finding.earned = min(credit, points) if credit >= 0 else 0.0
        outcome.finding.message = "Not all of them passed." if outcome.lost_points else ""
    if outcome.lost_points:
        outcome.names = sorted(set().union(*map(names_read, statements(cell["source"]))))
    return Verdict([outcome], set(outcome.names))


def _describe(outcome: Outcome, cell: Cell, failure: Failure, number: int, quotes: bool) -> None:
    lines, released = cell["source"].split("\n"), released_source(cell).split("\n")
    line = lines[number - 1].strip() if 0 < number <= len(lines) else ""
    kind = failure.kind[:100] if quotes else safe_kind(failure)
    if failure.kind == "NotImplementedError":
        message = "This question is not answered."
    elif failure.kind == "Stopped":
        message = failure.text if quotes else "The tests in this cell were stopped."
    elif line and (lines[:number] == released[:number]):
        message = f"`{line}` failed with {kind}. {failure.text[:300] if quotes else ''}".strip()
        outcome.withheld = bool(failure.text) and not quotes
    else:
        message = f"A hidden test failed with {kind}."
        # Below a hidden test, only a run without it can tell that a line is a visible one.
        outcome.withheld = line in map(str.strip, released)
    outcome.unanswered = failure.kind in ("NotImplementedError", "NameError")
    if failure.places or failure.obstacle or failure.kind == "NotImplementedError":
        outcome.failure = failure
    elif failure.missing in _visible_names(released_source(cell)):
        outcome.missing, outcome.withheld = failure.missing, False
        message = f"`{failure.missing}` is not answered."
    elif failure.missing:
        outcome.failure = failure
    outcome.finding.message = message


@lru_cache(maxsize=512)
def _visible_names(released: str) -> set[str]:
    return set().union(*map(names_read, statements(released)))


@lru_cache(maxsize=512)
def _compile(source: str) -> tuple[bytes, str]:
    """The test as a code object, and the word that it ends with."""
    python, word = as_python(source), secrets.token_hex(16)
    with warnings.catch_warnings(action="ignore"):
        body = _GuardComparisons().visit(ast.parse(python)).body
        last = ast.parse(f"{LAST_VALUE} = None").body[0]
        if body and isinstance(body[-1], ast.Expr) and not python.rstrip().endswith(";"):
            last.value = body.pop().value  # type: ignore[attr-defined]
        closing = ast.parse(f"assert False, {word!r}\nassert False")
        ast.increment_lineno(closing, CLOSING_LINE - 1)
        future = [s for s in body if isinstance(s, ast.ImportFrom) and s.module == "__future__"]
        whole = [*future, *ast.parse(_GUARD_SOURCE).body, *body[len(future) :], last, *closing.body]
        code = compile(ast.Module(whole, []), FILENAME, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    return marshal.dumps(code), word


def _last_name(node: ast.expr) -> str:
    return str(getattr(node, "id", getattr(node, "attr", "")))


class _GuardComparisons(ast.NodeTransformer):
    """Refuses a compared value that claims to equal an object that it has never met."""

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        node.left, *node.comparators = map(self._guarded, [node.left, *node.comparators])
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if "assert" in _last_name(node.func):
            node.args = list(map(self._guarded, node.args))
        return node

    @staticmethod
    def _guarded(node: ast.expr) -> ast.expr:
        # `mock.ANY` equals everything on the instructor's behalf.
        if isinstance(node, ast.Constant | ast.Starred) or _last_name(node) == "ANY":
            return node
        guard = ast.copy_location(ast.Name(_GUARD, ast.Load()), node)
        return ast.copy_location(ast.Call(guard, [node], []), node)
