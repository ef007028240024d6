"""Running an ordinary nbgrader test cell, clear of the student's IPython hooks."""

import ast
import inspect
import sys
import traceback
from contextlib import redirect_stderr
from numbers import Real
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from psetkit.base.text import encodable
from psetkit.sandbox.student.outputs import Stream
from psetkit.sandbox.student.shell import Shell

FILENAME = "<test>"
GUARD = "__psetkit_genuine__"
_HONEST_MODULES = ("builtins", "numpy", "pandas", "torch")
_to_python = TransformerManager().transform_cell


def genuine(value: Any) -> Any:
    """The value, unless it claims to equal an object that it has never met."""
    if type(value).__module__.partition(".")[0] in _HONEST_MODULES:
        return value
    try:
        equals_anything = bool(value == object())
    except Exception:
        return value
    if equals_anything:
        raise AssertionError("this value claims to equal everything")
    return value


def _last_name(node: ast.expr) -> str:
    return str(getattr(node, "id", getattr(node, "attr", "")))


class _GuardComparisons(ast.NodeTransformer):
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
        guard = ast.copy_location(ast.Name(GUARD, ast.Load()), node)
        return ast.copy_location(ast.Call(guard, [node], []), node)


class _Complaints(Stream):
    """stderr. It fails a test only when the test itself writes to it."""

    by_test = False

    def write(self, text: str) -> int:
        self.by_test |= sys._getframe(1).f_code.co_filename == FILENAME
        return super().write(text)


def run_test(shell: Shell, source: str, names: dict[str, Any]) -> dict[str, Any]:
    """The error with the line that raised it, or else the cell's last value if it is a number."""
    names[GUARD] = genuine
    stderr = _Complaints("stderr", shell.outputs)
    python = _to_python(source)
    try:
        with shell.builtin_trap, redirect_stderr(stderr):
            last = _execute(shell, _GuardComparisons().visit(ast.parse(python)), names)
    except BaseException as error:
        shell.showtraceback()
        steps = traceback.walk_tb(error.__traceback__)
        number = next((n for frame, n in steps if frame.f_code.co_filename == FILENAME), 1)
        line = "".join(python.split("\n")[number - 1 : number])
        return {"error": type(error).__name__, "text": encodable(str(error)[:300]), "line": line}
    finally:
        shell.events.trigger("post_execute")
    if stderr.by_test:
        return {"error": "a complaint on stderr"}
    if last is None or python.rstrip().endswith(";"):
        return {}
    assert shell.display_formatter
    shell.outputs.show("execute_result", *shell.display_formatter.format(last))
    if type(last).__name__ == "bool":
        return {} if last else {"credit": 0.0}
    return {"credit": float(last)} if isinstance(last, Real) else {}


def _execute(shell: Shell, tree: ast.Module, names: dict[str, Any]) -> Any:
    parts: list[tuple[Any, str]] = [(tree, "exec")]
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        tree.body.pop()
        parts.append((ast.Expression(last.value), "eval"))
    for part, mode in parts:
        code = compile(part, FILENAME, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        value = eval(code, names)
        if code.co_flags & inspect.CO_COROUTINE:
            value = shell.loop_runner(value)
    return value
