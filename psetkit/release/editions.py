"""Drawing an edition from the course's seed, and keeping the editions that it replaces."""

import logging
import random
from collections.abc import Generator
from typing import Any

from psetkit.authoring.beside_tests import course_module, separate_draws
from psetkit.authoring.build import build_notebooks
from psetkit.authoring.source import Source
from psetkit.base.errors import PsetError
from psetkit.course.releases import Draw, History, released_notebooks
from psetkit.model.edition import Edition, PastEdition, holder_key
from psetkit.model.notebook import Notebook

MAX_DRAWS = 1000
log = logging.getLogger("psetkit")


def settled_edition(source: Source, history: History) -> Edition | None:
    """The edition, where there is nothing to draw: the source's, or a seed's once released."""
    seed = source.course.settings.edition
    if seed is None:
        return source.edition
    if seed not in history.draws:
        return None
    draw = history.draws[seed]
    options = _first_version_options(source, seed) if draw.options is None else draw.options
    return carried_forward(Edition(draw.givens, options), source.edition, _options(source, seed))


def draws(source: Source, history: History, seed: int) -> Generator[Draw, None, None]:
    """The seed's draws to which `edition.py` has no objection, in order."""
    tests, defaults = source.course.tests(source.assignment), source.edition.values()
    path, objection = tests / "edition.py", None
    with course_module(path) as names:
        separate = separate_draws(tests)
        for attempt in range(MAX_DRAWS):
            start = f"{seed} {source.assignment} {attempt}"
            drawn: dict[str, Any] = {}
            if "draw" in names:
                drawn |= names["draw"](random.Random(start), dict(defaults))
            drawn |= {n: draw(random.Random(f"{start} {n}")) for n, draw in separate.items()}
            if unknown := drawn.keys() - defaults.keys():
                raise PsetError(
                    f"{tests} draws {', '.join(sorted(unknown))}, which is not a given."
                )
            givens = {name: repr(value) for name, value in drawn.items()}
            values = Edition(source.edition.givens | givens).values()
            if "objections" in names:
                objection = next(iter(names["objections"](values, defaults)), None)
            if objection is None:
                yield Draw(attempt, givens, _options_to_release(source, history, seed, givens))
                if not drawn:
                    return
            log.info("Drawing again: %s", objection or "the draw did not pass its proof")
    raise PsetError(f"None of {MAX_DRAWS} draws passed {path}. The last objection: {objection}")


def carried_forward(old: Edition, source: Edition, new_options: dict[str, str]) -> Edition:
    """An edition with the questions added or dropped since. A new given has the source's value."""
    return Edition(
        {name: old.givens.get(name, literal) for name, literal in source.givens.items()},
        {
            name: old.options[name] if sorted(old.options.get(name, "")) == sorted(order) else order
            for name, order in new_options.items()
        },
    )


def earlier_editions(source: Source, history: History, current: Edition) -> list[PastEdition]:
    """Every other edition that was released, rendered again with the current questions."""
    course, assignment = source.course, source.assignment
    earlier = [(_edition_of(old.notebooks), old.holders) for old in history.past]
    if outgoing := released_notebooks(course, assignment):
        earlier.append(
            (_edition_of(outgoing), list(map(holder_key, course.submitters(assignment))))
        )
    # A clone may have the draws and no `release/`.
    earlier += [
        (Edition(d.givens, d.options), []) for d in history.draws.values() if d.options is not None
    ]
    kept: dict[str, PastEdition] = {}
    for old, holders in earlier:
        edition = carried_forward(old, source.edition, current.options)
        if edition.id not in (current.id, *kept):
            built = build_notebooks(source, edition)
            kept[edition.id] = PastEdition({n: one.released for n, one in built.items()}, [])
        if edition.id in kept:
            kept[edition.id].holders = sorted({*kept[edition.id].holders, *holders})
    return list(kept.values())


def _edition_of(notebooks: dict[str, Notebook]) -> Edition:
    return Edition.of(next(iter(notebooks.values())))


def _options(source: Source, seed: int) -> dict[str, str]:
    """Every order is as likely as any other, so last year's letter says nothing of this year's."""
    return {
        name: "".join(random.Random(f"{seed} {name} order").sample(letters, len(letters)))
        for name, letters in source.edition.options.items()
    }


def _options_to_release(
    source: Source, history: History, seed: int, givens: dict[str, str]
) -> dict[str, str]:
    """A random order, unless `release/` holds this very draw as the first version ordered it."""
    first = _first_version_options(source, seed)
    released = released_notebooks(source.course, source.assignment)
    is_recorded = any(draw.options == first for draw in history.draws.values())
    if released and not is_recorded:
        old = carried_forward(_edition_of(released), source.edition, first)
        if old == Edition(source.edition.givens | givens, first):
            return first
    return _options(source, seed)


def _first_version_options(source: Source, seed: int) -> dict[str, str]:
    """Notebooks that the first version released have no option at its letter in the source."""
    options = {}
    for name, letters in source.edition.options.items():
        rng, order = random.Random(f"{seed} {name}"), list(letters)
        while any(map(str.__eq__, order, letters)):
            rng.shuffle(order)
        options[name] = "".join(order)
    return options
