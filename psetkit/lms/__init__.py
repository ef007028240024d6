"""What each LMS's names and files look like. Each has one adapter, and nothing else names it."""

from collections.abc import Collection

from psetkit.lms.adapter import Lms, is_work
from psetkit.lms.blackboard import Blackboard
from psetkit.lms.canvas import Canvas
from psetkit.lms.d2l import D2L
from psetkit.lms.moodle import Moodle
from psetkit.lms.plain import Plain

PLAIN = Plain()
# Canvas comes last and so loses a tie, since its names are the loosest.
SYSTEMS = (Moodle(), Blackboard(), D2L(), Canvas())
ADAPTERS = {lms.key: lms for lms in (*SYSTEMS, PLAIN)}
TITLES = {lms.key: lms.title for lms in SYSTEMS}


def recognise(paths: Collection[str]) -> Lms:
    """The LMS whose way of naming files fits most of the work, and at least half."""
    sample = [path for path in paths if is_work(path)] or list(paths)
    counts = {lms: lms.count_fitting(sample) for lms in SYSTEMS}
    best = max(counts, key=counts.__getitem__)
    return best if 2 * counts[best] >= len(sample) > 0 else PLAIN
