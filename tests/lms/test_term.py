import csv
from contextlib import chdir
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from psetkit.cli import main
from psetkit.course.term import Term
from psetkit.export.totals import weighted_average
from psetkit.gradebook.decisions import Excuse
from psetkit.gradebook.receipts import RECEIPTS, Receipt

LATE = (
    "c.LatePolicy.timezone = 'UTC'",
    "c.LatePolicy.percent_per_day = 10",
    "c.LatePolicy.due = {'circles': '2021-01-10', 'areas': '2021-01-20'}",
)
CANVAS = (
    "Student,ID,SIS Login ID,Section,Circles (7),Set two (8),Term (9)\n"
    "Points Possible,,,,10,10,50\n"
    "A,1,ann,A,{},{},{}\nB,2,bo,A,{},{},{}\nC,3,cy,A,{},{},{}\nD,4,di,A,{},{},{}\n"
)


@pytest.fixture(scope="module")
def two_sets(new_desk):
    """Circles and then areas. Bo is 2 days late for each, cy awaits a mark and di missed one."""
    desk = new_desk()
    marks = {
        "circles": {"ann": 2, "bo": 2, "cy": 1, "di": 1},
        "areas": {"ann": 0, "bo": 2, "cy": None},
    }
    for day, (assignment, given_marks) in zip((10, 20), marks.items(), strict=True):
        if assignment == "areas":
            desk.kit.assignment = assignment
            desk.kit.psetkit("new")
            desk.kit.psetkit("release")
        name = f"PS_{{}}_attempt_2021-01-{{}}-12-00-00_{desk.notebook_name}".format
        desk.kit.configure(LATE[0])
        files = {name(s, day + (2 if s == "bo" else 0)): desk.solved() for s in given_marks}
        desk.collect(files, roster="id\nann\nbo\ncy\ndi\n")
        desk.kit.psetkit("grade")
        for student, mark in given_marks.items():
            if mark is not None:
                desk.mark(student, mark)
    return desk.kit


@pytest.fixture
def term(two_sets, new_desk):
    return new_desk(two_sets)


def run(desk, *options):
    with chdir(desk.kit.root):
        return main(["export", "--term", *map(str, options)])


def rows(desk, *settings, options=()):
    desk.kit.configure(*settings)
    assert run(desk, *options) == 0
    with (desk.kit.root / "exports/term/term.csv").open(encoding="utf-8-sig") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def column(found, title="percent"):
    return [row[title] for row in found.values()]


def test_unfinished_and_missing_work_never_count_as_zero(term):
    found = rows(term)
    assert column(found) == ["90", "100", "", ""]
    assert column(found, "percent_so_far") == ["90", "100", "90", "90"]
    assert column(found, "areas (out of 10)") == ["8", "10", "", ""]
    assert column(found, "notes")[2:] == ["areas: awaiting marks.", "areas: missing."]
    assert column(rows(term, options=["--missing-zero"])) == ["90", "100", "", "45"]
    assert column(rows(term, "c.Term.drop_lowest = 1"))[2:] == ["", ""]
    found = rows(term, "c.LatePolicy.due = {'areas': '2199-01-01'}", options=["--missing-zero"])
    assert found["di"]["notes"] == "areas: not due yet."


def test_weights_dropping_and_excused_work(term, capsys):
    weights = "c.Term.weights = {'circles': 1, 'areas': 3, 'exam': 4}"
    assert column(rows(term, weights, options=["--missing-zero"])) == ["85", "100", "", "22.5"]
    assert "Not counted, with no work or no points yet: exam" in capsys.readouterr().out
    found = rows(term, "c.Term.drop_lowest = 1", options=["--missing-zero"])
    assert (column(found), found["ann"]["dropped"]) == (["100", "100", "", "90"], "areas")
    term.decide("di", Excuse())
    found = rows(term, "c.Term.never_drop = ['areas']")
    assert column(found) == ["85", "100", "", "90"]
    assert found["di"]["areas (out of 10)"] == "excused"


