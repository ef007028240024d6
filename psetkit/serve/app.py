"""The Flask app: its pages, its templates' helpers, and how it reports a fault."""

import logging
from functools import cache
from typing import Any

from flask import Flask, Response, abort, g, jsonify, request
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from psetkit.base.errors import GraderFault, PsetError
from psetkit.base.files import MB, digest_text
from psetkit.collect import MAX_MB
from psetkit.gradebook.deciding import MAX_COMMENT
from psetkit.pages.page import environment
from psetkit.serve.card import markdown
from psetkit.serve.guard import HEADERS
from psetkit.serve.losses import lost
from psetkit.serve.room import Site
from psetkit.serve.views import automatic, flags, log, marking, review, students, week
from psetkit.serve.views.common import MAX_NAME, MAX_REASON, SOURCE, link, page

MAX_UPLOAD_BYTES = MAX_MB * MB


def create_app(site: Site) -> Flask:
    """The staff pages of a course. They trust their caller, so wrap them in a `Guard`."""
    app = Flask("psetkit.serve")
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD_BYTES
    app.url_map.merge_slashes = False  # Its redirect would lose the secret.
    app.jinja_options = {
        "autoescape": True,
        "undefined": StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.jinja_env.filters |= environment().filters | {"lost": lost, "markdown": markdown}
    app.jinja_env.globals |= {
        "link": link,
        "source": SOURCE,
        "course_key": digest_text(str(site.course.root))[:12],
        "max_name": MAX_NAME,
        "max_reason": MAX_REASON,
        "max_comment": MAX_COMMENT,
    }
    for views in (week, marking, review, automatic, flags, students, log):
        app.register_blueprint(views.routes)

    @app.url_value_preprocessor
    def enter_room(_endpoint: str | None, values: dict[str, Any] | None) -> None:
        g.site, g.assignment = site, ""
        if values and (assignment := values.pop("assignment", "")):
            if assignment not in site.course.assignments():
                abort(404, f"The course has no assignment called {assignment}.")
            g.assignment = assignment

    @app.url_defaults
    def stay_in_room(endpoint: str, values: dict[str, Any]) -> None:
        if app.url_map.is_endpoint_expecting(endpoint, "assignment"):
            values.setdefault("assignment", g.assignment)

    @app.after_request
    def protect(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.get("/shared.css")
    def shared_style() -> Response:
        return Response(_shared_style(), mimetype="text/css")

    app.register_error_handler(Exception, _report)
    return app


@cache
def _shared_style() -> str:
    """The style of feedback and the report, so that an answer looks the same everywhere."""
    sheets = '{% include "base.css" %}{% include "cells.css" %}{{ syntax_css }}'
    return environment().from_string(sheets).render()


def _report(error: Exception) -> ResponseReturnValue:
    """The page's script tries again after a status of 500, and gives up after any other."""
    if isinstance(error, HTTPException):
        status, problem = error.code or 500, error.description or error.name
    elif isinstance(error, GraderFault | OSError):
        status, problem = 500, str(error)
    elif isinstance(error, PsetError):
        status, problem = 409, str(error)
    else:
        logging.getLogger("psetkit").exception("%s failed.", request.path)
        status, problem = 500, f"psetkit failed with {error!r}. Its terminal has the details."
    if "text/html" in request.accept_mimetypes.values():
        title = "There is no such page" if status == 404 else "This page cannot be shown"
        return page("problem", title=title, problem=problem), status
    return jsonify(error=problem), status
