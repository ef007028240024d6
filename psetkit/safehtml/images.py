"""Picture files as data URLs, for Markdown that names them by their paths."""

import base64
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from psetkit.base.files import MB

MAX_IMAGE_MB = 20  # of the files that one notebook shows, together
_TYPES = {".jpg": "jpeg", ".svg": "svg+xml"} | {f".{t}": t for t in ("png", "jpeg", "gif", "webp")}


class ImageFiles:
    """The pictures among some files. Each is read only when a text names it."""

    def __init__(self, files: Mapping[str, Path], megabytes: float = MAX_IMAGE_MB) -> None:
        self._files = {n: path for n, path in files.items() if Path(n).suffix.lower() in _TYPES}
        self._bytes_left = megabytes * MB

    def data_url(self, address: str) -> str | None:
        """The picture that an address means, if it is here and there is room for it."""
        name = next(self._meant(address), None)
        if name is None or (size := self._files[name].stat().st_size) > self._bytes_left:
            return None
        self._bytes_left -= size
        content = base64.b64encode(self._files[name].read_bytes()).decode()
        return f"data:image/{_TYPES[Path(name).suffix.lower()]};base64,{content}"

    def _meant(self, address: str) -> Iterator[str]:
        """An LMS drops folders, and a laptop ignores case, so the file's own name may do."""
        path = PurePosixPath(address.replace("\\", "/"))
        if str(path) in self._files:
            yield str(path)
        alike = [n for n in self._files if PurePosixPath(n).name.lower() == path.name.lower()]
        if len(alike) == 1 and "://" not in address:
            yield alike[0]
