"""Who can reach the pages, and how the server starts."""

import re
import stat
from http.client import HTTPConnection
from urllib.parse import urljoin, urlsplit

import psutil
import pytest

from psetkit.collect import MAX_MB

HUB = "https://hub.example.edu/user/ann/proxy/8765"
OURS = {"X-Requested-With": "psetkit"}
BONUS = {"who": "Ann", "request": "r", "kind": "bonus", "amount": 1, "reason": "Neat"}


def test_no_route_answers_without_the_secret(staff):
    rules = list(staff.client.application._app.url_map.iter_rules())
    assert len(rules) > 20
    for rule in rules:
        path = re.sub("<.*?>", "circles", rule.rule)
        method = "POST" if "POST" in rule.methods else "GET"
        for start in ("", "/secre", "/secrets", "/sécret", "/"):
            reply = staff.client.open(start + path, method=method, headers=OURS)
            assert (reply.status_code, "circles" in reply.text) == (403, False), path


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "http://localhost"},
        OURS | {"Origin": "https://elsewhere.example"},
        OURS | {"Origin": "http://localhost:9999"},
        OURS | {"Origin": "null"},
        OURS | {"Host": "rebound.example", "Origin": "http://rebound.example"},
    ],
)
def test_only_our_own_pages_can_post(staff, course, standings, headers):
    address = "/secret/sets/circles/students/ada"
    assert staff.client.post(address, json=BONUS, headers=headers).status_code == 403
    assert staff.client.options(address, headers=headers).access_control_allow_origin is None
    assert standings(course)["ada"].bonus == 0


@pytest.mark.parametrize(
    ("url", "root", "origin"),
    [
        ("", "/secret", "http://localhost:9000"),  # a tunnel from another port
        (HUB, "/secret", "https://hub.example.edu"),
        (HUB, "/user/ann/proxy/8765/secret", "https://hub.example.edu"),
    ],
)
def test_pages_work_through_a_tunnel_and_under_a_prefix(
    staff_of, course, standings, url, root, origin
):
    client = staff_of(course, url).client
    headers = OURS | {"Host": urlsplit(origin).netloc, "Origin": origin}
    assert urljoin(root, client.get(root, headers=headers).location) == f"{root}/"
    waiting, seen = [f"{root}/"], set()
    while waiting:
        page = client.get(address := waiting.pop(), headers=headers)
        assert page.status_code == 200, address
        assert page.headers["Referrer-Policy"] == "no-referrer"
        assert "default-src 'none'" in page.headers["Content-Security-Policy"]
        for link in re.findall(r'(?:href|src)="(?!data:)([^"#]+)', page.text):
            assert not link.startswith(("/", "http")), address
            if (target := urljoin(address, link)) not in seen:
                seen.add(target)
                waiting.append(target)
    assert len(seen) > 25
    client.post(f"{root}/sets/circles/students/ada", json=BONUS, headers=headers)
    assert standings(course)["ada"].bonus == 1


def test_only_a_steps_own_files_are_served(staff):
    for name in ("../../gradebook.db", "..%2F..%2Fgradebook.db", "grades.csv"):
        assert staff.client.get(f"/secret/exports/circles/{name}").status_code == 404
    assert staff.client.get("/secret/static/../app.py").status_code == 404
    assert staff.client.get("/secret/sets/../log").status_code == 404


def test_the_server_is_local_and_alone_and_keeps_its_link(course, serve):
    server = serve(course)
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [tuple(s.laddr) for s in sockets if s.status == "LISTEN"] == [("127.0.0.1", server.port)]
    [kept] = (course.root / ".psetkit/links").iterdir()
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600

    connection = HTTPConnection("127.0.0.1", server.port)
    too_long = OURS | {"Content-Length": str(MAX_MB * 2**20 + 1)}
    upload = f"{urlsplit(server.link).path}sets/circles/steps/collect"
    connection.request("POST", upload, headers=too_long)
    assert connection.getresponse().status == 413
    connection.close()

    assert "already being served" in course.start("psetkit", "serve").communicate()[1]
    first = server.link
    server.kill()
    server.start("--port", server.port, "--new-link")
    assert server.link != first
