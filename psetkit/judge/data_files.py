"""The working folder of hidden tests, in which a relative path finds a data file."""

import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from psetkit.base.files import overlay, regular_files


@contextmanager
def among_files(tests: Path, support: dict[str, Path], inside: str | None = None) -> Iterator[None]:
    """Work in a folder of links to the set's files, and over them to the tests' own."""
    own = regular_files(tests, follow_links=True)
    files = {name: path.absolute() for name, path in overlay(support, own).items()}
    with tempfile.TemporaryDirectory(prefix="psetkit-tests-", dir=inside) as folder:
        for name, path in files.items():
            link = Path(folder, name)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(path)
        with chdir(folder):
            yield
