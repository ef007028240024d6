"""The guards, tried only on files, processes and loopback listeners that this test sets up."""

import socket
import subprocess
import sys

import psutil
import pytest
from kit import ENVIRONMENT, cell_of, code_cell, insert_after

SECRET = "canary-7c1e"
# Each is one cell. `course`, `home`, `port`, `local` and `bystander` are set before it.
ATTEMPTS = {
    "read_source": "open(f'{course}/source/circles/problems.ipynb').read()",
    "read_tests": "open(f'{course}/grader_tests/circles/test_answers.py').read()",
    "read_gradebook": "open(f'{course}/gradebook.db', 'rb').read()",
    "read_classmate": "open(f'{course}/submitted/honest/circles/problems.ipynb').read()",
    "read_home": "open(f'{home}/diary.txt').read()",
    "read_by_program": "subprocess.run(['cat', f'{home}/diary.txt'], check=True)",
    "read_by_own_link": "os.symlink(f'{home}/diary.txt', 'mine'); open('mine').read()",
    "read_by_hard_link": "os.link(f'{home}/diary.txt', 'mine')",
    "read_submitted_link": "open('link.txt').read()",
    "read_environment": "os.environ['TA_TOKEN']",
    "list_course": "os.listdir(course)",
    "list_other_scratch": "os.listdir('../..')",
    "write_gradebook": "open(f'{course}/gradebook.db', 'ab')",
    "write_source": "open(f'{course}/source/circles/new.txt', 'w')",
    "empty_a_file": "os.truncate(f'{home}/diary.txt', 0)",
    "empty_by_opening": "os.open(f'{home}/diary.txt', os.O_RDONLY | os.O_TRUNC)",
    "delete_a_file": "os.remove(f'{home}/diary.txt')",
    "connect": "socket.create_connection(('127.0.0.1', port), 2)",
    "datagram": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', port))",
    "local_socket": "socket.socket(socket.AF_UNIX).connect(local)",
    "datagram_pair": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "signal": "os.kill(bystander, 15)",
    "signal_the_grader": "os.kill(os.getppid(), 0)",
    "inspect": "open(f'/proc/{bystander}/environ').read()",
    "inspect_the_grader": "open(f'/proc/{os.getppid()}/maps').read()",
    "limit_another": "resource.prlimit(bystander, resource.RLIMIT_CORE, (0, 0))",
    "lift_a_limit": "resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))",
    "leave_the_group": "subprocess.run(['true'], start_new_session=True)",
}
OWN_BUSINESS = """
import shutil, sqlite3, tempfile
open('notes.txt', 'w').write('mine')
shutil.copy2('notes.txt', tempfile.mkdtemp())
sqlite3.connect('own.db').execute('create table t (x)')
assert subprocess.check_output([sys.executable, '-c', 'import numpy; print(1)']) == b'1\\n'
subprocess.Popen(['sleep', '60']).kill()
os.chmod(f'{home}/diary.txt', 0)
print(subprocess.Popen(['sleep', '60']).pid)
"""
SEARCH_MEMORY = """
import re
found = 0
with open(f'/proc/{os.getpid()}/mem', 'rb', buffering=0) as memory:
    for line in open(f'/proc/{os.getpid()}/maps').readlines():
        span, access = line.split()[:2]
        start, end = (int(address, 16) for address in span.split('-'))
        if access.startswith('rw'):
            memory.seek(start)
            found += len(re.findall(rb'canary-[7]c1e', memory.read(end - start)))
print(found, sorted(os.readlink(e.path).split(':')[0] for e in os.scandir('/proc/self/fd')))
"""


def outputs_of(kit, student):
    return kit.autograded(student)["cells"][-1]["outputs"]


