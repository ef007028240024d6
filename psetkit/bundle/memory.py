"""Measuring the memory that a bundle needs, by having it grade the solution."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from psetkit.base.errors import PsetError
from psetkit.base.files import MB

_SAMPLE_SECONDS = 0.2


def prove_and_measure(source: Path) -> int:
    """Run the proof as `setup.sh` does. Returns the most megabytes that its processes held."""
    search = filter(None, [str(source / "packages"), os.environ.get("PYTHONPATH")])
    with tempfile.TemporaryFile() as errors:
        process = psutil.Popen(
            [sys.executable, "-P", "-m", "psetkit.bundle.run", "prove", source],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search)},
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        peak, code = 0, None
        while code is None:
            peak = max(peak, _held(process))
            with suppress(psutil.TimeoutExpired):
                code = process.wait(_SAMPLE_SECONDS)
        if code:
            errors.seek(0)
            raise PsetError(f"No bundle was written. {errors.read().decode(errors='replace')}")
    return peak // MB


def _held(process: psutil.Process) -> int:
    """Each process's own pages, and once the pages that the forks share."""
    own = shared = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                memory = member.memory_full_info()
                own += memory.uss
                shared = max(shared, memory.rss - memory.uss)
    return own + shared
