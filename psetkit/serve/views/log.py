"""The log of decisions, and undoing them."""

from flask import Blueprint, g

from psetkit.base.errors import PsetError
from psetkit.gradebook.deciding import undo as take_back
from psetkit.gradebook.decisions import not_undone, read_log
from psetkit.serve.batches import batches, request_of, tokens
from psetkit.serve.views.common import (
    IN_ROOM,
    Change,
    Paged,
    body,
    book,
    is_recorded,
    page,
    room,
)

routes = Blueprint("log", __name__, url_prefix=IN_ROOM)


class Undoing(Change):
    """What to undo: a whole request, or its part about some students, or one decision."""

    batch: str = ""
    students: list[str] | None = None
    decision: int = 0


@routes.get("/log")
def log() -> str:
    """Every decision."""
    snapshot = room().snapshot()
    with book() as opened:
        decisions = read_log(opened.connection, g.assignment)
    return page("log", log=Paged(batches(decisions)), snapshot=snapshot)


@routes.post("/undo")
def undo() -> dict[str, str]:
    """Take decisions back, so that those before them stand again."""
    undoing = body(Undoing)
    if is_recorded(undoing):
        return {}
    with book() as opened:
        chosen = [
            decision
            for decision in not_undone(read_log(opened.connection, g.assignment, undoing.students))
            if decision.id == undoing.decision or request_of(decision) == undoing.batch
        ]
        if not chosen:
            raise PsetError("That was not recorded, or has been undone already.")
        opened.load({decision.student for decision in chosen})
        for decision, token in zip(chosen, tokens(undoing.request), strict=False):
            take_back(opened, decision.id, undoing.by(), token)
    return {"note": "Undone."}
