"""Finding what a name holds, the same way in the notebook and in the judge."""

import pkgutil
from collections.abc import Mapping
from functools import reduce
from importlib.util import find_spec
from types import ModuleType
from typing import Any


def look_up(names: Mapping[str, Any], dotted: str) -> Any:
    """What `area`, `model.coef_` or `my_module.sharpe` holds, or `...` if it is not defined.

    A module need not have been imported.
    """
    head, *path = dotted.split(".")
    found = names.get(head, ...)
    is_module = isinstance(found, ModuleType) and found.__name__ == head
    if path and (is_module or (head not in names and find_spec(head))):
        return pkgutil.resolve_name(dotted)
    return found if found is ... else reduce(getattr, path, found)
