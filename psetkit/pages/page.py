"""Filling a template to make one page that needs no other file."""

import re
from datetime import datetime
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from pygments.formatters import HtmlFormatter

from psetkit.base.text import count, points

_UNCOLOURED = ".code [class] { color: inherit }"
BACKTICKS = re.compile(r"`([^`\n]+)`")


def render_page(template: str, **values: object) -> bytes:
    """One of the templates, filled in."""
    return environment().get_template(f"{template}.html.j2").render(values).encode()


def _moment(time: datetime) -> str:
    return f"{time.day} {time:%B %Y, %H:%M %Z}"


def _message(text: str) -> Markup:
    """Plain text in which backticks mark code."""
    return Markup(BACKTICKS.sub(r"<code>\1</code>", str(escape(text))))


@cache
def environment() -> Environment:
    """The templates, with their filters and the style of highlighted code."""
    templates = Environment(
        loader=PackageLoader("psetkit.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "points": points,
        "count": count,
        "message": _message,
        "moment": _moment,
        "percent": "{:.0%}".format,
    }
    light, dark = _syntax_css("xcode"), _syntax_css("github-dark")
    css = f"{light}@media screen and (prefers-color-scheme: dark) {{{_UNCOLOURED}{dark}}}"
    templates.globals["syntax_css"] = Markup(css)
    return templates


def _syntax_css(style: str) -> str:
    rules = HtmlFormatter(style=style).get_token_style_defs(".code")
    return "".join(rule.partition(" /*")[0] for rule in rules)
