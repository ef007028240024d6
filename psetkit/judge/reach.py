"""Which of the hidden tests' code each question rests on, so that a regrade judges only those.

Code is followed by its bare names, across all modules. That finds too much, never too little.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from psetkit.base.files import digest_files, digest_text
from psetkit.model.code import names_bound, one_import_each
from psetkit.model.skeleton import scoring_source

# With one of these, code can reach a name that it does not spell out.
_REACHES_ALL = {"globals", "vars", "eval", "exec", "import_module", "__import__", "__dict__"}
_READ_BY_PYTEST = ("pytest_", "pytestmark", "collect_ignore", "setup_", "teardown_")
_SHARED_GENERATORS = {"random", "torch"}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MUTABLE = (ast.Call, ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)


@dataclass(eq=False)
class _Unit:
    """A top-level statement, or a test's decorators."""

    text: str
    binds: set[str]
    words: set[str]
    calls_on_import: set[str]  # the words of whatever it calls as its module is imported
    is_mutable: bool = False  # it makes a value that other code could change
    concerns_all: bool = False


class Reach:
    """The tests' files, read as a graph of statements."""

    def __init__(self, files: dict[str, Path]) -> None:
        modules = {name: path for name, path in files.items() if path.suffix == ".py"}
        stems = {path.stem for path in modules.values()}
        self._units = [u for name, path in modules.items() for u in _units(name, path, stems)]
        self._by_name: dict[str, list[_Unit]] = defaultdict(list)
        for unit in self._units:
            for name in unit.binds:
                self._by_name[name].append(unit)
        self._data = digest_files({n: path for n, path in files.items() if n not in modules})
        self._may_change = {
            unit: self._state(self._closure(unit.calls_on_import), unit.calls_on_import)
            for unit in self._units
            if unit.calls_on_import
        }

    def digest(self, tests: Iterable[str]) -> str:
        """A hash of all that can change the outcome of the tests with these top-level names."""
        reached = {unit for unit in self._units if unit.concerns_all}
        words = set(tests)
        while True:
            words.update(*(unit.words for unit in reached))
            reached |= self._closure(words)
            # `B = rng.normal()` depends on the `A = rng.normal()` above it.
            state = self._state(reached, words)
            sharing = {unit for unit, changed in self._may_change.items() if changed & state}
            if sharing <= reached:
                return digest_text(self._data, [u.text for u in self._units if u in reached])[:24]
            reached |= sharing

    def _closure(self, words: set[str]) -> set[_Unit]:
        reached, seen, pending = set[_Unit](), set[str](), list(words)
        while pending:
            if (word := pending.pop()) in _REACHES_ALL:
                return set(self._units)
            if word not in seen:
                seen.add(word)
                for unit in self._by_name.get(word, ()):
                    reached.add(unit)
                    pending += unit.words
        return reached

    @staticmethod
    def _state(units: set[_Unit], words: set[str]) -> set[str]:
        """The names of the values that this code reaches and could change."""
        generators = _SHARED_GENERATORS & words.union(*(unit.words for unit in units))
        return generators.union(*(unit.binds for unit in units if unit.is_mutable))


def _units(file: str, path: Path, stems: set[str]) -> Iterator[_Unit]:
    source = scoring_source(path.read_text("utf-8-sig", errors="replace"))
    try:
        body = one_import_each(ast.parse(source).body)
    except (SyntaxError, ValueError):
        yield _Unit(source, set(), set(), set(), concerns_all=True)
        return
    aliases = {
        alias.asname or alias.name: alias.name.rpartition(".")[2]
        for statement in body
        if isinstance(statement, ast.Import | ast.ImportFrom)
        for alias in statement.names
        if alias.name.rpartition(".")[2] in stems
    }
    for statement in body:
        if _is_inert(statement):
            continue
        words = _words(statement, aliases)
        binds = names_bound(statement) | {f"all of {path.stem}"}
        unit = _Unit(f"{file}: {ast.dump(statement)}", binds, words, set())
        if isinstance(statement, _DEFINITIONS):
            opening = [*statement.decorator_list, *_defaults(statement)]
            at_import = set().union(*(_words(part, aliases) for part in opening))
            if statement.name.startswith("test"):
                text = f"{file}: {[ast.dump(part) for part in opening]}"
                yield _Unit(text, set(), at_import, at_import)
            else:
                unit.calls_on_import = words if isinstance(statement, ast.ClassDef) else at_import
            if "fixture" in at_import:
                unit.binds |= at_import - {"fixture", "pytest"}  # It may be given another name.
            unit.concerns_all = "autouse" in at_import
        elif _assigns_names(statement):
            nodes = list(ast.walk(statement))
            unit.is_mutable = any(isinstance(node, _MUTABLE) for node in nodes)
            if any(isinstance(node, ast.Call) for node in nodes):
                unit.calls_on_import = words
        else:
            unit.concerns_all = "*" in binds or not isinstance(
                statement, ast.Import | ast.ImportFrom
            )
        unit.concerns_all |= any(name.startswith(_READ_BY_PYTEST) for name in binds)
        yield unit


def _words(code: ast.AST, modules: dict[str, str]) -> set[str]:
    """Each name, attribute, argument and quoted name. A module used whole stands for all of it."""
    words: set[str] = set()
    dotted: set[ast.AST] = set()
    for node in ast.walk(code):
        match node:
            case ast.Attribute(value, name):
                dotted.add(value)
                words.add(name)
            case ast.Name(name, ast.Load()) if name in modules and node not in dotted:
                words |= {name, f"all of {modules[name]}"}
            case ast.Name(name, ast.Load()) | ast.arg(name) | ast.alias(name):
                words.add(name)
            case ast.keyword(str(name)) | ast.Constant(str(name)) if name.isidentifier():
                words.add(name)
    return words


def _defaults(definition: ast.stmt) -> list[ast.expr]:
    if not isinstance(definition, ast.FunctionDef | ast.AsyncFunctionDef):
        return []
    return [*definition.args.defaults, *filter(None, definition.args.kw_defaults)]


def _assigns_names(statement: ast.stmt) -> bool:
    stored = (n for n in ast.walk(statement) if isinstance(getattr(n, "ctx", None), ast.Store))
    in_place = any(isinstance(node, ast.Attribute | ast.Subscript) for node in stored)
    return isinstance(statement, ast.Assign | ast.AnnAssign) and not in_place


def _is_inert(statement: ast.stmt) -> bool:
    """Whether this is a docstring, or runs only when its module is run as a script."""
    if isinstance(statement, ast.If) and not statement.orelse:
        return ast.unparse(statement.test) == "__name__ == '__main__'"
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
