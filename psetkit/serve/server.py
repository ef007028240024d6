"""Listening on 127.0.0.1, at a link that stays the same from one run to the next."""

import getpass
import logging
import os
import secrets
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from filelock import FileLock, Timeout
from waitress.server import create_server

from psetkit.base.errors import PsetError
from psetkit.course import Course
from psetkit.serve.app import MAX_UPLOAD_BYTES, create_app
from psetkit.serve.guard import Guard
from psetkit.serve.room import Site

HOST = "127.0.0.1"
USUAL_PORT = 8765
THREADS = 8


class Link(msgspec.Struct):
    """Kept on disk, so that a page that is open can still save after a restart."""

    port: int
    secret: str


def serve(
    course: Course,
    announce: Callable[[str], None],
    port: int | None = None,
    url: str = "",
    new_link: bool = False,
) -> None:
    """Serve until interrupted. `announce` is given the link as soon as it works."""
    proxy = urlsplit(url.rstrip("/"))
    if url and not (proxy.scheme in ("http", "https") and proxy.hostname):
        raise PsetError("--url takes a whole address, such as https://hub.example.edu/proxy/8765.")
    # Answers are handed out in memory, so a second server would give two markers the same one.
    only_server = FileLock(course.records / "locks" / ".serve.lock")
    try:
        only_server.acquire(timeout=0)
    except Timeout:
        raise PsetError("This course is already being served. Use that server's link.") from None

    path = course.records / "links" / f"{getpass.getuser()}.json"
    link = _load(path)
    with only_server, _listen(port, link.port if link else USUAL_PORT) as listener:
        port = listener.getsockname()[1]
        # Whatever took the old port may have been sent the old secret.
        if new_link or not link or link.port != port:
            link = Link(port, secrets.token_urlsafe(24))
            _save(path, link)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        site = Site(course)
        threading.Thread(target=site.prepare, daemon=True).start()
        server = create_server(
            Guard(create_app(site), link.secret, proxy),
            sockets=[listener],
            threads=THREADS,
            max_request_body_size=MAX_UPLOAD_BYTES,
            ident="psetkit",
        )
        announce(f"{proxy.geturl() or f'http://{HOST}:{port}'}/{link.secret}/")
        server.run()


def _listen(wanted: int | None, last_used: int) -> socket.socket:
    if wanted:
        try:
            return socket.create_server((HOST, wanted))
        except (OSError, OverflowError) as error:
            raise PsetError(f"Port {wanted} cannot be used: {error}") from None
    with suppress(OSError):
        return socket.create_server((HOST, last_used))
    return socket.create_server((HOST, 0))


def _load(path: Path) -> Link | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Link)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def _save(path: Path, link: Link) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(msgspec.json.encode(link))
