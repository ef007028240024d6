"""Sparing a command the imports that it will not use, which would take most of a short one."""

import atexit
import gc
import importlib
import sys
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
    _import_by_parts("nbgrader")


def _import_by_parts(name: str) -> None:
    """Leave a package's `__init__` until one of its own names is asked for.

    nbgrader's loads four server extensions, and with them nbconvert and Jupyter's server.
    """
    spec = find_spec(name)
    if name in sys.modules or not (spec and (loader := spec.loader)):
        return
    package = sys.modules[name] = module_from_spec(spec)

    def look_up(attribute: str) -> Any:
        if find_spec(f"{name}.{attribute}"):
            return importlib.import_module(f"{name}.{attribute}")
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = look_up
