"""Drawing an edition from the course's seed."""

import logging
import random
from collections.abc import Generator

from psetkit.course import Course
from psetkit.model.edition import Edition
from psetkit.base.errors import PsetError
from psetkit.authoring.source import course_module
from psetkit.course.releases import Draw, History

MAX_DRAWS = 200
log = logging.getLogger("psetkit")


def candidates(
    course: Course, assignment: str, source: Edition, history: History
) -> Generator[tuple[Edition, Draw | None], None, None]:
    """Editions to which the course has no objection. A seed once released gives only its own."""
    seed = course.settings.edition
    if seed is None:
        yield source, None
        return
    options = {name: _shuffled(order, f"{seed} {name}") for name, order in source.options.items()}
    defaults, pinned, objection = source.values(), history.draws.get(seed), None
    path = course.tests(assignment) / "edition.py"
    with course_module(path) as names:
        for attempt in [pinned.attempt] if pinned else range(MAX_DRAWS):
            rng = random.Random(f"{seed} {assignment} {attempt}")
            drawn = names["draw"](rng, dict(defaults)) if names else {}
            if unknown := drawn.keys() - defaults.keys():
                raise PsetError(f"{path} draws {', '.join(sorted(unknown))}, which is not a given.")
            kept = pinned.givens if pinned else {}
            givens = {name: kept.get(name, repr(value)) for name, value in drawn.items()}
            edition = Edition(source.givens | givens, options)
            if "objections" in names and not pinned:
                objection = next(iter(names["objections"](edition.values(), defaults)), None)
            if objection is None:
                yield edition, Draw(attempt, givens)
                if pinned or not drawn:
                    return
            log.info("Drawing again: %s", objection or "the draw did not pass its proof")
    raise PsetError(f"None of {MAX_DRAWS} draws passed {path}. The last objection: {objection}")


def carried_forward(old: Edition, current: Edition) -> Edition:
    """An earlier edition, with whatever questions have been added or dropped since."""
    return Edition(
        {name: old.givens.get(name, literal) for name, literal in current.givens.items()},
        {
            name: old.options[name] if sorted(old.options.get(name, "")) == sorted(order) else order
            for name, order in current.options.items()
        },
    )


def _shuffled(letters: str, seed: str) -> str:
    """No option keeps the letter that it has in the source."""
    rng, order = random.Random(seed), list(letters)
    while any(map(str.__eq__, order, letters)):
        rng.shuffle(order)
    return "".join(order)
