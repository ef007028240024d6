"""`nbgrader collect`, without following the links that a student may leave in the exchange."""

import tempfile
from logging import Logger
from pathlib import Path

from nbgrader.exchange.default import ExchangeCollect

from psetkit.files import copy_files, regular_files


class CollectWithoutLinks(ExchangeCollect):
    """nbgrader's own would copy a link's target, such as the solutions, as the student's work."""

    def do_copy(self, src: str, dest: str, log: Logger | None = None) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            copy_files(regular_files(Path(src)), Path(scratch, "work"))
            super().do_copy(f"{scratch}/work", dest, log)