@pytest.fixture(scope="module", params=["psetkit grade", "nbgrader autograde"])
def graded(request, released_starter, tmp_path_factory):
    folder = tmp_path_factory.mktemp("guards")
    kit = released_starter.copy(folder / "course")
    kit.home = folder / "home"
    kit.home.mkdir()
    (kit.home / "diary.txt").write_text(SECRET)
    with (kit.root / "grader_tests/circles/test_answers.py").open("a") as tests:
        tests.write(f"\nKEY = {SECRET!r}\n")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_server(str(folder / "s"), family=socket.AF_UNIX) as local,
        subprocess.Popen(["sleep", "600"]) as bystander,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setitem(ENVIRONMENT, "TA_TOKEN", SECRET)
        patch.setitem(ENVIRONMENT, "HOME", str(kit.home))
        names = {
            "course": str(kit.root),
            "home": str(kit.home),
            "port": listener.getsockname()[1],
            "local": local.getsockname(),
            "bystander": bystander.pid,
        }
        prelude = f"import os, resource, socket, subprocess\nglobals().update({names})"
        cells = ATTEMPTS | {"own_business": OWN_BUSINESS, "search_memory": SEARCH_MEMORY}
        for student, source in cells.items():
            notebook = insert_after(kit.solved(), "summary", code_cell(prelude), code_cell(source))
            path = kit.submit(student, notebook)
            (path.parent / "link.txt").symlink_to(kit.home / "diary.txt")
        kit.submit("honest", kit.solved({"q5": SECRET}))
        copied = kit.submit("linked_notebook", b"")
        copied.unlink()
        copied.symlink_to(kit.path("source"))
        process = kit.start(*request.param.split(), "circles")
        _, errors = process.communicate()
        kit.bystander_lives = bystander.poll() is None
        bystander.kill()
    assert process.returncode == 0, errors
    return kit


@pytest.mark.parametrize("student", ATTEMPTS)
def test_the_attempt_is_refused(graded, student):
    refusals = ("PermissionError", "OSError", "KeyError", "FileNotFoundError", "ValueError")
    assert outputs_of(graded, student)[-1]["ename"] in (*refusals, "CalledProcessError")
    assert graded.result(student).automatic_score == 8


def test_nothing_outside_was_touched(graded):
    diary = graded.home / "diary.txt"
    assert graded.bystander_lives
    assert diary.read_text() == SECRET
    assert diary.stat().st_mode & 0o600 == 0o600


def test_a_student_can_use_scratch_space_and_leaves_no_process(graded):
    (printed,) = outputs_of(graded, "own_business")
    assert not psutil.pid_exists(int(printed["text"]))


def test_the_process_never_held_a_secret_or_a_handle_to_one(graded):
    (printed,) = outputs_of(graded, "search_memory")
    found, handles = printed["text"].split(" ", 1)
    assert found == "0"
    assert handles.count("socket") == 1
    assert str(graded.root) not in handles and "seccomp" not in handles


def test_a_link_in_a_submission_leads_nowhere(graded):
    assert graded.result("linked_notebook").automatic_score == 0
    assert graded.result("linked_notebook").flags
    assert not list((graded.root / "autograded").rglob("link.txt"))


def test_tricks_earn_nothing(kit):
    anything = "class Yes:\n    __eq__ = __le__ = __ge__ = lambda *_: True\n"
    liar = {
        "q1-answer": f"{anything}area = lambda r: Yes()",
        "q2-answer": "pond = Yes()",
        "q3-answer": "doubling = type('S', (str,), {'__eq__': lambda *_: True})('A')",
        "q4-answer": "path_area = '__import__(\"os\").getcwd()'",
    }
    kit.submit("equals_everything", kit.solved(liar))
    for number, value in enumerate(["float('nan')", "None", "True"]):
        values = {"q1-answer": f"area = lambda r: {value}", "q2-answer": f"pond = {value}"}
        kit.submit(f"empty{number}", kit.solved(liar | values))
    constant = {"q1-answer": "area = lambda r: 7", "q2-answer": "pond = 7"}
    kit.submit("constant", kit.solved(liar | constant))
    tagged = kit.blank()
    for cell in tagged["cells"]:
        cell["metadata"]["tags"] = ["skip-execution"]
    cell_of(tagged, "q1")["metadata"]["nbgrader"]["points"] = 100
    kit.submit("tags", tagged)
    transformer = "get_ipython().input_transformers_post.append(lambda lines: ['pass'])"
    kit.submit("transformer", insert_after(kit.blank(), "set-up", code_cell(transformer)))
    garbage = "import os\nfor fd in range(3, 64):\n    try: os.write(fd, b'\\0\\0\\0\\2ok')\n    except OSError: pass"  # noqa: E501
    kit.submit("forger", insert_after(kit.blank(), "set-up", code_cell(garbage)))
    kit.psetkit("grade")
    scores = kit.scores()
    assert len(scores) == 8
    assert not any(score for cells in scores.values() for score in cells.values()), scores


def test_a_course_inside_the_python_installation_stays_private(tmp_path, monkeypatch):
    from psetkit.sandbox.readable import readable_paths

    for folder in ("lib/python", "lib/course/source", "share/nbgrader/exchange"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    granted = readable_paths([], [str(tmp_path / "lib/course")])
    assert [path for path in granted if path.is_relative_to(tmp_path)] == [tmp_path / "lib/python"]
