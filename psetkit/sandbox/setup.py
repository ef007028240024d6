"""All that the template is told. Students inherit its memory, so none of this is secret."""

from dataclasses import dataclass

from psetkit.model.limits import Limits


@dataclass(frozen=True)
class SandboxSetup:
    """What to import, what a student may use and read, and where the judge listens."""

    modules: list[str]
    packages: list[str]
    preload: str
    givens: dict[str, object]
    limits: Limits
    confined: bool
    private_paths: list[str]
    scratch_root: str
    judge_entry: str  # `module:function`, imported only once the judge has been forked
    judge_fds: list[int]
