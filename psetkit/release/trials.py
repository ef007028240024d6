"""The cells of each run in a proof: the solution, known answers, nonsense and stale numbers."""

import ast
import copy
from collections.abc import Collection, Iterator
from itertools import takewhile

from psetkit.authoring.build import Built
from psetkit.authoring.names import defined_by, needed_by
from psetkit.authoring.outline import starts_part
from psetkit.authoring.roles import Tag, tags
from psetkit.authoring.variants import with_answer
from psetkit.model.known import Known
from psetkit.model.code import is_placeholder, names_bound, names_defined, names_read, statements
from psetkit.model.edition import Edition
from psetkit.model.notebook import (
    Cell,
    Role,
    carries_points,
    grade_id,
    is_code,
    new_cell,
    role,
)

# What a nonsense function returns, in terms of its arguments.
NONSENSE = ("0", "1", "{first}", "{last} * 1000 + 0.5", "{total}")
# The tag on the check of an answer that only calls a nonsense function.
LATER_ANSWER = "later-answer"
_REMEMBER = "_solved = dict(globals())"
_RESTORE = """
for _name in globals().keys() - _solved.keys() - {"_solved", "_name"}:
    del globals()[_name]
globals().update({_name: _solved[_name] for _name in _solved.keys() - {"_solved"}})
"""
_REPLACE_IN_MODULE = """
import importlib as _importlib
_module = vars(_importlib.import_module({module!r}))
exec({text!r}, _module)
for _name in _module.keys() & globals().keys():
    if getattr(globals()[_name], "__module__", None) == {module!r}:
        globals()[_name] = _module[_name]
"""


def solved_cells(blank: list[Cell], built: Built) -> list[Cell]:
    """The blank's cells with the solutions in them."""
    solutions = built.solutions()
    return [
        cell | {"source": solutions[grade_id(cell)]} if role(cell) == Role.ANSWER else cell
        for cell in blank
    ]


def without_claims(cells: list[Cell]) -> list[Cell]:
    """The cells that students get."""
    return [cell for cell in cells if Tag.CLAIM not in tags(cell)]


def known_cells(
    solved: list[Cell], answers: dict[int, list[Known]], edition: Edition
) -> list[Cell]:
    """The solution, pausing at each of these places to try its known answers in turn."""
    cells: list[Cell] = []
    done = 0
    for index, known in answers.items():
        cell = solved[index]
        cells += [*_lead(solved, done, index), _code(_REMEMBER)]
        forget = _forget(defined_by(cell) - defined_by(*solved[:index]))
        for answer in known:
            variant = cell | {"source": with_answer(cell["source"], answer.text, edition)}
            cells += copy.deepcopy([forget, variant, *cells_to_judge(solved, index)])
        cells.append(_code(_RESTORE))
        done = index
    return cells


def cells_to_judge(solved: list[Cell], index: int) -> list[Cell]:
    """The code after an answer cell, as far as the last check of its question."""
    rest = [c for c in solved[index:] if is_code(c)]
    first = next((n for n, c in enumerate(rest) if carries_points(c)), 0)
    tail = rest[: first + 1] + list(takewhile(lambda c: role(c) != Role.ANSWER, rest[first + 1 :]))
    while len(tail) > 1 and not carries_points(tail[-1]):
        tail.pop()
    return tail[1:]


def nonsense_cells(
    solved: list[Cell], blank: list[Cell], modules: dict[str, tuple[str, str]]
) -> list[Cell]:
    """Each kind of nonsense in every function, with only the answers that call those functions.

    `modules` holds the solution and the stub of each module that students complete.
    """
    cells = []
    for returned in NONSENSE:
        code, names, functions = [], set[str](), set[str]()
        for file, (solution, stub) in modules.items():
            module = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            spoilt = [_as_nonsense(s, stub, returned) for s in statements(solution)]
            text = "\n".join(map(ast.unparse, filter(None, spoilt)))
            code.append(_code(_REPLACE_IN_MODULE.format(module=module, text=text)))
            names |= {module.partition(".")[0], *names_defined(text)}
        for cell, blank_cell in zip(solved, blank, strict=True):
            for statement in _answer_statements(cell):
                nonsense = _as_nonsense(statement, blank_cell["source"], returned)
                if nonsense or names & names_read(statement):
                    code.append(_code(ast.unparse(nonsense or statement)))
                    names |= names_bound(statement)
                if nonsense:
                    functions |= names_bound(statement)
        if checks := _checks_of(solved, names, of_modules=bool(modules)):
            direct = set(map(grade_id, _checks_of(solved, functions, of_modules=True)))
            for check in checks:
                check["metadata"]["tags"] = [] if grade_id(check) in direct else [LATER_ANSWER]
            answers = _answer_names(solved)
            cells += [_code(_RESTORE), _forget(answers & names), *code]
            cells += [_forget(answers - names), *checks]
    return [*_lead(solved), _code(_REMEMBER), *cells] if cells else []


