"""Opening nbgrader's gradebook so that several programs can share it."""

import os
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager

from nbgrader.api import Assignment, Gradebook
from nbgrader.utils import setenv
from sqlalchemy import Connection, Engine, make_url, select
from sqlalchemy.exc import DatabaseError

from psetkit.base.errors import GraderFault, PsetError
from psetkit.course import Course

BUSY_SECONDS = 120


@contextmanager
def open_gradebook(course: Course) -> Iterator[Gradebook]:
    """nbgrader's own `Gradebook`, made if need be, and patient with other writers."""
    url = make_url(course.directory.db_url)
    if url.get_backend_name() == "sqlite":
        url = url.update_query_dict({"timeout": str(BUSY_SECONDS)})
    # A new gradebook runs the `alembic` command, which is on PATH only in an activated environment.
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    try:
        with course.lock(".gradebook"), setenv(PATH=path):
            gradebook = Gradebook(
                url.render_as_string(hide_password=False),
                course.directory.course_id or "default_course",
            )
        with gradebook:
            yield gradebook
    except DatabaseError as error:
        raise GraderFault(f"The gradebook could not be used: {error.orig}") from error


@contextmanager
def transaction(engine: Engine) -> Iterator[Connection]:
    """All or nothing, with no other writer between what it reads and what it writes."""
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection


def assignment_id(connection: Connection, assignment: str) -> str:
    table = Assignment.__table__
    found = connection.scalar(select(table.c.id).where(table.c.name == assignment))
    if found is None:
        raise PsetError(
            f"{assignment} is not in the gradebook. Run `psetkit release {assignment}`."
        )
    return str(found)