def test_slip_days_go_to_the_earliest_late_work_in_every_export(term):
    def bo(*settings):
        row = rows(term, *settings)["bo"]
        assert term.standings()["bo"].total == float(row["areas (out of 10)"])
        return row["circles (out of 10)"], row["areas (out of 10)"], row["slip_days_used"]

    assert bo(*LATE) == ("8", "8", "0")
    assert bo("c.Term.slip_days = 3") == ("10", "9", "3")
    assert bo("c.Term.slip_days_per_set = 1") == ("9", "9", "2")
    extension = "c.LatePolicy.extensions = {'circles': {'bo': 1}}"
    assert bo("c.Term.slip_days_per_set = None", extension) == ("10", "10", "3")


def test_every_column_of_the_lms_is_filled_at_once(term, capsys):
    path = term.file("g.csv", CANVAS.format(*[""] * 12))
    assert run(term, "--gradebook", path) == 1
    assert 'c.Term.columns = {"areas": "TITLE"}' in capsys.readouterr().err
    term.decide("di", Excuse())
    rows(
        term,
        "c.Term.columns = {'areas': 'Set two'}",
        options=["--gradebook", path, "--column=Term"],
    )
    upload = (term.kit.root / "exports/term/upload-canvas.csv").read_text()
    assert upload == CANVAS.format(10, 8, 45, 10, 10, 50, 9, "", "", 9, "EX", 45)


def test_moodles_gradebook_and_a_student_who_left(term):
    header = "First name,Last name,ID number,Username,Assignment: circles (Real),"
    header += "Assignment: circles (Percentage),Assignment: areas (Real),Course total (Real)\n"
    sheet = header + "A,A,,ann,{},-,{},-\nC,C,,cy,{},-,-,-\nD,D,,di,{},-,-,-\n"
    found = rows(term, options=["--gradebook", term.file("g.csv", sheet.format(*"----"))])
    assert list(found) == ["ann", "cy", "di"]
    assert (term.kit.root / "exports/term/upload-moodle.csv").read_text() == sheet.format(
        10, 8, 9, 9
    )


@pytest.mark.parametrize(
    ("setting", "option", "cause"),
    [
        ("c.Term.weights = {'Circles': 1}", "--missing-zero", "Write 'circles'"),
        ("c.Term.never_drop = ['area']", "--missing-zero", "Did you mean areas?"),
        ("c.Term.weights = {'areas': -1}", "--missing-zero", "weights"),
        ("", "--unfinished", "percent_so_far leaves unfinished work out"),
    ],
)
def test_a_mistake_stops_the_export(term, capsys, setting, option, cause):
    term.kit.configure(setting)
    assert run(term, option) == 1
    assert cause in capsys.readouterr().err


@given(
    st.lists(st.tuples(st.integers(0, 11), st.integers(1, 9)), min_size=1, max_size=6),
    st.integers(0, 3),
)
def test_dropping_gives_the_best_total_that_any_choice_would(sets, drops):
    shares = {f"ps{n}": score / 10 for n, (score, _) in enumerate(sets)}
    weights = {f"ps{n}": weight for n, (_, weight) in enumerate(sets)}
    best = max(
        sum(shares[name] * weights[name] for name in kept) / sum(weights[name] for name in kept)
        for kept in combinations(shares, max(1, len(sets) - drops))
    )
    found = weighted_average(shares, Term(weights=weights, drop_lowest=drops))
    assert found.share == pytest.approx(best)


def test_slip_days_wait_for_an_earlier_sets_unknown_lateness(term):
    term.kit.configure(*LATE[:2], "c.Term.slip_days = 2")
    term.kit.configure("c.LatePolicy.due = {'circles': '2021-01-10'}")
    with term.kit.book() as book:
        marked_late = Receipt("canvas", "2", "", "", marked_late=True)
        RECEIPTS.save(book.connection, "areas", {"bo": marked_late})
    term.kit.assignment = "circles"
    assert "depend on how late areas was" in term.standings()["bo"].reasons[0]
    term.kit.configure("c.LatePolicy.days_late = {'areas': {'bo': 1}}")
    assert term.standings()["bo"].total == 9
