"""Confinement on imitations of other machines, tried only on files that the tests make."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
from kit import code_cell, insert_after
from py_landlock import get_abi_version
from sandbox.machines import imitate

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
# `posix` is below the kit's redirection of paths, so these meet confinement itself.
ATTEMPTS = """
import os, posix, socket, subprocess, multiprocessing
started = []
for name, attempt in dict(
    read=lambda: posix.open(course + '/grader_tests/circles/test_answers.py', os.O_RDONLY),
    read_classmate=lambda: posix.open(course + '/submitted/ada/circles/problems.ipynb', 0),
    write=lambda: posix.open(course + '/notes.txt', os.O_WRONLY),
    empty=lambda: posix.open(course + '/notes.txt', os.O_RDONLY | os.O_TRUNC),
    empty_in_mode_3=lambda: posix.open(course + '/notes.txt', 3 | os.O_TRUNC),
    truncate=lambda: posix.truncate(course + '/notes.txt', 0),
    delete=lambda: posix.unlink(course + '/notes.txt'),
    list_scratch=lambda: posix.listdir('../..'),
    write_shared=lambda: posix.open(course + '/big/data.txt', os.O_WRONLY),
    socket=socket.socket,
    many_processes=lambda: [started.append(subprocess.Popen(['sleep', '60'])) for _ in range(13)],
    signal=lambda: os.kill(os.getppid(), 0),
).items():
    try:
        attempt()
        print('allowed:', name)
    except OSError:
        pass
for process in started:
    process.kill()
    process.wait()
import wave
open('/tmp/own.txt', 'w').write(open(course + '/big/data.txt').read())
with multiprocessing.Pool(2) as pool:
    print(open('/tmp/own.txt').read(), pool.map(abs, [-1]), os.getuid() == uid)
"""


def printed(kit, student):
    outputs = kit.autograded(student)["cells"][-1]["outputs"]
    return "".join(output.get("text") or output["evalue"] for output in outputs)


def grade_attempts(kit):
    """What the attempts print. The file that they aim at is open to all, and must survive."""
    notes = kit.root / "notes.txt"
    notes.write_text("kept")
    notes.chmod(0o666)
    (kit.root / "big").mkdir()
    (kit.root / "big/data.txt").write_text("shared")
    kit.configure('c.PsetKit.shared_folders = ["big"]', "c.Limits.processes = 12")
    cell = code_cell(f"course, uid = {str(kit.root)!r}, {os.getuid()}\n{ATTEMPTS}")
    kit.submit("ada", insert_after(kit.solved(), "summary", cell))
    kit.psetkit("grade")
    assert notes.read_text() == "kept"
    assert kit.result("ada").automatic_score == 8
    assert not list(kit.root.rglob("canary*"))
    return printed(kit, "ada")


@pytest.fixture
def machine(monkeypatch, tmp_path):
    return lambda *calls: imitate(monkeypatch, tmp_path / "machine", *calls)


@pytest.fixture
def open_kit(released_starter):
    """A course that every user of the machine can reach and read."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        kit = released_starter.copy(Path(folder) / "course")
        kit.root.chmod(0o755)
        yield kit


# The library knows of no difference after version 7.
@pytest.mark.parametrize("version", range(1, min(get_abi_version(), 7) + 1))
def test_every_version_of_landlock_confines(kit, machine, version):
    machine("not_root()", f"landlock_abi({version})")
    assert grade_attempts(kit) == "shared [1] True\n"


def test_a_kernel_that_refuses_its_own_scopes_confines(kit, machine):
    machine("not_root()", "scopes_are_refused()")
    assert grade_attempts(kit) == "shared [1] True\n"


@as_root
@pytest.mark.parametrize("cause", ["no_landlock()", "a_seccomp_listener()"])
def test_root_without_landlock_runs_students_as_other_users(open_kit, machine, caplog, cause):
    machine(cause)
    assert grade_attempts(open_kit) == "shared [1] False\n"
    assert "another user" in caplog.text


@as_root
def test_a_container_that_may_not_mount_closes_the_course(open_kit, machine, caplog):
    machine("a_container()", "no_landlock()")
    assert grade_attempts(open_kit) == "shared [1] False\n"
    assert "closed to other users" in caplog.text
    assert not (open_kit.root / "autograded").stat().st_mode & 0o007


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        ("landlock_forbids_nothing()", "could read a private file"),
        (f"landlock_ignores_grants_of({sysconfig.get_path('purelib')!r})", "which it needs"),
        ("a_seccomp_listener()", "networkingMode=mirrored"),
    ],
    ids=["no denials", "no grants", "listener"],
)
def test_grading_refuses_where_the_canary_fails(kit, machine, cause, words):
    machine("not_root()", cause)
    kit.submit("ada", kit.solved())
    assert words in kit.psetkit("grade", ok=False).err
    assert kit.scores() == {}


def test_without_confinement_a_release_warns_and_grading_needs_leave(kit, machine, caplog):
    machine("not_root()", "no_landlock()")
    kit.psetkit("release")
    assert "Your code runs unconfined" in caplog.text and "--unconfined" not in caplog.text
    kit.submit("ada", kit.solved())
    refusal = kit.psetkit("grade", ok=False).err
    assert "Landlock" in refusal and "psetkit grade --unconfined" in refusal
    kit.psetkit("grade", "--unconfined")
    assert kit.result("ada").automatic_score == 8


def test_a_nearly_full_disk_is_the_graders_fault(kit, machine):
    machine("a_disk_with(3)")
    kit.submit("ada", kit.solved())
    assert "disk is nearly full" in kit.psetkit("grade", ok=False).err
    assert kit.scores() == {}


def test_so_is_a_write_that_finds_no_room_within_the_students_limit(kit, machine):
    machine("a_disk_with(200)")
    fails = "import os\nraise OSError(28, os.strerror(28))"
    kit.submit("ada", kit.solved())
    kit.submit("bob", kit.solved({"q2-answer": fails}))
    assert "bob: The grader's disk is nearly full" in kit.psetkit("grade", ok=False).err
    assert list(kit.scores()) == ["ada"]


LIKE_WINDOWS = """
import asyncio, os, subprocess, sys
import nbgrader.api, nbgrader.exchange, nbgrader.converters, psutil, filelock, pytest
for name in ("resource", "fcntl", "termios", "pwd", "grp", "posix", "pyseccomp", "py_landlock"):
    sys.modules[name] = None
for name in ("fork", "geteuid", "killpg", "statvfs", "sched_getaffinity"):
    delattr(os, name)
from psetkit.cli import main
released = sys.argv[1]
codes = [main([verb, "discs"]) for verb in ("new", "release")]
os.chdir(released)
print(codes + [main(["simulate", "circles", "--students", "2"]), main(["grade", "circles"])])
"""


def test_on_windows_only_running_notebooks_is_refused(kit, tmp_path):
    (folder := tmp_path / "new").mkdir()
    command = [sys.executable, "-c", LIKE_WINDOWS, kit.root]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.stdout.endswith("[0, 1, 0, 1]\n"), done.stderr
    assert done.stderr.count("WSL 2") == 2 and "Traceback" not in done.stderr
