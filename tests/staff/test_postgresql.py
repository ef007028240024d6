"""The gradebook on a PostgreSQL server."""

import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sheet import Sheet, marked

from psetkit.gradebook.deciding import decide
from psetkit.gradebook.decisions import By, SetBonus


@pytest.fixture
def server():
    """The URL of a new server that listens only on a socket in its own folder."""
    found = [shutil.which("pg_ctl"), *Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")]
    if not (control := next(filter(None, found), None)):
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def pg_ctl(*args):
            command = [control, "--silent", "-D", f"{folder}/data", *args]
            subprocess.run(command, user=user, cwd=folder, check=True)

        pg_ctl("init", "-o", "--username=ta --auth=trust --no-sync --encoding=UTF8")
        pg_ctl("start", "-l", f"{folder}/log", "-o", f"-k {folder} -h '' -F")
        try:
            yield f"postgresql+psycopg2://ta@/postgres?host={folder}"
        finally:
            pg_ctl("stop", "-m", "immediate")


def test_a_week_and_markers_at_once(kit, server):
    (kit.root / "gradebook.db").unlink()
    kit.configure(f"c.CourseDirectory.db_url = {server!r}")
    kit.psetkit("release")
    first = kit.solved({"q5": "Größer ist besser."})
    kit.submit("ada", first)
    kit.psetkit("grade")
    Sheet(kit).save(ada=("1.5", "Très bien"))
    kit.psetkit("mark", "--read")
    for notebook, expected in ((kit.solved(), (None, None)), (first, (1.5, "Très bien"))):
        kit.submit("ada", notebook)
        kit.psetkit("grade")
        assert marked(kit, "ada") == expected

    def add_a_point(_):
        question = ("problems", "q1")
        with kit.book() as book:
            bonus = book.work("ada").marks[question].extra_credit
            decide(book, SetBonus(bonus + 1), By("a TA", "a test"), "ada", question)

    with ThreadPoolExecutor(4) as markers:
        list(markers.map(add_a_point, range(12)))
    kit.psetkit("export")
    assert ",graded,21.5," in (kit.root / "exports/circles/grades.csv").read_text()
    assert not (kit.root / "gradebook.db").exists()
