"""The pages in a real browser, with a student who tries everything."""

import json
import shutil
import socket
import subprocess
import time

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from kit import code_cell, insert_after, text_cell
from matplotlib.image import imread
from playwright.sync_api import expect, sync_playwright
from sheet import Sheet, marked

SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
MARKUP = (
    f"{SCRIPT}<input id='q5' class='score'><a href='own.html'>Mine</a>"
    "<div style='position:fixed;inset:0;z-index:9999'>Cover</div><img src='/beacon.png'>"
)
ANSWER = f"# q5\n\nR² < 0 and c > 2c*, as $\\frac{{2}}{{r}}$ falls. [Mine](own.html)\n\n{MARKUP}"
CODE = f"""
import matplotlib.pyplot as plt
from IPython.display import HTML, SVG, Javascript, Markdown, display
display(HTML({MARKUP!r}), Markdown({MARKUP!r}), Javascript("window.ran = 1"))
display(SVG("<svg xmlns='http://www.w3.org/2000/svg' onload='window.ran = 1'/>"))
print({SCRIPT!r})
plt.plot([1, 4, 9])
plt.show()
raise ValueError({SCRIPT!r})
"""


@pytest.fixture(scope="module")
def course(released_starter, tmp_path_factory):
    kit = released_starter.copy(tmp_path_factory.mktemp("browser") / "course")
    kit.configure(f"c.Exchange.root = {str(tmp_path_factory.mktemp('exchange'))!r}")
    notebook = insert_after(kit.solved({"q5": ANSWER}), "q4", code_cell(CODE))
    notebook["cells"].remove(next(c for c in notebook["cells"] if c.get("id") == "q2"))
    kit.submit("mal", notebook).with_name("own.html").write_text(SCRIPT)
    kit.submit("control", kit.solved())
    kit.submit("unread", b"%PDF")
    for number in range(12):
        kit.submit(f"blank{number}", kit.blank())
    with kit.gradebook() as gradebook:
        gradebook.add_student("mal", first_name=SCRIPT)
        gradebook.add_student("blank0", last_name="W" * 35)
        gradebook.add_student("absent", email=f"{'w' * 60}@example.edu")
    kit.psetkit("grade")
    return kit


@pytest.fixture(scope="module")
def formgrader(course):
    """The address of a Jupyter server that runs in the course."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = course.start(
        "jupyter_server",
        *("--ip=127.0.0.1", f"--port={port}", "--allow-root", "--log-level=ERROR"),
        *("--ServerApp.port_retries=0", "--IdentityProvider.token=test"),
    )
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert server.poll() is None, server.stderr.read()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.communicate()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def tab(browser, formgrader):
    """A page that can reach only files and the test's server, and lists what it asked for."""
    page = browser.new_page()
    page.asked = []
    page.on("request", lambda request: page.asked.append(request.url))
    page.route(lambda url: not url.startswith((formgrader, "file:")), lambda route: route.abort())
    yield page
    page.close()


def open_submission(tab, formgrader, course, student):
    with course.gradebook() as gradebook:
        key = gradebook.find_submission_notebook("problems", "circles", student).id
    tab.goto(f"{formgrader}/api/status?token=test")  # signs in
    tab.goto(f"{formgrader}/formgrader/submissions/{key}/")
    expect(tab.locator("input#q1")).to_have_attribute("placeholder", "3", timeout=30_000)


def assert_shown_and_harmless(tab):
    assert tab.evaluate("window.ran") is None
    assert not [url for url in tab.asked if url.endswith(("beacon.png", "/x"))]
    expect(tab.locator("a[href*='own.html']")).to_have_count(0)
    expect(tab.get_by_text("R² < 0 and c > 2c*")).to_be_visible()
    above, below = (part.bounding_box() for part in tab.locator("mfrac > *").all())
    assert above["y"] < below["y"]
    assert tab.locator("img[src^='data:image/png']").evaluate("plot => plot.naturalWidth") > 100


def type_in(tab, field, text):
    """Fill a box of the Formgrader, and return the reply to its save."""
    with tab.expect_response(lambda reply: reply.request.method == "PUT") as saved:
        tab.locator(field).fill(text)
        tab.locator(field).blur()
    return saved.value


def test_a_running_formgrader_neither_shows_nor_saves_over_old_marks(tab, formgrader, course):
    open_submission(tab, formgrader, course, "control")
    assert type_in(tab, "#q5", "0.5").ok and type_in(tab, "#q5", "1").ok
    Sheet(course).save(control=("2", "From a sheet"))
    course.psetkit("mark", "--read")
    alerts = []
    tab.on("dialog", lambda alert: (alerts.append(alert.message), alert.dismiss()))
    assert type_in(tab, "#q5_extra_credit", "0.25").status == 409
    assert type_in(tab, "#q5-comment", "From a stale page").status == 409
    assert marked(course, "control") == (2, "From a sheet")
    assert "From a stale page" in course.psetkit("adjust", "--student", "control").out

    rubrics = course.root / "grader_tests/circles/rubrics.md"
    rubrics.write_text(rubrics.read_text() + "- 1 point: draws a picture.\n")
    open_submission(tab, formgrader, course, "control")
    assert "Reload the page" in alerts[0]
    expect(tab.locator("#q5")).to_have_value("2")
    expect(tab.locator("#q5-comment")).to_have_value("From a sheet")
    expect(tab.get_by_text("draws a picture")).to_be_visible()
    assert type_in(tab, "#q5", "1.5").ok
    assert marked(course, "control") == (1.5, "From a sheet")


