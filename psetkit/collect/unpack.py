"""One student's files, written to a scratch folder under their own names."""

import os
import shutil
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from psetkit.base.errors import PsetError
from psetkit.base.files import MAX_DEPTH, MB
from psetkit.collect.archive import Member, excess, open_zip, zip_members
from psetkit.collect.download import Submitter
from psetkit.course.timestamp import SECRET, TIMESTAMP
from psetkit.lms import PLAIN, recognise
from psetkit.lms.adapter import Label

UPLOAD_FILES = 2000
UPLOAD_MB = 256
# nbgrader trusts these, so a student's own file never gets one of the names.
RESERVED = (TIMESTAMP, SECRET)


class WholeClass(PsetError):
    """An LMS's download was found where one student's zip was expected."""


@dataclass
class Budget:
    """What is left for the zips that students uploaded, all together."""

    megabytes: float


@dataclass
class Unpacked:
    """A student's files in a scratch folder. `label` is that of the latest notebook."""

    folder: Path
    label: Label
    notes: list[str] = field(default_factory=list)
    notebooks: set[str] = field(default_factory=set)
    _files: set[str] = field(default_factory=lambda: set(RESERVED))
    _folders: set[str] = field(default_factory=set)

    def has(self, name: str) -> bool:
        """Whether a file of this name is there already."""
        return name.casefold() in self._files

    def claim(self, name: str) -> Path:
        """A place for a file that no other has, even where letter case is ignored."""
        *folders, last = (_short(part) for part in name.split("/")[-MAX_DEPTH:])
        parent = ""
        for folder in folders:
            parent = self._free(parent + folder, self._files) + "/"
            self._folders.add(parent[:-1].casefold())
        free = self._free(parent + last, self._files, self._folders)
        self._files.add(free.casefold())
        if free != name:
            self.notes.append(f"{name} is kept as {free}.")
        if _is_notebook(free):
            self.notebooks.add(free)
        return self.folder / free

    @staticmethod
    def _free(name: str, *taken: set[str]) -> str:
        stem, suffix = os.path.splitext(name)  # noqa: PTH122
        options = (name if n == 1 else f"{stem} ({n}){suffix}" for n in count(1))
        return next(o for o in options if not any(o.casefold() in names for names in taken))


def unpack_attempts(submitter: Submitter, folder: Path, notebooks: int, budget: Budget) -> Unpacked:
    """Unpack the latest attempt. If it lacks notebooks, earlier ones make up the number."""
    work = Unpacked(folder, submitter.labels[0])
    work.notes += dict.fromkeys(label.note for label in submitter.labels if label.note)
    folder.mkdir(parents=True)
    for age, attempt in enumerate(submitter.attempts):
        if age and len(work.notebooks) >= notebooks:
            break
        # Loose files come first, so that they keep their names.
        wanted = [
            (label, member) for label, member in attempt if not (age and work.has(label.file))
        ]
        before = len(work.notebooks)
        for label, member in sorted(wanted, key=lambda pair: _is_zip(pair[0].file)):
            undated = not work.notebooks
            if not (_is_zip(label.file) and _unzip(work, label, member, budget)):
                member.copy_to(work.claim(label.file))
            if undated and work.notebooks:
                work.label = label
        if age and len(work.notebooks) > before:
            time = attempt[0][0].time
            work.notes.append(f"the latest attempt lacks a notebook, so that of {time} is used.")
    if not work.notebooks:
        work.notes.append("no notebook was handed in.")
    elif len(work.notebooks) > notebooks + 1 and not work.label.prefix:
        work.notes.append(f"has {len(work.notebooks)} notebooks. Are they all one student's?")
    return work


def _unzip(work: Unpacked, label: Label, upload: Member, budget: Budget) -> bool:
    """Unpack an upload that holds a notebook. False means that the zip itself is to be kept."""
    with TemporaryDirectory(dir=work.folder.parent) as scratch:
        packed = Path(scratch, "packed", _short(PurePosixPath(label.file).name))
        upload.copy_to(packed)
        try:
            with open_zip(packed) as archive:
                everything = zip_members(archive)
                members = [member for member in everything if member.open]
                notebooks = [member for member in members if _is_notebook(member.path)]
                if not notebooks:
                    return False
                if not label.prefix and _is_a_class([member.path for member in notebooks]):
                    raise WholeClass(f"{label.file} is a class's download: collect it by itself.")
                limits = UPLOAD_FILES, min(UPLOAD_MB, budget.megabytes)
                if too_much := excess(members, *limits):
                    members = notebooks
                if still_too_much := excess(members, *limits):
                    raise PsetError(still_too_much)
                budget.megabytes -= sum(member.size for member in members) / MB
                for number, member in enumerate(members):
                    member.copy_to(Path(scratch, str(number)))
        except WholeClass:
            raise
        except (PsetError, ValueError, OSError) as error:
            work.notes.append(f"{label.file} is left packed. {error}")
            return False
        outer = len(os.path.commonprefix([m.path.split("/")[:-1] for m in notebooks]))  # noqa: RUF071
        wrapper = "".join(f"{part}/" for part in notebooks[0].path.split("/")[:outer])
        for number, member in enumerate(members):
            target = work.claim(member.path.removeprefix(wrapper))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(Path(scratch, str(number)), target)
    work.notes += [f"{m.path} is a link, and is left out." for m in everything if not m.open]
    if too_much:
        work.notes.append(f"only the notebooks of {label.file} are unpacked. {too_much}")
    return not too_much


def _is_a_class(paths: list[str]) -> bool:
    lms = recognise(paths)
    return lms is not PLAIN and len({label.user for p in paths if (label := lms.read_path(p))}) > 1


def _is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _short(part: str) -> str:
    """Within the 255 bytes that file systems allow. Cutting a prefix off can leave `..`."""
    if len(part.encode()) > 200:
        part = part.encode()[:150].decode(errors="ignore") + part[-10:]
    return part if part.strip(".") else "_"
