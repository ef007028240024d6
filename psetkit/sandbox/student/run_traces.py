"""Keeping one question's hidden tests from changing the answers to another."""

import dis
import random
import sys
from collections.abc import Iterator
from functools import partial
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from psetkit.sandbox.student.patching import when_imported

_CONSTANTS = (int, float, complex, str, bytes, type(None), type(...), range, np.generic, np.ufunc)
_CHANGES_GLOBALS = {dis.opmap[name] for name in ("STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR")}
# Through these, a call can leave a trace without touching a global variable.
_SIDE_DOORS = {"open", "save", "savefig", "dump", "to_csv", "write_text", "rcParams", "environ"}
_SIDE_DOORS |= {"globals", "setattr", "exec", "seterr", "chdir"}


class Chance:
    """The shared random generators, seeded so that a regrade draws the same numbers."""

    def __init__(self) -> None:
        random.seed(0)
        np.random.seed(0)
        when_imported("torch", _seed_torch)
        self._entropy = random.Random(0)
        np.random.bit_generator.randbits = self._entropy.getrandbits  # type: ignore[attr-defined]
        self._saved: list[tuple[Any, Any]] = []

    def save(self) -> None:
        """Note where each generator stands, unless that has been done since `restore`."""
        if self._saved:
            return
        self._saved = [
            (random.setstate, random.getstate()),
            (self._entropy.setstate, self._entropy.getstate()),
            (np.random.set_state, np.random.get_state()),
        ]
        if torch := sys.modules.get("torch"):
            self._saved.append((torch.set_rng_state, torch.get_rng_state()))
        else:
            self._saved.append((partial(when_imported, "torch"), _seed_torch))

    def restore(self) -> None:
        """Undo all that has been drawn since `save`."""
        for put_back, state in self._saved:
            put_back(state)
        self._saved = []


def _seed_torch(torch: Any) -> None:
    torch.default_generator.manual_seed(0)


def is_stateless(value: Any, folder: str, seen: set[int]) -> bool:
    """Whether using a value surely changes nothing: a constant, a library, or a function of those.

    `folder` holds the student's modules. Draws from the shared generators do not count, since
    `Chance` undoes them.
    """
    if id(value) in seen or isinstance(value, _CONSTANTS):
        return True
    seen.add(id(value))
    if isinstance(value, ModuleType):
        return not _is_own(vars(value), folder)
    if isinstance(value, BuiltinFunctionType):
        return isinstance(value.__self__, ModuleType | None)
    if isinstance(value, type):
        return not _is_own(getattr(sys.modules.get(value.__module__), "__dict__", {}), folder)
    if isinstance(value, FunctionType):
        parts = list(_parts(value, folder))
    elif type(value) is tuple:
        parts = list(value)
    else:
        return False
    return all(is_stateless(part, folder, seen) for part in parts)


def _is_own(namespace: dict[str, Any], folder: str) -> bool:
    is_notebook = namespace.get("__name__", "__main__") == "__main__"
    return is_notebook or str(namespace.get("__file__")).startswith(folder)


def _parts(function: FunctionType, folder: str) -> Iterator[Any]:
    """All that a function can reach. A bare object stands for what cannot be told."""
    yield from vars(function).values()
    if not _is_own(function.__globals__, folder):
        return
    if function.__closure__:
        yield object()
    yield from function.__defaults__ or ()
    yield from (function.__kwdefaults__ or {}).values()
    pending = [function.__code__]
    while pending:
        code = pending.pop()
        pending += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        if _CHANGES_GLOBALS.intersection(code.co_code[::2]) or _SIDE_DOORS & set(code.co_names):
            yield object()
        yield from (function.__globals__.get(name) for name in code.co_names)
