"""Which submitted file is which notebook, and which edition it was released under."""

from dataclasses import replace
from pathlib import Path, PurePath

from psetkit.model.edition import GIVEN_LINE, holder_key
from psetkit.model.notebook import Notebook, squeeze
from psetkit.model.result import Flag
from psetkit.model.skeleton import Skeleton
from psetkit.repair.reading import NotANotebook, Piece, looks_like_notebook, read_pieces
from psetkit.repair.rebuild import Repaired, rebuild

MAX_NOTEBOOKS = 50
# Below this share of the released cells, a file may be another assignment's.
FAMILIAR = 0.25


def repair_submission(
    student: str, files: dict[str, Path], editions: list[Skeleton]
) -> tuple[Skeleton, dict[str, Repaired]]:
    """Every released notebook, rebuilt from the student's files. The current edition is first."""
    names = sorted(filter(looks_like_notebook, files), key=len)
    submitted: dict[str, list[Piece]] = {}
    problems = []
    if len(names) > MAX_NOTEBOOKS:
        problems.append(f"Only {MAX_NOTEBOOKS} of the notebooks were read.")
    for name in names[:MAX_NOTEBOOKS]:
        try:
            submitted[name] = read_pieces(files[name])
        except NotANotebook as error:
            problems.append(f"The file {name} {error}.")
    if not names:
        others = [name for name in files if name not in ("timestamp.txt", "submission_secret.txt")]
        problems.append(f"No notebook was submitted. The files: {', '.join(others[:5]) or 'none'}.")

    pieces = [piece for found in submitted.values() for piece in found]
    skeleton = _likest_edition(editions, pieces)
    candidates = _sort_files(submitted, skeleton)
    strangers = [name for name in submitted if not any(name in c for c in candidates.values())]
    repaired = {
        name: _choose(name, candidates[name], notebook, problems, strangers)
        for name, notebook in skeleton.notebooks.items()
    }
    if doubt := _edition_doubt(student, pieces, skeleton, skeleton is editions[0]):
        next(iter(repaired.values())).flags.append(Flag("Another edition", doubt))
    return skeleton, repaired


def _likest_edition(editions: list[Skeleton], pieces: list[Piece]) -> Skeleton:
    if len(editions) == 1:
        return editions[0]
    texts = {piece.text for piece in pieces}
    return max(editions, key=lambda s: sum(squeeze(c["source"]) in texts for c in s.cells))


def _sort_files(
    submitted: dict[str, list[Piece]], skeleton: Skeleton
) -> dict[str, dict[str, Repaired]]:
    """By released notebook, the files that are a version of it."""
    candidates: dict[str, dict[str, Repaired]] = {name: {} for name in skeleton.notebooks}
    for file, pieces in submitted.items():
        versions = {
            name: rebuild([replace(piece) for piece in pieces], notebook)
            for name, notebook in skeleton.notebooks.items()
        }
        best = max(
            versions, key=lambda name: (versions[name].likeness, PurePath(file).stem == name)
        )
        if versions[best].likeness < FAMILIAR:
            best = PurePath(file).stem if len(submitted) > 1 or len(versions) > 1 else best
        if best in versions:
            candidates[best][file] = versions[best]
    return candidates


def _choose(
    name: str,
    versions: dict[str, Repaired],
    skeleton: Notebook,
    problems: list[str],
    strangers: list[str],
) -> Repaired:
    expected = f"{name}.ipynb"
    unplaced = [f"The file {file} is not like any released notebook." for file in strangers]
    if not versions:
        blank = rebuild([], skeleton)
        flags = _unreadable(problems + unplaced)
        repairs = [] if flags else [f"{expected} was not submitted."]
        return Repaired(blank.notebook, repairs, flags, unreadable=bool(flags))

    file = max(versions, key=lambda file: (len(versions[file].work), file == expected))
    chosen = versions[file]
    chosen.file = file
    if file != expected:
        reason = ", which holds more work" if expected in versions else f" in place of {expected}"
        chosen.repairs.insert(0, f"The file {file} was graded{reason}.")
    if rivals := [other for other in versions if not versions[other].work <= chosen.work]:
        chosen.flags.append(
            Flag(
                "Two versions", f"{file} was graded, but {', '.join(rivals)} holds different work."
            )
        )
    if chosen.likeness < FAMILIAR:
        chosen.flags.append(
            Flag(
                "Unlike the release",
                f"The file {file} has little in common with the released notebook.",
            )
        )
    # A damaged file may be the real submission.
    chosen.flags += _unreadable(problems if chosen.work else problems + unplaced)
    return chosen


def _unreadable(problems: list[str]) -> list[Flag]:
    return [Flag("Unreadable file", problem) for problem in problems]


def _edition_doubt(student: str, pieces: list[Piece], skeleton: Skeleton, current: bool) -> str:
    if not current and holder_key(student) not in skeleton.holders:
        return "This notebook is from an earlier edition, and was graded against that edition."
    givens = skeleton.edition.givens
    typed = [
        found for piece in pieces if piece.is_code for found in GIVEN_LINE.findall(piece.source)
    ]
    differing = {name for name, text in typed if squeeze(givens.get(name, text)) != squeeze(text)}
    if differing and len(differing) * 3 >= len(givens):
        names = ", ".join(sorted(differing)[:3])
        return f"The notebook's givens ({names}) are not this edition's. It may be another year's."
    return ""
