"""Reading a cell's code without running it: its statements, and the names that they use."""

import ast
import re
import warnings
from functools import lru_cache
from itertools import count
from typing import Any

# IPython reads the whole cell again for each magic, so this bounds characters times magics.
_MOST_TRANSFORMED = 1_000_000
_MOST_BROKEN_BLOCKS = 20
_LONGEST_MENDED = 100_000
# Cell magics that only watch the Python below them.
_WATCHING_MAGIC = re.compile(r"%%(time|capture|prun)( +-\S+)*[ \t]*\n")
_LEADING_BLANKS = re.compile(r"([ \t]*\n)*")
_OPENS_BLOCK = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_BOUND_AT_START = re.compile(
    r"^(?:(?:def|class) +(\w+)|(\w+(?: *, *\w+)*) *(?::[^=\n]+)?=(?!=))", re.MULTILINE
)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@lru_cache(maxsize=1024)
def _parse(python: str) -> ast.Module | SyntaxError:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(python)
    except SyntaxError as error:
        return error.with_traceback(None)
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error))


@lru_cache(maxsize=1024)
def as_python(source: str) -> str:
    """The cell with IPython's magics written as calls. Every line keeps its number."""
    if isinstance(_parse(source), ast.Module) or len(source) > _MOST_TRANSFORMED:
        return source
    from IPython.core.inputtransformer2 import TransformerManager

    body = _LEADING_BLANKS.sub("", source, count=1)
    blanks = "\n" * (source.count("\n") - body.count("\n"))
    if watching := _WATCHING_MAGIC.match(body):
        return f"{blanks}\n{as_python(body[watching.end() :])}"
    manager: Any = TransformerManager()
    lines = [f"{line}\n" for line in body.split("\n")]
    try:
        for transform in manager.cleanup_transforms + manager.line_transforms:
            lines = transform(lines)
        for _ in range(_MOST_TRANSFORMED // len(source)):
            changed, new = manager.do_one_token_transform(lines)
            if not changed:
                break
            # A magic that was continued over several lines has become one.
            after = next(n for n in count() if new[n : n + 1] != lines[n : n + 1] or n > len(new))
            lines = [*new[: after + 1], *["\n"] * (len(lines) - len(new)), *new[after + 1 :]]
    except Exception:  # IPython's tokeniser has many ways to fail on text that is not code.
        return source
    return blanks + "".join(lines)


def is_python(source: str) -> bool:
    """Whether the cell can be parsed, with its magics."""
    return isinstance(_parse(as_python(source)), ast.Module)


@lru_cache(maxsize=1024)
def statements(source: str) -> list[ast.stmt]:
    """A cell's top-level statements, or none if it cannot be parsed."""
    tree = _parse(as_python(source))
    return tree.body if isinstance(tree, ast.Module) else []


@lru_cache(maxsize=256)
def mended(source: str) -> str:
    """The cell with each block that cannot be parsed replaced by a line that raises its error.

    The line assigns to the names that the block was to define, so their loss can be traced to it.
    """
    if len(source) > _LONGEST_MENDED:
        return source
    lines = source.split("\n")
    for _ in range(_MOST_BROKEN_BLOCKS):
        text = "\n".join(lines)
        if not isinstance(error := _parse(as_python(text)), SyntaxError):
            return text
        line = min(error.lineno or 1, len(lines)) - 1
        starts = [n for n, opening in enumerate(lines) if _OPENS_BLOCK.match(opening)]
        nearest = [n for n in starts if n <= line][::-1][:_MOST_BROKEN_BLOCKS]
        start = next((n for n in nearest if is_python("\n".join(lines[:n]))), 0)
        end = next((n for n in starts if n > start and lines[n - 1][:1] != "@"), len(lines))
        found = _BOUND_AT_START.findall("\n".join(lines[start:end]))
        names = re.findall(r"\w+", " ".join(found[0])) if found else []
        targets = "".join(f"{name} = " for name in names if statements(f"{name} = 0"))
        line = min(line, end - 1)
        raised = f"{type(error).__name__}({error.msg!r}, ('cell', {line + 1}, 0, {lines[line]!r}))"
        lines[start:end] = [""] * (end - start)
        lines[line] = f"{targets}(_ for _ in ()).throw({raised})"
    return source


def one_import_each(body: list[ast.stmt]) -> list[ast.stmt]:
    """The statements with `import a, b` as two, so that `a` can fail alone."""
    split: list[ast.stmt] = []
    for statement in body:
        match statement:
            case ast.Import([_, _, *_] as names):
                split += [ast.copy_location(ast.Import([name]), name) for name in names]
            case ast.ImportFrom(module, [_, _, *_] as names, level):
                split += [ast.copy_location(ast.ImportFrom(module, [n], level), n) for n in names]
            case _:
                split.append(statement)
    return split


def names_bound(*body: ast.AST) -> set[str]:
    """The global names that these statements define. `from a import *` defines `*`."""
    names: set[str] = set()
    pending = list(body)
    while pending:
        match node := pending.pop():
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.alias(name, asname):
                names.add(asname or name.partition(".")[0])
            case ast.Name(name, ast.Store()):
                names.add(name)
            case ast.Lambda() | ast.comprehension():
                pass
            case _:
                pending.extend(ast.iter_child_nodes(node))
    return names


def names_read(statement: ast.AST) -> set[str]:
    """The global names that a statement reads, or that its functions read when called."""
    names: set[str] = set()
    pending: list[tuple[ast.AST, set[str]]] = [(statement, set())]
    while pending:
        node, local = pending.pop()
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Store) and node.id not in local:
                names.add(node.id)
            continue
        if isinstance(node, ast.Global):
            names.update(node.names)
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            names |= {node.target.id} - local
        elif isinstance(node, _SCOPES):
            pending.append((node.args, local))
            local = local | {arg.arg for arg in ast.walk(node.args) if isinstance(arg, ast.arg)}
            local |= names_bound(*node.body) if isinstance(node.body, list) else set()
        elif isinstance(node, _COMPREHENSIONS):
            pending.append((node.generators[0].iter, local))
            local = local | names_bound(*(loop.target for loop in node.generators))
        pending += [(child, local) for child in ast.iter_child_nodes(node)]
    return names


