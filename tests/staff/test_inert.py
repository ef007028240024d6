"""What the Formgrader's own renderer makes of a cell once it is inert."""

import json

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from kit import code_cell, text_cell
from nbconvert.filters import markdown2html_mistune, strip_files_prefix

from psetkit.safehtml.inert import make_inert

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501
PIECES = [
    *("<script>x()</script>", "<img src=x onerror=x()>", "<svg onload=x()>", "<style>*{}</style>"),
    *('<input id="q5" class="score">', '<p style="position:fixed" id="q5">', "</div>", "<div>"),
    *("[a](own.html)", "[a](http:own.html)", "[a](files/javascript:x())", "[a]: own.html", "[a]"),
    *("![a](https://example.invalid/a.png)", "![a](attachment:none.png)", "<iframe src=own.html>"),
    *('<a href="data:text/html;base64,AAAA">', r"$\href{own.html}{a}$", r"$\text{<img src=x>}$"),
    *("<math><mtext><table><mglyph><style>", "<!--", "-->", "&#36;", "&dollar;", "# q5", "q5\n--"),
    *("\n", "\n\n", "\r", "    ", "`", "```", "$", "$$", "> ", "- ", "|", '"', "<", "\ud800", "q5"),
]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from([*PIECES, PIXEL]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["width", "text/html"]), inner),
    max_leaves=4,
)
MIMES = ["text/plain", "text/html", "text/latex", "image/png", "application/javascript"]
BUNDLES = st.dictionaries(st.sampled_from(MIMES), JSON) | JSON
OUTPUTS = st.fixed_dictionaries(
    {"output_type": st.sampled_from(["stream", "error", "display_data", "execute_result", []])},
    optional={"data": BUNDLES, "metadata": BUNDLES, "text": JSON, "name": JSON, "traceback": JSON},
)


def shown(source, **fields):
    cell = text_cell(source) | fields
    make_inert(cell)
    return BeautifulSoup(strip_files_prefix(markdown2html_mistune(cell["source"])), "html.parser")


def assert_harmless(page):
    assert not page.select("script, style, input, iframe, svg, form, [id], [href], div div")
    assert not page.select("[class]:not(div), [style]:not(div, td, th), [onerror], [onload]")
    assert all(image["src"].startswith("data:image/") for image in page.select("[src]"))
    for box in page.select("div.tex2jax_ignore, pre, code"):
        box.extract()
    assert "$" not in page.text, "MathJax would typeset this"


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_no_markdown_is_live(source):
    assert_harmless(shown(source))


@pytest.mark.parametrize("source", PIECES, ids=ascii)
def test_no_piece_is_live(source):
    assert_harmless(shown(source))


@given(st.lists(OUTPUTS | JSON, max_size=4))
def test_any_outputs_become_valid_and_harmless(outputs):
    cell = code_cell("") | {"outputs": outputs, "id": "a"}
    make_inert(cell)
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    nbformat.validate(json.loads(json.dumps(notebook, ensure_ascii=False).encode()))
    for output in cell["outputs"]:
        assert "application/javascript" not in output.get("data", {})
        assert_harmless(BeautifulSoup(output.get("data", {}).get("text/html", ""), "html.parser"))


@pytest.mark.parametrize(
    "prose",
    ["R² < 0 and c > 2c*", "if c<b and a>0, or x<y", "It costs $5, not $6.", "P&L <script>"],
)
def test_prose_survives(prose):
    assert shown(prose).text.strip() == prose


def test_maths_tables_and_pasted_images_survive():
    source = "| a |\n|---|\n| $|x| < c^*$ |\n\n![plot](attachment:my%20plot.png)"
    page = shown(source, attachments={"my plot.png": {"image/png": PIXEL + "\n"}})
    assert page.select_one("td math").text == "|x|<c*"
    assert page.img["src"] == f"data:image/png;base64,{PIXEL}"


def test_a_large_image_in_the_text_survives_as_colab_pastes_it():
    url = "data:image/png;base64," + "A" * 400_000
    assert shown(f"![plot]({url})").img["src"] == url


TANGLED = {
    "deep": "<ul>" * 2000,
    "many reopened": "<p>" + "".join(f"<b a={n}>" for n in range(90)) + "<p>x</p>" * 1000,
    "one long reopened": f"<p><a href='http://a/{'a' * 5000}'>" + "<p>x</p>" * 1000 + "</a></p>",
    "closed in a comment": f"<p><a href='http://a/{'a' * 5000}'><!-- </a> -->" + "<p>x</p>" * 1000,
}


def as_output(html):
    data = {"text/html": html, "text/plain": "plain"}
    cell = code_cell("") | {"outputs": [{"output_type": "display_data", "data": data}]}
    make_inert(cell)
    return cell["outputs"][0]["data"]


@pytest.mark.parametrize("html", TANGLED.values(), ids=TANGLED)
def test_html_that_would_swamp_the_parser_is_shown_as_text(html):
    assert as_output(html) == {"text/plain": "plain"}
    assert shown(html).pre.text == html


def test_a_long_link_used_many_times_is_shown_as_text():
    source = f"[a]: http://a/{'a' * 5000}\n\n" + "[a] " * 1000
    assert shown(source).pre.text == source


def test_long_tables_and_long_derivations_are_not_taken_for_tangles():
    table = pd.DataFrame(0.5, range(50), range(20)).style.highlight_max().to_html()
    assert as_output(table)["text/html"].count("<td") == 1000
    assert len(shown(r"**so $a \, b \quad c$**<br> " * 300).select("strong math")) == 300


def test_bad_tex_is_shown_as_typed():
    assert shown(r"$\left( x^$").code.text == r"\left( x^"


def test_the_typed_source_is_kept_and_plain_text_is_untouched():
    plain, rich = text_cell("Just **words**."), text_cell("$x$")
    make_inert(plain)
    make_inert(rich)
    assert plain == text_cell("Just **words**.")
    assert rich["metadata"]["psetkit"]["typed"] == "$x$"
