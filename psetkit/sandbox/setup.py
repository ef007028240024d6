"""All that the template is told. Students inherit its memory, so none of this is secret."""

from dataclasses import dataclass, field

from psetkit.model.limits import Limits

LANDLOCK = "Landlock"


@dataclass(frozen=True)
class HeadStart:
    """What a template does first. It can be remembered, and done before the course is read."""

    modules: list[str]
    preload: str
    givens: dict[str, str]  # as Python literals
    limits: Limits


@dataclass(frozen=True)
class SandboxSetup:
    """What to import, what a student may use and read, and where the judge listens."""

    modules: list[str]
    packages: list[str]
    preload: str
    slow_imports: list[str]  # libraries that answers use, loaded when the first run asks for them
    givens: dict[str, str]
    limits: Limits
    confined: bool
    course_paths: list[str]  # the course's folder, and any part of it that is kept elsewhere
    personal_paths: list[str]  # private too, but not ours to change: the home, the exchange
    shared_folders: list[str]
    records: str  # a folder of the course, for the canary and the cache
    judge_entry: str  # `module:function`, imported only once the judge has been forked
    trusted: bool = False  # the instructor's own code, which runs unconfined where it must
    short_runs: bool = False  # the runs may all end before they need the slow imports
    scratch_root: str = ""
    judge_fds: list[int] = field(default_factory=list)

    @property
    def head_start(self) -> HeadStart:
        """The part of this setup that an early template needs."""
        return HeadStart(self.modules, self.preload, self.givens, self.limits)

    @property
    def private_paths(self) -> list[str]:
        """Everything that student code must not read."""
        return [*self.course_paths, *self.personal_paths, self.scratch_root]


@dataclass(frozen=True)
class ConfinementReport:
    """How the template confines students, and why each better way failed."""

    method: str  # empty if no way was proved
    failures: list[str]
