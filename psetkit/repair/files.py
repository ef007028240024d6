"""The files that a notebook runs beside: ours, the student's, and their copies of our modules."""

import filecmp
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from psetkit.base.files import overlay
from psetkit.base.text import listed
from psetkit.model.result import Flag

# What a browser, an LMS or Jupyter adds to a second file of the same name.
_COPY = r"([ _-]*(\(\d+\)|\d+|copy ?\d*))*\.py(\.txt)?"


@dataclass
class Arranged:
    """`completed` holds the student's changed copies of the modules that were released as stubs."""

    files: dict[str, Path] = field(default_factory=dict)
    completed: dict[str, Path] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)


def arrange_files(
    handed_in: dict[str, Path], notebook: str, support: dict[str, Path], modules: list[str]
) -> Arranged:
    """Lay our files over the student's, except `modules`. `notebook` is the graded file's name."""
    folder = f"{PurePosixPath(notebook).parent}/"
    beside = {n.removeprefix(folder): path for n, path in handed_in.items() if n.startswith(folder)}
    theirs = overlay(handed_in, beside)
    arranged = Arranged()
    for module in modules:
        _choose_copy(module, support[module], theirs, arranged)
    arranged.files = overlay(theirs, support | arranged.completed)
    replaced = [
        name
        for name, path in theirs.items()
        if name in support and name not in modules and not _same(path, support[name])
    ]
    if replaced:
        arranged.repairs.append(
            f"The released copy of {listed(replaced)} was used in place of yours, which differs."
        )
    return arranged


def _choose_copy(module: str, stub: Path, theirs: dict[str, Path], arranged: Arranged) -> None:
    named = re.compile(re.escape(PurePosixPath(module).stem) + _COPY, re.IGNORECASE)
    copies = [name for name in theirs if named.fullmatch(PurePosixPath(name).name)]
    copies.sort(key=lambda name: (name != module, len(name)))
    if not copies:
        text = f"{module} was not handed in, so the released stub was graded."
        arranged.repairs.append(text)
        arranged.flags.append(Flag("Missing module", text))
    changed = [name for name in copies if not _same(theirs[name], stub)]
    if not changed:
        return
    chosen = changed[0]
    arranged.completed[module] = theirs[chosen]
    if chosen != module:
        arranged.repairs.append(f"The file {chosen} was graded in place of {module}.")
    if rivals := [name for name in changed if not _same(theirs[name], theirs[chosen])]:
        text = f"{chosen} was graded, but {listed(rivals)} holds different work."
        arranged.flags.append(Flag("Two versions", text))


def _same(one: Path, other: Path) -> bool:
    """Whether two files are alike but for the line endings that Windows and git change."""
    sizes = sorted(path.stat().st_size for path in (one, other))
    if sizes[0] == sizes[1] or sizes[1] > 2 * sizes[0]:
        return filecmp.cmp(one, other, shallow=False)
    return one.read_bytes().splitlines() == other.read_bytes().splitlines()