def test_the_formgrader_shows_totals_as_they_are_exported(tab, formgrader, course):
    course.psetkit("adjust", "--student", "blank1", "--bonus", 3, "--reason", "A test")
    tab.goto(f"{formgrader}/api/status?token=test")
    tab.goto(f"{formgrader}/formgrader/manage_submissions/circles")
    for student, total in (("unread", "withheld / 10"), ("blank1", "3 / 10")):
        row = tab.locator("tr", has=tab.get_by_text(student, exact=True))
        expect(row.locator(".score")).to_have_text(total, timeout=30_000)


def test_releasing_feedback_that_was_never_written_is_no_success(tab, formgrader, course):
    shutil.rmtree(course.root / "feedback", ignore_errors=True)
    address = f"{formgrader}/formgrader/api/assignment/circles/release_feedback"
    outcome = tab.request.post(address, headers={"Authorization": "token test"}).json()
    assert not outcome["success"] and "Generate it first" in outcome["error"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_pages_fit_a_phone_follow_the_scheme_and_are_accessible(browser, course, scheme):
    course.psetkit("feedback")
    course.psetkit("report")
    tab = browser.new_page(color_scheme=scheme, viewport={"width": 390, "height": 800})
    for page in ("feedback/blank0/circles/problems.html", "exports/circles/report.html"):
        tab.goto((course.root / page).as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        paper = tab.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (paper == "rgb(255, 255, 255)") == (scheme == "light")
        violations = Axe().run(tab).response["violations"]
        assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []
    tab.emulate_media(media="print")
    expect(tab.locator(".group", has_text="Struggling").get_by_text("blank11")).to_be_visible()
    tab.close()


def test_firefox_draws_the_maths_of_feedback(course, tmp_path):
    if not (firefox := shutil.which("firefox") or shutil.which("firefox-esr")):
        pytest.skip("Firefox is not installed")
    course.psetkit("feedback", "--student", "mal")
    page = (course.root / "feedback/mal/circles/problems.html").read_text()
    probe = (
        "<style>mfrac { font-size: 60px }"
        "mfrac > :first-child { color: #f00 } mfrac > :last-child { color: #00f }</style>"
    )
    (tmp_path / "page.html").write_text(page + probe)
    picture = tmp_path / "page.png"
    options = [
        "--headless",
        "--profile",
        tmp_path,
        "--window-size=900,5000",
        "--screenshot",
        picture,
    ]
    subprocess.run([firefox, *options, (tmp_path / "page.html").as_uri()], check=True, timeout=120)
    # The numerator is red, and the denominator blue.
    pixels = imread(picture)[..., :3]
    red, blue = (np.argwhere((pixels == colour).all(-1)) for colour in ((1, 0, 0), (0, 0, 1)))
    assert red[:, 0].max() < blue[:, 0].min()


def test_a_mark_goes_from_the_formgrader_to_feedback_and_no_script_runs(tab, formgrader, course):
    open_submission(tab, formgrader, course, "mal")
    assert_shown_and_harmless(tab)
    expect(tab.get_by_text("in proportion to the radius")).to_be_visible()
    for field, text, api in (("#q5", "1.5", "grade"), ("#q5-comment", "Nearly.", "comment")):
        tab.locator(field).click()  # fails if the field is covered, or has a double
        with tab.expect_response(f"**/api/{api}/*"):
            tab.keyboard.type(text)
            tab.locator(field).blur()

    course.psetkit("feedback")
    course.psetkit("report")
    tab.asked.clear()
    tab.set_viewport_size({"width": 375, "height": 700})
    tab.goto((course.root / "exports/circles/report.html").as_uri())
    expect(tab.get_by_role("img", name="A histogram of scores")).to_be_visible()
    assert tab.evaluate("window.ran") is None
    assert tab.evaluate("document.documentElement.scrollWidth") == 375
    tab.get_by_role("link", name=SCRIPT).click()
    expect(tab.locator("#total")).to_have_text("9.5")
    expect(tab.locator(".question .comment")).to_contain_text("Nearly.")
    assert_shown_and_harmless(tab)
    assert tab.evaluate("document.documentElement.scrollWidth") == 375
    assert [url.rpartition("/")[2] for url in tab.asked] == ["report.html", "problems.html"]


def test_the_same_script_does_run_in_a_cell_that_was_not_made_inert(tab, formgrader, course):
    path = course.root / "autograded/control/circles/problems.ipynb"
    graded = path.read_bytes()
    path.write_text(json.dumps(insert_after(json.loads(graded), "q5", text_cell(SCRIPT))))
    try:
        open_submission(tab, formgrader, course, "control")
    finally:
        path.write_bytes(graded)
    assert tab.evaluate("window.ran") == 1


def test_the_formgraders_buttons_take_our_steps(tab, formgrader, course):
    def press(button):
        address = f"{formgrader}/formgrader/api/{button}"
        outcome = tab.request.post(
            address, headers={"Authorization": "token test"}, timeout=0
        ).json()
        assert outcome["success"], outcome
        return outcome["log"]

    course.submit("late", course.solved({"q3-answer": "doubling = 'A'"}), "renamed.ipynb")
    assert "Proved on the solution" in press("assignment/circles/assign")
    assert "7.00 / 8  repaired" in press("submission/circles/late/autograde")
    press("assignment/circles/late/generate_feedback")
    tab.goto((course.root / "feedback/late/circles/problems.html").as_uri())
    expect(tab.get_by_text("An area grows in two directions at once.").first).to_be_visible()
