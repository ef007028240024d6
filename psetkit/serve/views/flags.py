"""Flags by cause, with their evidence, and settling them."""

from collections import defaultdict
from functools import partial

from flask import Blueprint

from psetkit.base.errors import PsetError
from psetkit.base.text import count
from psetkit.gradebook.deciding import settle_flags
from psetkit.gradebook.standing import Standing, one_per_team
from psetkit.gradebook.work import RaisedFlag
from psetkit.serve.batches import tokens
from psetkit.serve.card import answer_html
from psetkit.serve.snapshot import Snapshot
from psetkit.serve.views.common import (
    IN_ROOM,
    Change,
    Reason,
    body,
    book,
    is_recorded,
    page,
    room,
)

routes = Blueprint("flags", __name__, url_prefix=IN_ROOM)
MOST_SHOWN = 200  # of one cause


class Settling(Change):
    """The flags to settle, each as `flag_id` gives it."""

    reason: Reason
    flags: list[str] = []  # noqa: RUF012


@routes.app_template_global()
def flag_id(standing: Standing, raised: RaisedFlag) -> str:
    """What a form calls one student's flag."""
    return f"{standing.author}/{raised.key}"


@routes.get("/flags")
def flags() -> str:
    """The open flags by cause, and the work that is held back for another reason."""
    snapshot = room().snapshot(whole=True)
    raised, causes = _raised(snapshot), defaultdict(list)
    for standing, flag in raised:
        if not flag.settled_by:
            causes[flag.flag.kind].append((standing, flag))
    held = defaultdict(list)
    for standing in snapshot.standings.values():
        texts = {flag.flag.text for flag in standing.flags}
        for reason in standing.reasons if standing.status == "flagged" else ():
            if reason not in texts:
                held[reason].append(standing)
    return page(
        "flags",
        causes=sorted(causes.items(), key=lambda cause: -len(cause[1])),
        held=held,
        settled=[(standing, flag) for standing, flag in raised if flag.settled_by],
        questions={question.key: question for question in snapshot.questions},
        answer_html=partial(answer_html, room()),
        most_shown=MOST_SHOWN,
    )


@routes.post("/flags")
def settle() -> dict[str, str]:
    """Accept some scores as they stand."""
    settling = body(Settling)
    if is_recorded(settling):
        return {}
    if not settling.flags:
        raise PsetError("Tick the flags that you want to settle.")
    known = {flag_id(*pair): pair for pair in _raised(room().snapshot())}
    if not known.keys() >= {*settling.flags}:
        raise PsetError("The work has changed since the page was shown. Reload, and look again.")
    chosen = [known[name] for name in settling.flags if not known[name][1].settled_by]
    by = settling.by(settling.reason)
    with book() as opened:
        opened.load([standing.author for standing, _ in chosen])
        for (standing, flag), token in zip(chosen, tokens(settling.request), strict=False):
            settle_flags(opened, [(standing.student, flag)], by, token)
    return {"note": f"Settled {count(len(chosen), 'flag')}."}


def _raised(snapshot: Snapshot) -> list[tuple[Standing, RaisedFlag]]:
    work = one_per_team(snapshot.standings.values())
    return [(standing, flag) for standing in work for flag in standing.flags]
