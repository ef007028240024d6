"""What each of a notebook's names rests on, and which error left it without its value."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from psetkit.model.code import is_stub, names_bound, names_read, one_import_each, statements
from psetkit.model.code_failure import Failure

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Statement:
    """A top-level statement, with the global names that it defines, reads and alters."""

    def __init__(self, node: ast.stmt) -> None:
        self.node = node
        self.binds = names_bound(node)
        self.is_stub = is_stub(node)
        self.is_import = isinstance(node, ast.Import | ast.ImportFrom)
        self.is_definition = isinstance(node, _DEFINITIONS)

    @cached_property
    def reads(self) -> set[str]:
        """The names that it reads, now or when its functions are called."""
        return names_read(self.node)

    @cached_property
    def alters(self) -> set[str]:
        """The names whose values it may change in place, as in `a.fit(x)` or `a[0] = x`."""
        return set() if self.is_definition else set(_altered(self.node))

    @cached_property
    def catches(self) -> bool:
        """Whether it can hide an error."""
        return any(isinstance(node, ast.Try) for node in ast.walk(self.node))


def _altered(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case ast.Expr(ast.Call(ast.Attribute() as target)):
                pass
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                target = node  # type: ignore[assignment]
            case _:
                continue
        root: ast.expr = target
        while isinstance(root, ast.Attribute | ast.Subscript | ast.Call):
            root = root.func if isinstance(root, ast.Call) else root.value
        if isinstance(root, ast.Name):
            yield root.id


@lru_cache(maxsize=512)
def analyse(source: str) -> list[Statement]:
    """A cell's statements, in the order and number in which the shell runs them."""
    return [Statement(node) for node in one_import_each(statements(source))]


@dataclass(frozen=True, eq=False)
class Step:
    """A statement in the cell at a position."""

    position: int
    statement: Statement


class Lineage:
    """Told of each statement as it runs, it traces a lost point back to the first error."""

    def __init__(self) -> None:
        self._steps: dict[str, list[Step]] = {}  # by name, the steps that made its present value
        self._failed: dict[str, Failure] = {}  # by name, the first error behind its last failure
        self._order: dict[Failure, int] = {}

    def succeeded(self, step: Step) -> None:
        """Note a statement that ran to its end."""
        statement = step.statement
        if not statement.is_stub:
            for name in statement.binds:
                self._failed.pop(name, None)
        self._add(step)

    def failed(self, step: Step, failure: Failure) -> Failure:
        """Note a statement that raised or was stopped. Returns the first error behind that."""
        first = self.first_error(failure, step.statement.reads)
        if failure.kind == "Stopped":
            # A long call may have been filling in any of the objects in its reach.
            reached = self.beneath(step.statement.reads)
            self._failed |= dict.fromkeys(filter(self._holds_data, reached), first)
        self.not_reached(step, first)
        return first

    def not_reached(self, step: Step, first: Failure) -> None:
        """Note a statement that did not do its work, because of this first error."""
        statement = step.statement
        self._order.setdefault(first, len(self._order))
        altered = filter(self._holds_data, statement.alters) if first.obstacle else ()
        self._failed |= dict.fromkeys([*statement.binds, *altered], first)
        for name in statement.binds:
            self._steps.setdefault(name, []).append(step)

    def steps(self, name: str) -> list[Step]:
        """The statements that made a name's present value, or tried to."""
        return self._steps.get(name, [])

    def beneath(self, names: Iterable[str]) -> set[str]:
        """These names, and all that their values or their functions' results rest on."""
        found, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += [read for step in self.steps(name) for read in step.statement.reads]
        return found

    def open_names(self, names: Iterable[str]) -> set[str]:
        """Those beneath these names that a later cell could give a new meaning: not libraries."""
        return {n for n in self.beneath(names) if n in self._failed or not self._is_module(n)}

    def awaited(self, failure: Failure, names: Iterable[str]) -> set[str]:
        """The names without a value that may have caused a failure in code that reads `names`."""
        unset = {name for name in self.beneath(names) if self._is_unset(name)}
        return unset | {failure.missing} if failure.missing else unset

    def failure_of(self, name: str) -> Failure | None:
        """The first error behind a name that has no value, or only an earlier one."""
        return self._failed.get(name if name in self._steps else "*")

    def first_error(self, failure: Failure, names: Iterable[str]) -> Failure:
        """The failure of code that reads `names`, or an earlier one that led to it."""
        if failure.obstacle:
            return failure
        if failure.missing:
            return self.failure_of(failure.missing) or failure
        return self._earliest(self.beneath(names)) or failure

    def obstacle_beneath(self, names: Iterable[str]) -> Failure | None:
        """An obstacle that may have spoilt these names' values, though they raise no error."""
        beneath = self.beneath(names)
        if not any(step.statement.catches for name in beneath for step in self.steps(name)):
            # A library that is missing would have raised, had it been needed.
            beneath = {name for name in beneath if not self._is_module(name)}
        first = self._earliest(beneath)
        return first if first and first.obstacle else None

    def _earliest(self, names: set[str]) -> Failure | None:
        errors = [self._failed[name] for name in names & self._failed.keys()]
        return min(errors, key=lambda e: (not e.obstacle, self._order[e]), default=None)

    def _add(self, step: Step) -> None:
        statement = step.statement
        surely_binds = isinstance(statement.node, ast.Assign | ast.AnnAssign)
        for name in statement.binds:
            afresh = surely_binds and name not in statement.reads
            if afresh or statement.is_definition or statement.is_import:
                self._steps[name] = []
            self._steps.setdefault(name, []).append(step)
        for name in filter(self._holds_data, statement.alters - statement.binds):
            self._steps[name].append(step)

    def _is_unset(self, name: str) -> bool:
        return name in self._failed or any(step.statement.is_stub for step in self.steps(name)[-1:])

    def _is_module(self, name: str) -> bool:
        return any(step.statement.is_import for step in self.steps(name)[-1:])

    def _holds_data(self, name: str) -> bool:
        last = [step.statement for step in self.steps(name)[-1:]]
        return any(not (made.is_import or made.is_definition) for made in last)
