import itertools
import socket
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from kit import code_cell, insert_after
from werkzeug.test import Client

from psetkit.course import Course
from psetkit.gradebook.standing import load_standings
from psetkit.serve.app import create_app
from psetkit.serve.guard import Guard
from psetkit.serve.room import Site

SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
RIGHT = "The fence grows with $r$ and the water with $r^2$, so the ratio falls as $\\frac{2}{r}$."
CIRCUMFERENCE = "area = lambda r: math.tau * r"
ANSWERS = {
    "ada": {"q5": RIGHT},
    "bob": {"q5": RIGHT.replace(" and ", "  and\n"), "q1-answer": CIRCUMFERENCE},
    "cyd": {"q5": RIGHT.replace("The fence", "A fence"), "q1-answer": f"{CIRCUMFERENCE} * 1"},
    "dee": {"q5": "Large ponds are cheaper.", "q3-answer": "doubling = 'A'"},
    "eve": {"q5": "", "q1-answer": "area = lambda r: 1 / 0"},
    "mal": {"q5": f"Because of scale. {SCRIPT}"},
}
PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 4, 9])\nplt.show()"


@pytest.fixture(scope="session")
def handed_in(released_starter):
    """Notebooks by student. Ada's and Bob's written answers are the same, and Cyd's nearly so."""
    work = {student: released_starter.solved(answers) for student, answers in ANSWERS.items()}
    insert_after(work["mal"], "q5", code_cell(PLOT))
    return work


@pytest.fixture(scope="session")
def graded_class(released_starter, handed_in, tmp_path_factory):
    kit = released_starter.copy(tmp_path_factory.mktemp("served") / "course")
    with kit.gradebook() as gradebook:
        gradebook.add_student("ada", first_name="Ada", last_name="Quill")
        gradebook.add_student("mal", first_name=SCRIPT)
        gradebook.add_student("zed", first_name="Zed")
    for student, notebook in handed_in.items():
        kit.submit(student, notebook)
    for student in ("ada", "dee"):
        kit.submit(student, b"soon", "timestamp.txt")  # flagged, since it is no date
    kit.psetkit("grade")
    return kit


@pytest.fixture
def course(graded_class, tmp_path):
    """Six graded students, of whom Eve left q5 blank, and Zed, who handed in nothing."""
    return graded_class.copy(tmp_path / "course")


@pytest.fixture(scope="session")
def standings():
    def standings(kit):
        return {s.student: s for s in load_standings(Course.open(kit.root), kit.assignment)}

    return standings


@pytest.fixture(scope="session")
def scores(standings):
    def scores(kit, cell="q5"):
        """By student, the scores that await nothing."""
        marks = {name: s.marks["problems", cell] for name, s in standings(kit).items() if s.result}
        return {student: mark.score for student, mark in marks.items() if not mark.needs_mark}

    return scores


class Staff:
    """Makes the requests that the pages' scripts make, with no socket."""

    def __init__(self, kit, url=""):
        self.site = Site(Course.open(kit.root))
        self.client = Client(Guard(create_app(self.site), "secret", urlsplit(url)))
        self.numbers = itertools.count()

    def get(self, path, status=200):
        reply = self.client.get(f"/secret/sets/circles{path}", headers={"Accept": "text/html"})
        assert reply.status_code == status, reply.text
        return reply.json if reply.is_json else BeautifulSoup(reply.text, "html.parser")

    def send(self, path, status=200, **content):
        headers = {"X-Requested-With": "psetkit"}
        reply = self.client.post(f"/secret/sets/circles{path}", headers=headers, **content)
        assert reply.status_code == status, reply.text
        return reply.json

    def post(self, path, status=200, **body):
        return self.send(
            path, status, json={"who": "Ann", "request": f"r{next(self.numbers)}"} | body
        )

    def answer(self, student):
        """The answer to q5 that the link on a student's page leads to."""
        link = self.get(f"/students/{student}").find("a", string="Mark it by rubric")
        return self.get(f"/mark/q5/answers/{link['href'].partition('#')[2]}")

    def save(self, answer, status=200, **choice):
        shown = {name: answer[name] for name in ("key", "seen", "unmarked")}
        shown["seen_comment"] = shown["comment"] = answer["choice"]["comment"]
        return self.post("/mark/q5/save", status, **shown | choice)


@pytest.fixture
def staff(course):
    return Staff(course)


@pytest.fixture(scope="session")
def staff_of():
    return Staff


class Server:
    """`psetkit serve` as a process of its own, on a port that was free."""

    def __init__(self, kit):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.kit, self.port = kit, free.getsockname()[1]
        self.start("--port", self.port)

    def start(self, *options):
        self.process = self.kit.start("psetkit", "serve", *options)
        links = (line.strip() for line in self.process.stdout if "http" in line)
        self.link = next(links, None)
        assert self.link, self.process.stderr.read()

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def serve():
    """Starts a server in a course, and stops it after the test."""
    servers = []

    def serve(kit):
        servers.append(Server(kit))
        return servers[-1]

    yield serve
    for server in servers:
        server.kill()
