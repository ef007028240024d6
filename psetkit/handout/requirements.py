"""What students must install: the course's own list, and whatever else the handout imports."""

import re
import sys
from collections.abc import Iterable, Mapping
from importlib.metadata import packages_distributions
from pathlib import Path, PurePath

from psetkit.base.text import fold
from psetkit.model.code import imports


def requirements(stated: list[str], imported: Iterable[str], files: Mapping[str, Path]) -> str:
    """The text of `requirements.txt`. `files` are the handout's own, which nobody installs."""
    lines = list(stated)
    named = {fold(re.split(r"[^\w.-]", line.strip())[0]) for line in lines}
    local = {
        PurePath(part).stem for name in files for part in PurePath(name).parts if _is_code(name)
    }
    modules = {name.partition(".")[0] for name in imported}
    wanted = modules - local - sys.stdlib_module_names - {"__main__"}
    providers = packages_distributions() if wanted else {}
    for module in sorted(wanted):
        packages = set(providers.get(module, ()))
        if named & set(map(fold, packages or [module])):
            continue
        if len(packages) == 1:
            lines += packages
            named.add(fold(lines[-1]))
        else:
            # A guess could name a stranger's package.
            lines.append(f"# The notebook also imports {module}. Ask which package provides it.")
    return "".join(f"{line}\n" for line in lines)


def imports_of_modules(files: Mapping[str, Path]) -> list[str]:
    """What the `.py` files among these import."""
    sources = (path.read_text("utf-8-sig", "replace") for n, path in files.items() if _is_code(n))
    return [module for source in sources for module in imports(source)]


def _is_code(name: str) -> bool:
    return name.endswith(".py")
