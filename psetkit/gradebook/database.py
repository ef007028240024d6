"""Opening the gradebook so that several programs can share it."""

import os
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from nbgrader.api import Gradebook
from nbgrader.utils import setenv
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, inspect, make_url, select
from sqlalchemy.exc import DatabaseError

from psetkit.base.errors import GraderFault
from psetkit.course import Course
from psetkit.gradebook.book import IN_THE_FORMGRADER, Book
from psetkit.gradebook.decisions import By
from psetkit.gradebook.schema import FORMAT_TABLE
from psetkit.model.formats import FORMAT, refuse_newer

BUSY_SECONDS = 120


@contextmanager
def connect(course: Course) -> Iterator[Connection]:
    """One transaction on the gradebook, which is first made or upgraded if need be.

    No other psetkit writes until it ends, so never open one inside another.
    """
    engine = _engine(_url(course))
    try:
        with _transaction(engine) as connection:
            if _lock_format(connection) == FORMAT:
                yield connection
                return
        _upgrade(course, engine)
        with connect(course) as connection:
            yield connection
    except DatabaseError as error:
        raise GraderFault(f"The gradebook could not be used: {error.orig}") from error


@contextmanager
def open_book(course: Course, assignment: str, editor: By = IN_THE_FORMGRADER) -> Iterator[Book]:
    """One transaction on an assignment's results and decisions."""
    with connect(course) as connection:
        book = Book(connection, course, assignment, editor)
        book.follow_rubrics()
        yield book


@contextmanager
def _transaction(engine: Engine) -> Iterator[Connection]:
    """All or nothing. On SQLite, no other writer comes between what it reads and what it writes."""
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection


def _url(course: Course) -> URL:
    url = make_url(course.directory.db_url)
    if url.get_backend_name() == "sqlite":
        return url.update_query_dict({"timeout": str(BUSY_SECONDS)})
    return url


@cache
def _engine(url: URL) -> Engine:
    # With no pool, a gradebook that is restored from a backup is seen at once.
    return create_engine(url, poolclass=NullPool)


def _lock_format(connection: Connection) -> int:
    """The gradebook's format. On a database server, its row is also what writers queue for."""
    if not inspect(connection).has_table(FORMAT_TABLE.name):
        return 1
    found: int = connection.scalar(select(FORMAT_TABLE).with_for_update()) or 1
    refuse_newer(found, "The gradebook")
    return found


def _make_nbgraders_tables(course: Course) -> None:
    # A new gradebook runs the `alembic` command, which is on PATH only in an activated environment.
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    with setenv(PATH=path):
        url = _url(course).render_as_string(hide_password=False)
        Gradebook(url, course.course_id).close()


def _upgrade(course: Course, engine: Engine) -> None:
    from psetkit.gradebook.migration import keep_copies, migrate

    with course.lock(".gradebook"):
        with _transaction(engine) as connection:
            if _lock_format(connection) == FORMAT:
                return
        keep_copies(course, engine)
        _make_nbgraders_tables(course)
        with _transaction(engine) as connection:
            migrate(course, connection)
