"""What student code may read: Python, the system's libraries, and the course's packages."""

import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

# Never a prefix as a whole: nbgrader's exchange is in share/, and Jupyter's tokens are in etc/.
_BELOW_A_PREFIX = ("bin", "lib", "lib64", "libexec", "pyvenv.cfg")
_SHARED = ("fonts", "fontconfig", "locale", "zoneinfo")
_SYSTEM = (
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/os-release",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup/cpu.max",
    "/sys/fs/cgroup/cpu",
)


def readable_paths(packages: Iterable[str], private_paths: Iterable[str]) -> list[Path]:
    """Existing paths that hold no private one. A package in a checkout is granted by itself."""
    prefixes = [Path(prefix) for prefix in ("/", "/usr", "/usr/local", sys.prefix, sys.base_prefix)]
    wanted: list[str | Path] = [
        *(prefix / name for prefix in prefixes for name in _BELOW_A_PREFIX),
        *(prefix / "share" / name for prefix in prefixes for name in _SHARED),
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")),
        *site.getsitepackages(),
        *([site.getusersitepackages()] if site.ENABLE_USER_SITE else []),
        *_SYSTEM,
        *(path for name in packages for path in package_paths(name)),
    ]
    private = [Path(path).resolve() for path in private_paths]
    existing = {Path(path).resolve() for path in wanted if Path(path).exists()}
    return sorted(
        granted for path in outermost(existing) for granted in _around(path, private, existing)
    )


def outermost(paths: Iterable[Path]) -> list[Path]:
    """The paths that are not inside another of them."""
    every = set(paths)
    return sorted(path for path in every if every.isdisjoint(path.parents))


def package_paths(name: str) -> list[str]:
    """A package's folders, or a module's file."""
    spec = importlib.util.find_spec(name)
    if spec is None:
        return []
    if spec.submodule_search_locations:
        return list(spec.submodule_search_locations)
    return [spec.origin] if spec.origin and spec.has_location else []


def _around(path: Path, private: list[Path], wanted: set[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder with something private in it is granted piecemeal."""
    if path in private:
        inside = {other for other in wanted if path in other.parents}
        yield from (granted for other in inside for granted in _around(other, private, inside))
    elif any(path in secret.parents for secret in private):
        children = (child for child in path.iterdir() if not child.is_symlink())
        yield from (granted for child in children for granted in _around(child, private, wanted))
    else:
        yield path
