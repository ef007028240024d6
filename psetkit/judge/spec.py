"""All that a judge needs to know of an assignment, as one value that can be stored or sent."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from psetkit.model.edition import PastEdition
from psetkit.model.notebook import Notebook
from psetkit.model.rubric import read_rubrics
from psetkit.model.skeleton import Skeleton, annotate

# By notebook and grade id, each cell's source as it was before its tests were hidden.
Masters = Mapping[str, dict[str, str]]


class AssignmentSpec(msgspec.Struct, frozen=True):
    """An assignment as a judge sees it.

    The current edition is first. `support` holds the instructor's data files, by relative name.
    """

    editions: list[Skeleton]
    tests: Path
    rubrics: dict[str, str]
    support: dict[str, Path]
    unreleased: list[str] = []  # the names in `support` that students were not given
    test_files: list[str] = []  # the names in `tests` to collect, if not all
    scoring_files: dict[str, Path] = {}  # all that the tests rest on, for results by question

    @classmethod
    def of(
        cls,
        released: Mapping[str, Notebook],
        masters: Masters,
        tests: Path,
        support: dict[str, Path],
        past: Iterable[PastEdition] = (),
    ) -> "AssignmentSpec":
        """The spec of released notebooks, which are copied and not changed."""

        def annotated(notebooks: Mapping[str, Notebook]) -> dict[str, Notebook]:
            plain = msgspec.json.decode(msgspec.json.encode(notebooks))
            return {name: annotate(plain[name], masters[name], tests) for name in released}

        editions = [Skeleton(annotated(released))]
        editions += [Skeleton(annotated(old.notebooks), old.holders) for old in past]
        return cls(editions, tests, read_rubrics(tests), support)

    def encode(self) -> bytes:
        """The spec as JSON."""
        return msgspec.json.encode(self, enc_hook=str)

    @classmethod
    def decode(cls, content: bytes) -> "AssignmentSpec":
        """The reverse of `encode`."""
        return msgspec.json.decode(content, type=cls, dec_hook=lambda _, path: Path(path))
