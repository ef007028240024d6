"""From an LMS's bulk download, or a plain folder, into `submitted/`."""

import shutil
from contextlib import ExitStack
from pathlib import Path, PurePath

from psetkit.base.errors import PsetError
from psetkit.base.files import MB, regular_files
from psetkit.collect import archive, store
from psetkit.collect.download import Download, one_students, sort_download
from psetkit.collect.identify import NOBODY, Identities
from psetkit.collect.options import CollectOptions as CollectOptions
from psetkit.collect.outcome import Collected
from psetkit.collect.placing import Placer
from psetkit.collect.strays import find_strays
from psetkit.collect.unpack import Budget, Unpacked, unpack_attempts
from psetkit.course import Course
from psetkit.course.late_policy import LatePolicy as LatePolicy
from psetkit.gradebook.database import connect
from psetkit.lms import ADAPTERS
from psetkit.lms.rosters import read_roster

MAX_MB = 4096


def collect(
    course: Course, assignment: str, source: Path, options: CollectOptions | None = None
) -> Collected:
    """Collect a download. All of it is unpacked and checked before the course changes."""
    options = options or CollectOptions()
    roster = read_roster(options.roster, assignment, options.encoding) if options.roster else None
    notebooks, max_mb = _notebook_titles(course, assignment), options.max_mb or MAX_MB
    scratch = course.records / "collecting" / assignment

    with ExitStack() as stack:
        stack.enter_context(course.lock(assignment))
        shutil.rmtree(scratch, ignore_errors=True)
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        try:
            members = _members(course, source, stack, alone=bool(options.student))
            if too_much := archive.excess(members, archive.MAX_FILES, max_mb):
                raise PsetError(f"{too_much} See --max-mb.")
            download = _sort(members, [assignment, *notebooks], options)
            budget = Budget(max_mb - sum(member.size for member in members) / MB)
            unpacked = [
                unpack_attempts(submitter, scratch / str(number), len(notebooks), budget)
                for number, submitter in enumerate(download.submitters)
            ]
            if not options.anyway:
                find_strays(course, assignment, unpacked)
            with connect(course) as connection:
                who = Identities(connection, course, assignment, download, roster, options)
        except PsetError as error:
            raise PsetError(f"Nothing was collected from {source}. {error}") from error

        shelf = course.relative(store.replaced_folder(course, assignment))
        done = Collected(assignment, download.lms.title, shelf, unplaced=download.unplaced)
        placer = Placer(course, download.lms, who, options, done)
        for submitter, work in zip(download.submitters, unpacked, strict=True):
            placer.plan(submitter, work)
        placer.finish()

    done.notes += [*who.notes, *_time_zone_notes(course, unpacked)]
    done.teams, done.missing, done.left = len(who.members), who.without_work(), who.left
    return done


def _notebook_titles(course: Course, assignment: str) -> list[str]:
    files = regular_files(course.release(assignment)) or regular_files(course.source(assignment))
    return [PurePath(name).stem for name in files if name.endswith(".ipynb") and "/" not in name]


def _members(course: Course, source: Path, stack: ExitStack, alone: bool) -> list[archive.Member]:
    if source.is_dir():
        submitted = course.root / course.directory.submitted_directory
        if course.root.is_relative_to(source.resolve()) or source.resolve() == submitted:
            raise PsetError("That is the course's own folder.")
        return archive.folder_members(source)
    if not source.is_file():
        raise PsetError("There is no such file or folder.")
    if alone:
        return [archive.file_member(source.resolve(), source.name)]
    if source.suffix == ".ipynb":
        raise PsetError("For one student's notebook, add --student ID.")
    return archive.zip_members(stack.enter_context(archive.open_zip(source)))


def _sort(members: list[archive.Member], titles: list[str], options: CollectOptions) -> Download:
    if options.student:
        download = one_students(members, options.student)
    else:
        download = sort_download(members, titles, ADAPTERS[options.lms] if options.lms else None)
    if not download.submitters:
        raise PsetError(NOBODY)
    return download


def _time_zone_notes(course: Course, unpacked: list[Unpacked]) -> list[str]:
    if course.late_policy.timezone or not any(work.label.time for work in unpacked):
        return []
    return [
        "The LMS's times were read as UTC. For due dates, set c.LatePolicy.timezone "
        "and collect again."
    ]