def stale_cells(solved: list[Cell], solved_source: list[Cell]) -> list[Cell]:
    """Only the numbers that answer the source's edition, where this edition's are different."""
    names = _answer_names(solved)
    restore = f"""
import numbers as _numbers
_now = dict(globals())
for _name in {sorted(names)}:
    globals().pop(_name, None)
    if isinstance(_solved.get(_name), _numbers.Number) and _solved[_name] != _now.get(_name):
        globals()[_name] = _solved[_name]
"""
    return [
        *_lead(solved_source),
        _code(_REMEMBER),
        *_lead(solved),
        _code(restore),
        *_checks_of(solved, names),
    ]


def printed_cells(solved: list[Cell], answers: list[Known]) -> list[Cell]:
    """Only the chapter's figures. Two figures for one name are tried in separate rounds."""
    rounds: list[str] = []
    for answer in answers:
        names = names_defined(answer.text)
        free = (n for n, code in enumerate(rounds) if not names & names_defined(code))
        if (index := next(free, None)) is None:
            rounds.append(answer.text)
        else:
            rounds[index] += f"\n{answer.text}"
    cells = _lead(solved)
    for code in rounds:
        cells += [_forget(_answer_names(solved)), _code(code)]
        cells += _checks_of(solved, names_defined(code))
    return cells


def _lead(solved: list[Cell], start: int = 0, end: int | None = None) -> list[Cell]:
    """The solution's code between two places, without its checks and the cells that only draw."""
    lead = []
    for index, cell in enumerate(solved[start:end], start):
        if is_code(cell) and role(cell) not in (Role.CHECK, Role.TEST):
            draws = role(cell) == Role.OPEN and "plt.show()" in cell["source"]
            if not draws or any(defined_by(cell) & needed_by(c) for c in solved[index + 1 :]):
                lead.append(_code(cell["source"]))
    return lead


def _checks_of(solved: list[Cell], names: Collection[str], of_modules: bool = False) -> list[Cell]:
    """The hidden tests of the answers that define any of these names. No visible check runs.

    `of_modules` adds the checks that have no answer cell, whose answers must be in a module.
    """
    checks = []
    answers: list[Cell] = []
    is_checked = False
    for cell in solved:
        is_answer = role(cell) == Role.ANSWER and is_code(cell)
        if is_checked and (is_answer or starts_part(cell)):
            answers, is_checked = [], False
        if is_answer:
            answers.append(cell)
        elif role(cell) == Role.CHECK:
            is_checked = True
            is_tried = not defined_by(*answers).isdisjoint(names) if answers else of_modules
            if is_tried and Tag.FREE_POINTS not in tags(cell):
                checks.append(copy.deepcopy(cell) | {"source": ""})
    return checks


def _answer_names(solved: list[Cell]) -> set[str]:
    answers = [cell for cell in solved if role(cell) == Role.ANSWER]
    supplied = [cell for cell in solved if role(cell) == Role.GIVEN]
    return defined_by(*answers) - defined_by(*supplied)


def _answer_statements(cell: Cell) -> Iterator[ast.stmt]:
    if role(cell) == Role.ANSWER and is_code(cell):
        yield from (s for s in statements(cell["source"]) if not is_placeholder(s))


def _as_nonsense(statement: ast.stmt, stub: str, returned: str) -> ast.stmt | None:
    """A function or class with nonsense in place of the bodies that students write, if any."""
    supplied = {ast.dump(n) for s in statements(stub) for n in _functions(s)}
    statement = copy.deepcopy(statement)
    written = [function for function in _functions(statement) if ast.dump(function) not in supplied]
    for function in written:
        arguments = [a.arg for a in function.args.args if a.arg != "self"] or ["0"]
        value = returned.format(first=arguments[0], last=arguments[-1], total=" + ".join(arguments))
        function.body = ast.parse("pass" if function.name == "__init__" else f"return {value}").body
    return statement if written else None


def _functions(statement: ast.stmt) -> list[ast.FunctionDef]:
    body = statement.body if isinstance(statement, ast.ClassDef) else [statement]
    return [node for node in body if isinstance(node, ast.FunctionDef)]


def _forget(names: Collection[str]) -> Cell:
    return _code(f"[globals().pop(name, None) for name in {sorted(names)}];")


def _code(source: str) -> Cell:
    return new_cell("code", source, Role.OPEN)
