"""Filling a template to make one page that needs no other file."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from pygments.formatters import HtmlFormatter

from psetkit.base.text import count, points

BACKTICKS = re.compile(r"`([^`\n]+)`")


def render_page(template: str, **values: object) -> bytes:
    return _environment().get_template(f"{template}.html.j2").render(values).encode()


def _message(text: str) -> Markup:
    """Plain text in which backticks mark code."""
    return Markup(BACKTICKS.sub(r"<code>\1</code>", str(escape(text))))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("psetkit.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "points": points,
        "count": count,
        "message": _message,
        "percent": "{:.0%}".format,
    }
    syntax = HtmlFormatter(style="default").get_token_style_defs(".code")
    environment.globals["syntax_css"] = Markup("".join(r.partition(" /*")[0] for r in syntax))
    return environment
