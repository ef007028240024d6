"""The staff pages in a real browser, by keyboard."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from psetkit.gradebook.decisions import SetMark
from psetkit.lms.synthetic import write_download

PATIENCE = 60_000  # milliseconds; only a failing test waits so long


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
    expect.set_options(timeout=None)


@pytest.fixture
def open_tab(browser):
    """Opens a page in a browser of its own. No script may fail, or ask another server."""
    faults, pages = [], []

    def open_tab(server, path=""):
        page = browser.new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        page.route(
            lambda url: not url.startswith(server.link),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        page.goto(server.link + path)
        pages.append(page)
        return page

    yield open_tab
    for page in pages:
        page.close()
    assert not faults


def tab_to(page, target):
    expect(target).to_be_enabled()
    for _ in range(80):
        if target.evaluate("target => target === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


def press(page, name, role="button"):
    page.wait_for_load_state()
    tab_to(page, page.get_by_role(role, name=name, exact=True))
    page.keyboard.press("Enter")


def choose_file(page, name, path):
    tab_to(page, page.locator(f"[name={name}]"))
    page.locator(f"[name={name}]").set_input_files(path)


def type_fields(page, *texts):
    for text in texts:
        page.keyboard.type(text)
        page.keyboard.press("Tab")


def give_name(page, name):
    expect(page.get_by_label("Your name", exact=True)).to_be_focused()
    page.keyboard.type(f"{name}\n")
    expect(page.locator("#work")).to_be_focused()
    return page


def shown(page):
    return page.locator("#marking").get_attribute("data-key")


def leave(page, *keys):
    """Press keys, the last of which leaves this answer."""
    key = shown(page)
    for one in keys:
        page.keyboard.press(one)
    expect(page.locator("#marking")).not_to_have_attribute("data-key", key)


def comment(page, text):
    page.keyboard.press("c")
    page.keyboard.type(text)
    page.keyboard.press("Escape")


def all_saved(page):
    expect(page.locator("#saving")).to_have_text("All saved")


def marks_logged(course):
    with course.book() as book:
        return [d.student for d in book.log() if isinstance(d.action, SetMark)]


@pytest.fixture
def server(course, serve):
    return serve(course)


@pytest.fixture
def at_dee(server, open_tab, staff):
    """Ann's page, showing Dee's answer."""
    return give_name(open_tab(server, f"sets/circles/mark/q5#{staff.answer('dee')['key']}"), "Ann")


def test_two_markers_take_a_class_from_upload_to_grades(kit, handed_in, serve, open_tab, tmp_path):
    work = {name: {"problems.ipynb": json.dumps(nb).encode()} for name, nb in handed_in.items()}
    download, gradebook = write_download("canvas", tmp_path, "circles", work)
    server = serve(kit)
    ann = open_tab(server)
    press(ann, "circles", "link")
    choose_file(ann, "download", download)
    choose_file(ann, "roster", gradebook)
    press(ann, "Upload")
    expect(ann.locator("#collect")).to_contain_text("6 new")
    press(ann, "Grade")
    expect(ann.locator("#grade progress")).to_be_visible()
    expect(ann.locator("#grade")).to_contain_text("Graded 6")
    press(ann, "Mark Question 5", "link")
    give_name(ann, "Ann")
    ben = give_name(open_tab(server, "sets/circles/mark/q5"), "Ben")

    read, loads = [], []
    ann.on("load", lambda _: loads.append(1))
    while marking := [page for page in (ann, ben) if shown(page)]:
        for page in marking:
            read.append(shown(page))
            text = page.locator("#answer").inner_text()
            assert "Synthetic" not in page.locator("main").inner_text()
            if "scale" in text:
                assert page.locator("#answer img.plot").evaluate("plot => plot.naturalWidth") > 100
                assert page.evaluate("window.ran") is None
            leave(page, *("12" if "fence" in text else "1" if "scale" in text else "0"), "Enter")
    assert len(read) == len(set(read)) == 4 and not loads
    for page in (ann, ben):
        expect(page.get_by_role("heading", name="All marked")).to_be_visible()

    press(ann, "Back to circles", "link")
    choose_file(ann, "gradebook", gradebook)
    press(ann, "Export grades")
    with ann.expect_download() as fetched:
        press(ann, "Download upload-canvas.csv", "link")
    rows = csv.DictReader(fetched.value.path().read_text("utf-8-sig").splitlines())
    grades = {row["SIS Login ID"]: float(row["circles (77)"]) for row in list(rows)[1:]}
    written = {"ada": 2, "bob": 2, "cyd": 2, "dee": 0, "eve": 0, "mal": 1}
    assert grades == {
        name: sum(filter(None, kit.scores()[name].values())) + written[name] for name in work
    }
    assert (grades["ada"], grades["mal"]) == (10, 9)

    press(ann, "Make the report")
    press(ann, "Open report.html", "link")
    expect(ann.get_by_text("Circumference for area").first).to_be_visible()


def test_reload_back_undo_and_the_other_keys(at_dee, course, scores, standings):
    page, first = at_dee, shown(at_dee)
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("Choose the items")
    page.keyboard.press("2")
    comment(page, "Say why, 1 step at a time.")
    page.reload()
    expect(page.locator("#comment")).to_have_value("Say why, 1 step at a time.")
    expect(page.locator("#score")).to_have_text("1")
    leave(page, "Enter")
    second = shown(page)
    all_saved(page)

    page.go_back()
    expect(page.locator("#state")).to_have_text("Marked by Ann")
    assert shown(page) == first
    page.keyboard.press("n")
    expect(page.locator("#whose")).to_have_text("dee")
    leave(page, "ArrowRight")
    assert shown(page) == second
    leave(page, "ArrowLeft")
    page.keyboard.press("m")
    page.keyboard.type("1,5")
    leave(page, "Enter")
    all_saved(page)
    assert scores(course)["dee"] == 1.5
    leave(page, "u")
    expect(page.locator("#score")).to_have_text("1")
    assert scores(course)["dee"] == 1

    leave(page, "Enter")
    page.keyboard.press("a")
    type_fields(page, "0.5", "names the ratio")
    press(page, "Save the item")
    expect(page.locator("#item-dialog")).to_be_hidden()
    page.keyboard.type("3r")
    page.keyboard.type("why\n")
    expect(page.locator("#comment")).to_have_value("Say why, 1 step at a time.")
    leave(page, "Enter")
    page.keyboard.press("p")
    page.keyboard.type("Is this enough?")
    leave(page, "Enter")
    all_saved(page)
    marks = [s.marks["problems", "q5"] for s in standings(course).values()]
    assert {m.manual_comment for m in marks if m.score == 0.5} == {"Say why, 1 step at a time."}
    assert {m.referred_by.by.reason for m in marks if m.referred_by} == {"Is this enough?"}


def test_a_save_outlives_a_killed_server_and_a_closed_page(at_dee, server, course, standings):
    page, link = at_dee, server.link
    comment(page, "Kept.")
    with closing(sqlite3.connect(course.root / "gradebook.db", timeout=120)) as other_writer:
        other_writer.execute("BEGIN IMMEDIATE")  # so the save is still under way at the kill
        with page.expect_request("**/save"):
            page.keyboard.type("1\n")
        expect(page.locator("#saving")).to_have_text("Saving…")
        server.kill()
    expect(page.locator("#unsaved")).to_contain_text("1 mark is not saved")
    assert marks_logged(course) == []
    server.start()
    assert server.link == link
    all_saved(page)
    expect(page.locator("#unsaved")).to_be_empty()
    dee = standings(course)["dee"].marks["problems", "q5"]
    assert (dee.score, dee.manual_comment) == (1, "Kept.")

    # This time the save gets through, and its reply is lost.
    page.go_back()
    expect(page.locator("#state")).to_have_text("Marked by Ann")
    page.route("**/save", lambda route: (route.fetch(), route.abort()))
    page.keyboard.type("2\n")
    expect(page.locator("#saving")).to_have_text("Not saved")
    page.goto(link)
    page.unroute("**/save")
    with page.expect_response("**/save"):
        page.goto(f"{link}sets/circles/mark/q5")
    all_saved(page)
    assert marks_logged(course) == ["dee", "dee"]


def test_a_mark_for_an_answer_that_was_just_replaced_is_refused(at_dee, course, scores):
    page = at_dee
    course.submit("dee", course.solved({"q5": "On second thoughts, area outgrows length."}))
    course.psetkit("grade")
    comment(page, "Too short.")
    leave(page, "0", "Enter")
    expect(page.locator("#refused")).to_contain_text("You gave 0: Too short.")
    assert "dee" not in scores(course)
    press(page, "Open the answer with what I typed")
    expect(page.locator("#answer")).to_contain_text("On second thoughts")
    expect(page.locator("#comment")).to_have_value("Too short.")
    leave(page, "f", "c", "Control+Enter")
    all_saved(page)
    assert scores(course)["dee"] == 2


def test_a_refused_form_keeps_what_was_typed(server, open_tab, course, standings):
    page = open_tab(server, "sets/circles/students/bob")
    tab_to(page, page.get_by_label("Points"))
    type_fields(page, "99999", "Found a typo.")
    page.keyboard.press("Enter")
    page.keyboard.type("Ann\n")
    expect(page.get_by_role("alert")).to_contain_text("Not saved. A bonus is between")
    page.get_by_label("Points").fill("1")
    page.keyboard.press("Enter")
    expect(page.locator("#decisions")).to_contain_text("Found a typo.")
    assert standings(course)["bob"].bonus == 1


def test_axe_finds_nothing_serious_and_no_students_script_runs(server, open_tab, staff):
    twice = staff.answer("cyd")
    staff.save(twice, items=["1"], comment="<img src=x onerror='window.ran = 1'>")
    staff.save(twice, items=[], who="Ben")
    staff.save(staff.answer("ada"), items=["1", "2"])
    staff.save(staff.answer("dee"), passed="Enough?")
    page = give_name(open_tab(server, "sets/circles/mark/q5"), "Ann")

    def check():
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            found = Axe().run(page).response["violations"]
            serious = [v for v in found if v["impact"] in ("serious", "critical")]
            assert not [(v["id"], v["nodes"][0]["html"]) for v in serious], (page.url, scheme)
        assert page.evaluate("window.ran") is None

    # Even markup that had slipped past the cleaning could not run.
    with page.expect_console_message(lambda message: "inline event handler" in message.text):
        page.evaluate("""document.querySelector("h1").insertAdjacentHTML(
            "beforeend", "<img alt='' src='data:,' onerror='window.ran = 1'>")""")
    page.keyboard.press("1")
    check()
    page.keyboard.press("?")
    check()
    paths = [
        "review/q5",
        "automatic",
        "automatic/q1",
        "flags",
        "students",
        "students/mal",
        "log",
        "nothing",
    ]
    for path in ("", "sets/circles", *(f"sets/circles/{path}" for path in paths)):
        page.goto(server.link + path)
        page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
        check()
