"""The packages that a bundle installs, and those that it must carry because no index has them."""

import json
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from psetkit.base.text import fold
from psetkit.sandbox.readable import package_paths


@dataclass(frozen=True)
class Requirements:
    """`pins` holds every installed version. It binds only what `wanted` brings in."""

    wanted: list[str]
    pins: list[str]
    carried: dict[str, Path]  # by name, a package's folder or a module's file


def find_requirements(modules: Iterable[str], stated: Iterable[str]) -> Requirements:
    """What it takes to import these modules elsewhere, at the versions that are installed here."""
    # Of two with one name, the first on the import path is the one in use.
    installed = {found.name: found for found in reversed([*metadata.distributions()]) if found.name}
    local = {name for name, found in installed.items() if _is_local(found)} | {"psetkit"}
    providers = metadata.packages_distributions()
    wanted = {line for line in stated if not line.startswith(("#", "-"))}
    carried = {}
    for module in {name.partition(".")[0] for name in modules} - sys.stdlib_module_names:
        distributions = set(providers.get(module, ()))
        if distributions - local:
            wanted |= distributions - local
        elif paths := package_paths(module):
            carried[module] = Path(paths[0])
            for name in distributions:
                wanted |= {r for r in installed[name].requires or () if "extra ==" not in r}
    pins = [
        f"{name}=={found.version.partition('+')[0]}"  # An index has no local builds, such as +cpu.
        for name, found in installed.items()
        if name not in local
    ]
    # An index's package with a carried one's name would be a stranger's.
    ours = {fold(name) for name in (*local, *carried)}
    wanted = {line for line in wanted if fold(re.split(r"[^\w.-]", line)[0]) not in ours}
    return Requirements(sorted(wanted), sorted(pins), carried)


def _is_local(distribution: metadata.Distribution) -> bool:
    """Whether pip installed it from a folder or a repository. conda's packages also name one."""
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    by_conda = (distribution.read_text("INSTALLER") or "").strip() == "conda"
    return not by_conda and ("dir_info" in origin or "vcs_info" in origin)
