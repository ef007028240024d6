"""The week's steps, each a thin call of what the command line calls."""

import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from werkzeug.datastructures import FileStorage

from psetkit.base.errors import PsetError
from psetkit.base.text import count
from psetkit.collect import CollectOptions, collect
from psetkit.export import ExportOptions, export, export_term
from psetkit.feedback import write_feedback
from psetkit.grade import grade
from psetkit.grade.account import describe, raise_faults
from psetkit.report import write_report
from psetkit.serve.jobs import Job
from psetkit.serve.room import Room
from psetkit.similar import write_similar

UPLOADS = ("download", "roster", "gradebook")


@dataclass
class Form:
    """What staff filled in. Fields are named as the command's options."""

    fields: dict[str, str]
    files: dict[str, Path]

    def text(self, name: str) -> str | None:
        """A field, or None if it is empty."""
        return self.fields.get(name, "").strip() or None

    def ticked(self, name: str) -> bool:
        """Whether a box is ticked."""
        return name in self.fields


def start(
    room: Room, step: str, fields: Mapping[str, str], uploads: Mapping[str, FileStorage]
) -> None:
    """Keep the uploads for as long as the step runs, and start it."""
    folder = Path(tempfile.mkdtemp(prefix="psetkit-upload-"))

    def work(job: Job) -> None:
        try:
            job.version = room.snapshot().version
            STEPS[step](room, form, job)
        except PsetError as error:
            raise PsetError(_without(folder, str(error))) from error
        finally:
            shutil.rmtree(folder)

    try:
        sent = [name for name in UPLOADS if uploads.get(name)]
        form = Form(dict(fields), {name: _keep(uploads[name], folder / name) for name in sent})
        room.jobs.start(step, work)
    except BaseException:
        shutil.rmtree(folder)
        raise


def _keep(upload: FileStorage, folder: Path) -> Path:
    """The upload keeps its name, since messages use it and a notebook is known by it."""
    name = PureWindowsPath(upload.filename or "").name
    if name in ("", "..") or "\0" in name or len(name.encode()) > 255:
        raise PsetError("That file's name cannot be used. Rename it.")
    folder.mkdir()
    upload.save(folder / name)
    return folder / name


def _without(folder: Path, message: str) -> str:
    for upload in UPLOADS:
        message = message.replace(f"{folder / upload}/", "")
    return message


def _collect(room: Room, form: Form, job: Job) -> None:
    if "download" not in form.files:
        raise PsetError("Choose the file that the LMS gave you.")
    options = CollectOptions(
        roster=form.files.get("roster"),
        lms=form.text("lms"),
        student=form.text("student"),
        force=form.ticked("force"),
        anyway=form.ticked("anyway"),
        teams=form.text("teams"),
        no_teams=form.ticked("no_teams"),
        whole_class=form.ticked("whole_class"),
        encoding=form.text("encoding"),
    )
    job.lines = collect(room.course, room.assignment, form.files["download"], options).lines


def _grade(room: Room, form: Form, job: Job) -> None:
    run = grade(room.course, room.assignment, force=form.ticked("force"), progress=job.progress)
    job.lines = describe(run)
    raise_faults(run)
    room.prepare()


def _feedback(room: Room, _form: Form, job: Job) -> None:
    written = write_feedback(room.course, room.assignment)
    if not written.archive:
        raise PsetError("No work has been graded, so there is no feedback.")
    job.files, job.lines = [written.archive], [f"Wrote {count(len(written.pages), 'page')}."]
    if written.provisional:
        job.lines.append(f"Provisional, with marks awaited or a flag: {len(written.provisional)}.")


def _export(room: Room, form: Form, job: Job) -> None:
    options = ExportOptions(
        gradebook=form.files.get("gradebook"),
        lms=form.text("lms"),
        column=form.text("column"),
        scale={"yes": True, "no": False}.get(form.text("scale") or ""),
        unfinished=form.ticked("unfinished"),
        missing_zero=form.ticked("missing_zero"),
        encoding=form.text("encoding"),
    )
    if form.ticked("term"):
        done = export_term(room.course, options)
    else:
        done = export(room.course, room.assignment, options)
    job.files, job.lines = done.files, done.lines


def _report(room: Room, _form: Form, job: Job) -> None:
    job.files = [write_report(room.course, room.assignment)[0]]


def _similar(room: Room, form: Form, job: Job) -> None:
    path, _ = write_similar(room.course, room.assignment, solutions=form.ticked("solutions"))
    job.files, job.version = [path], None


STEPS: dict[str, Callable[[Room, Form, Job], None]] = {
    "collect": _collect,
    "grade": _grade,
    "feedback": _feedback,
    "export": _export,
    "report": _report,
    "similar": _similar,
}
