"""The list of assignments, and the week's steps for one of them."""

from collections import Counter

from flask import Blueprint, Response, abort, g, request, send_file

from psetkit.base.errors import PsetError
from psetkit.gradebook.standing import one_per_team
from psetkit.lms import TITLES
from psetkit.serve import steps as week
from psetkit.serve.snapshot import Progress, Snapshot
from psetkit.serve.views.common import IN_ROOM, offline_page, page, room

routes = Blueprint("week", __name__)


@routes.get("/")
def assignments() -> str:
    """Every assignment, with how far it has got."""
    course, found = g.site.course, []
    for name in course.assignments():
        try:
            snapshot = g.site.room(name).snapshot()
            found.append((name, snapshot, _progress(snapshot), ""))
        except PsetError as error:
            found.append((name, None, [], str(error)))
    return page("assignments", course=course, assignments=found)


@routes.get(IN_ROOM)
def steps() -> str:
    """The week's steps, with the outcome of each one's last run."""
    # The jobs are looked at first, so that a step that has ended is in the snapshot.
    running = room().jobs.running
    snapshot = room().snapshot(whole=True)
    work = one_per_team(snapshot.standings.values())
    return page(
        "week",
        snapshot=snapshot,
        statuses=Counter(standing.status for standing in snapshot.standings.values()),
        handed_in=len(work),
        ungraded=sum(standing.stale or not standing.result for standing in work),
        flags=sum(not flag.settled_by for standing in work for flag in standing.flags),
        progress=_progress(snapshot),
        jobs=room().jobs.last,
        running=running,
        lms_titles=TITLES,
    )


@routes.post(f"{IN_ROOM}/steps/<step>")
def start(step: str) -> dict[str, str]:
    """Start a step in the background."""
    if step not in week.STEPS:
        abort(404, f"There is no step called {step}.")
    week.start(room(), step, request.form, request.files)
    return {}


@routes.get(f"{IN_ROOM}/running")
def running() -> dict[str, object]:
    """How far the running step has got."""
    job = room().jobs.running
    return {"running": True, "done": job.done, "total": job.total} if job else {"running": False}


@routes.get("/exports/<assignment>/<name>")
def exported(name: str) -> Response:
    """A file that a step has written."""
    made = {path.name: path for job in list(room().jobs.last.values()) for path in job.files}
    if name not in made:
        abort(404, "That file has not been made since the server started. Run its step again.")
    if name.endswith(".html"):
        return offline_page(made[name].read_bytes())
    return send_file(made[name], as_attachment=True)


def _progress(snapshot: Snapshot) -> list[Progress]:
    return [snapshot.progress(question) for question in snapshot.questions if question.manual]
