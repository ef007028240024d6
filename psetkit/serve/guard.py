"""Who may reach the pages, and what a browser may do with them.

The secret is the first part of every path. A cookie would not do, because browsers send
localhost's cookies to all of its ports.
"""

import re
import secrets
from collections.abc import Iterable
from urllib.parse import SplitResult, unquote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response
from werkzeug.utils import redirect

LOCAL_HOSTS = ("127.0.0.1", "localhost", "[::1]")
PORT = re.compile(r":\d+$")
CLOSED = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'"
STAFF_PAGE_POLICY = (
    f"{CLOSED}; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'"
)
OFFLINE_PAGE_POLICY = f"{CLOSED}; style-src 'unsafe-inline'; img-src data:; form-action 'none'"
HEADERS = {
    "Content-Security-Policy": STAFF_PAGE_POLICY,
    "Referrer-Policy": "no-referrer",  # A link in an answer must not carry the secret away.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Passes a request to the app only if it has the secret and comes from our own pages."""

    def __init__(self, app: WSGIApplication, secret: str, proxy: SplitResult) -> None:
        self._app, self._secret, self._proxy = app, secret, proxy

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Serve one request."""
        request = Request(environ, shallow=True)
        # Some proxies take their prefix off the path, and some leave it on.
        path = environ["PATH_INFO"].removeprefix(unquote(self._proxy.path, "latin-1"))
        secret, slash, rest = path.removeprefix("/").partition("/")
        if refusal := self._refusal(request, secret):
            return Response(refusal, 403, HEADERS)(environ, start_response)
        if not slash:
            return redirect(f"{secret}/")(environ, start_response)
        return self._app(environ | {"SCRIPT_NAME": "", "PATH_INFO": f"/{rest}"}, start_response)

    def _refusal(self, request: Request, secret: str) -> str:
        if not secrets.compare_digest(secret.encode(), self._secret.encode()):
            return "This link is not complete, or is out of date. Use the one that psetkit printed."
        host = request.headers.get("Host", "").lower()
        if PORT.sub("", host) not in (*LOCAL_HOSTS, self._proxy.hostname):
            return "psetkit is not served at this address. Behind a proxy, start it with --url."
        if request.method in ("GET", "HEAD"):
            return ""
        # A browser lets another site add this header only if we agree, which we never do.
        by_our_script = request.headers.get("X-Requested-With") == "psetkit"
        ours = (None, f"http://{host}", f"{self._proxy.scheme}://{self._proxy.netloc.lower()}")
        if not by_our_script or request.origin not in ours:
            return "Only psetkit's own pages may send changes."
        return ""
