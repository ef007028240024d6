"""Sparing a command the imports that it will not use, which would take most of a short one."""

import atexit
import gc
import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

# At Python's thresholds, collecting garbage is two fifths of reading a large class.
COLLECT_AFTER = (100_000, 3, 3)


def start_quickly() -> None:
    """Set up this process, which must be one that runs a single command."""
    gc.set_threshold(*COLLECT_AFTER)
    atexit.register(gc.freeze)  # Spares the last collection.
    # jsonschema would spend most of a second on this grammar, which nbformat never uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    _import_nbgrader_by_parts()


def _import_nbgrader_by_parts() -> None:
    """Leave nbgrader's `__init__` until one of its own names is asked for.

    It loads four server extensions, and with them nbconvert and Jupyter's server.
    """
    spec = find_spec("nbgrader")
    if "nbgrader" in sys.modules or not (spec and (loader := spec.loader)):
        return
    package = sys.modules["nbgrader"] = module_from_spec(spec)

    def look_up(name: str) -> Any:
        if find_spec(f"nbgrader.{name}"):
            return import_module(f"nbgrader.{name}")
        vars(package).pop("__getattr__", None)
        loader.exec_module(package)
        return getattr(package, name)

    # Its modules read the version while they are being imported.
    version = import_module("nbgrader._version").__version__
    vars(package).update(__getattr__=look_up, __version__=version)
