"""Moving format 1's files out of `.psetkit/`. `gradebook.migration` takes in what they held."""

from pathlib import Path

import msgspec

from psetkit.base.errors import PsetError
from psetkit.base.files import write_whole
from psetkit.model.edition import holder_key
from psetkit.model.formats import FORMAT, refuse_newer


def copies_folder(records: Path) -> Path:
    """Where the upgrade keeps all that it replaces."""
    return records / "format-1"


def move_to_copies(records: Path, name: str) -> None:
    """Move one of format 1's files or folders, unless it has been moved before."""
    old, copy = records / name, copies_folder(records) / name
    if old.exists() and not copy.exists():
        copy.parent.mkdir(exist_ok=True)
        old.rename(copy)


def upgrade_editions(records: Path, editions: Path) -> None:
    """Put past editions where they are committed with the course, with no student's id in them."""
    for path in records.glob("editions/*.json"):
        try:
            history = msgspec.json.decode(path.read_bytes())
            refuse_newer(history["format"], str(path))
            for past in history["past"]:
                past["holders"] = sorted(map(holder_key, past["holders"]))
        except (msgspec.DecodeError, KeyError, TypeError) as error:
            raise PsetError(f"{path} is damaged ({error}). Restore it from a backup.") from error
        if (history["draws"] or history["past"]) and not (editions / path.name).exists():
            write_whole(editions / path.name, msgspec.json.encode(history | {"format": FORMAT}))
    move_to_copies(records, "editions")
