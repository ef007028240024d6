"""What the server keeps in memory: the course, and a room for each assignment."""

import threading
from collections import defaultdict
from contextlib import suppress

from psetkit.base.errors import PsetError
from psetkit.course import Course
from psetkit.course.settings import CONFIG_FILE
from psetkit.pages.cells import CellRenderer
from psetkit.pages.questions import Asked
from psetkit.serve.jobs import Jobs
from psetkit.serve.pile import Answer, Contents, Pile
from psetkit.serve.snapshot import Follower, Snapshot


class Room:
    """One assignment's running steps, its class, and the answers to its written questions."""

    def __init__(self, site: "Site", assignment: str) -> None:
        self._site, self.assignment = site, assignment
        self.jobs = Jobs()
        self.render = CellRenderer(site.course.release(assignment))
        self._rendering = ""
        self._follower = Follower(assignment)
        contents = Contents(assignment)
        self._piles: dict[str, Pile] = defaultdict(lambda: Pile(contents))
        self._lock = threading.Lock()

    @property
    def course(self) -> Course:
        """The course, as it is now configured."""
        return self._site.course

    def snapshot(self, whole: bool = False) -> Snapshot:
        """The class as it now is. A page that shows statuses or totals needs a `whole` reading."""
        snapshot = self._follower.snapshot(self.course, whole)
        if snapshot.results_version != self._rendering:  # A new release may have new images.
            self.render = CellRenderer(self.course.release(self.assignment))
            self._rendering = snapshot.results_version
        return snapshot

    def pile(self, question: Asked) -> Pile:
        """A written question's pile."""
        with self._lock:
            return self._piles[question.name]

    def answers(self, snapshot: Snapshot, question: Asked) -> dict[str, Answer]:
        """A written question's answers by key, in the order of marking."""
        return self.pile(question).answers(self.course, snapshot, question)

    def prepare(self) -> None:
        """Read and order the answers that await marks, before a marker asks for them."""
        snapshot = self.snapshot()
        for question in snapshot.questions:
            if question.manual and snapshot.progress(question).waiting:
                self.answers(snapshot, question)


class Site:
    """The course that is served."""

    def __init__(self, course: Course) -> None:
        self._course, self._config_file = course, course.root / CONFIG_FILE
        self._configured = self._config_file.stat().st_mtime_ns
        self._rooms: dict[str, Room] = {}
        self._lock = threading.RLock()

    @property
    def course(self) -> Course:
        """The course, opened again once its configuration has changed."""
        with self._lock:
            if (configured := self._config_file.stat().st_mtime_ns) != self._configured:
                self._course, self._configured = Course.open(self._course.root), configured
            return self._course

    def room(self, assignment: str) -> Room:
        """The room of an assignment that the course has."""
        with self._lock:
            if assignment not in self._rooms:
                self._rooms[assignment] = Room(self, assignment)
            return self._rooms[assignment]

    def prepare(self) -> None:
        """Prepare every room. A page that meets the same fault will report it."""
        for assignment in self.course.assignments():
            with suppress(PsetError):
                self.room(assignment).prepare()
