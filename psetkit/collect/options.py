"""What collecting is asked for."""

from dataclasses import dataclass
from pathlib import Path

from psetkit.base.errors import PsetError


@dataclass(frozen=True)
class CollectOptions:
    """The options of `psetkit collect`, under the same names."""

    roster: Path | None = None
    lms: str | None = None
    student: str | None = None
    teams: str | None = None  # the roster's column that gives them
    no_teams: bool = False
    whole_class: bool = False
    force: bool = False
    anyway: bool = False
    max_mb: float | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if (self.teams or self.whole_class) and not self.roster:
            raise PsetError("--teams and --whole-class go with --roster FILE.")