@lru_cache(maxsize=1024)
def names_defined(source: str) -> frozenset[str]:
    """The global names that a cell defines."""
    return frozenset(names_bound(*statements(source)))


def is_placeholder(statement: ast.stmt) -> bool:
    """Whether this is `name = ...`, which a student fills in."""
    value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
    return isinstance(value, ast.Constant) and value.value is ...


def is_stub(statement: ast.stmt) -> bool:
    """Whether this is a placeholder, or a function that is still to be written."""
    match statement:
        case ast.FunctionDef(
            body=[*opening, ast.Raise(ast.Call(ast.Name("NotImplementedError"), []))],
            decorator_list=[],
        ):
            return all(isinstance(line, ast.Expr) for line in opening)
    return is_placeholder(statement)


def is_magic(statement: ast.stmt) -> bool:
    """Whether this stands for a line such as `%time f()`, `!ls` or `f?`."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython"))))):
            return True
    return False


@lru_cache(maxsize=256)
def imports(source: str) -> list[str]:
    """The modules that this code imports. In `from a import b`, `a.b` may be one."""
    return modules_imported(*statements(source)) if "import" in source else []


def modules_imported(*body: ast.stmt) -> list[str]:
    """As `imports`, for statements that have been parsed."""
    found = []
    for node in (node for statement in body for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            found += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return found


def first_line(statement: ast.stmt) -> int:
    """The number of the line where a statement begins, with its decorators."""
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


def statement_text(source: str, statement: ast.stmt) -> str:
    """The whole lines of a statement, with its decorators."""
    return "\n".join(source.split("\n")[first_line(statement) - 1 : statement.end_lineno])


def statement_alone(source: str, statement: ast.stmt) -> str:
    """Python for one of a cell's statements, on the lines that it has in the cell."""
    lines = as_python(source).split("\n")[first_line(statement) - 1 : statement.end_lineno]
    # Other statements may share its first and last lines. Columns count bytes.
    lines[-1] = lines[-1].encode()[: statement.end_col_offset].decode()
    lines[0] = lines[0].encode()[statement.col_offset :].decode()
    return "\n" * (first_line(statement) - 1) + "\n".join(lines)
