"""What each LMS writes in other languages, and Moodle's statuses."""

from datetime import datetime

import pytest
from babel.dates import format_datetime

from psetkit.lms.clock import LANGUAGES, read_clock
from psetkit.lms.rosters import read_roster

ENGLISH = (
    "Identifier;Full name;Email address;Department;Status;Grade;Maximum Grade;"
    "Grade can be changed;Last modified (submission);Last modified (grade)"
)
TRANSLATED = "Id;Nom;Courriel;Département;Statut;Note;Max;Modifiable;Date (travail);Date (note)"
FRIDAY = "Friday, 15 January 2027, 1:10 PM"


def worksheet(*rows, header=ENGLISH):
    """Rows are a status, whether the grade can be changed, and a time."""
    lines = [
        f"Participant {n};S {n};s{n}@example.edu;Maths;{status};;10,000;{changeable};{time};-"
        for n, (status, changeable, time) in enumerate(rows, 1)
    ]
    return "\n".join([header, *lines])


def roster(tmp_path, content):
    (tmp_path / "roster.csv").write_text(content)
    return read_roster(tmp_path / "roster.csv", "circles")


@pytest.mark.parametrize("language", sorted({*LANGUAGES.split()} - {"ja", "ko", "zh_Hant"}))
def test_every_month_in_every_language(language):
    for time in (datetime(2027, month, 2 * month, 12 + month // 2, 5) for month in range(1, 13)):
        assert read_clock(format_datetime(time, "EEEE, d MMMM y, HH:mm", locale=language)) == time


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("petak, 15. listopada 2027., 23:59", "2027-10-15 23:59"),
        ("poniedziałek, 15 listopada 2027, 23:59", "2027-11-15 23:59"),
        ("15 listopada 2027 23:59", None),
        ("2027年 01月 15日(金曜日) 23:59", "2027-01-15 23:59"),
        ("2027년 1월 15일(금) 오후 11:59", "2027-01-15 23:59"),
        ("mar, 5 ene 2027, 11:59 p. m.", "2027-01-05 23:59"),
        ("15 Jan 2027 10:00 EST", None),
        *[("05.01.2027 13:10", "2027-01-05 13:10"), ("1/15/2027 1:10 PM", "2027-01-15 13:10")],
        ("1/5/2027 13:10", None),
    ],
)
def test_a_time_is_read_for_certain_or_not_at_all(text, time):
    assert read_clock(text) == (time and datetime.fromisoformat(time))


@pytest.mark.parametrize(
    ("stated", "points"),
    [
        *[
            ("Total Pts: 1,000", 1000),
            ("Total Pts: up to 1,250.5", 1250.5),
            ("Pts: 12.125", 12.125),
        ],
        *[("Punten: 1.000", 1000), ("Punkte: 1.000,50", 1000.5), ("Total : 1\u00a0000", 1000)],
        *[("Punten: 10,5", 10.5), ("总分：８６", 86)],
    ],
)
def test_blackboards_points_in_any_language(tmp_path, stated, points):
    found = roster(tmp_path, f'Username,"PS 1 [{stated} Score] |5"\nann,\n')
    assert [(c.title, c.points) for c in found.columns.grades] == [("PS 1", points)]


@pytest.mark.parametrize(
    ("submitted", "draft", "late", "extension", "yes", "no"),
    [
        (
            *("Submitted for grading", "Draft (not submitted)", "2 days 3 hours late"),
            *("Extension granted until: Wednesday, 20 January 2027, 11:59 PM", "Yes", "No"),
        ),
        (
            *("Zur Bewertung abgegeben", "Entwurf (nicht abgegeben)", "2 Tage später"),
            *("Erweiterung der Abgabe möglich bis: Mittwoch, 20. Januar 2027, 23:59", "Ja", "Nein"),
        ),
        (
            *("評定のため提出", "下書き (未提出)", "2 日 遅く"),
            *("次の日時まで延長が許可されました: 2027年 01月 20日(水曜日) 23:59", "はい", "いいえ"),
        ),
        ("Nộp", "Nháp (chưa nộp)", "Muộn 2 ngày", "Đến 2027-01-20 23:59 thôi", "Có", "Không"),
    ],
)
def test_moodles_statuses_in_any_language(tmp_path, submitted, draft, late, extension, yes, no):
    statuses = [submitted, draft, f"{submitted} – {late}", f"{submitted} - {extension}"]
    rows = [*((status, yes, FRIDAY) for status in statuses), (submitted, no, FRIDAY)]
    found = roster(tmp_path, worksheet(*rows, header=ENGLISH if yes == "Yes" else TRANSLATED))
    assert [(bool(p.notes), p.marked_late, p.extended_to, p.locked) for p in found.progress] == [
        (False, False, None, False),
        (True, False, None, False),
        (False, True, None, False),
        (False, False, datetime(2027, 1, 20, 23, 59), False),
        (False, False, None, True),
    ]
    assert found.columns.grades[0].points == 10


def test_moodles_extensions_drafts_and_locks_from_collecting_to_uploading(desk):
    desk.kit.configure(
        "c.LatePolicy.timezone = 'Asia/Tokyo'",
        "c.LatePolicy.due = {'circles': '2027-01-12'}",
        "c.LatePolicy.percent_per_day = 10",
    )
    done, until = "Submitted for grading", "Extension granted until: {}, 1:10 PM".format
    sheet = worksheet(
        (f"{done} - {until('15 January 2027')}", "Yes", FRIDAY),
        (f"{done} - 1 day late - {until('14 January 2027')}", "Yes", FRIDAY),
        ("Draft (not submitted)", "Yes", FRIDAY),
        (done, "No", FRIDAY),
        (f"{done} - {until('01/02/2027')}", "Yes", FRIDAY),
        (f"No submission - {until('1 January 2199')}", "Yes", "-"),
        (done, "Yes", FRIDAY),
        ("No submission", "Yes", "-"),
    )
    name = f"_assignsubmission_file/{desk.notebook_name}"
    said = desk.collect({f"S {n}_{n}{name}": desk.solved() for n in range(1, 6)}, roster=sheet).out
    assert "s3: Moodle says 'Draft (not submitted)'" in said
    assert "Given an extension in Moodle (4): s1, s2, s5, s6" in said
    desk.kit.psetkit("grade")

    said = desk.fill(sheet, "--unfinished", "--missing-zero").out
    grades = [row["Grade"] for row in desk.exported("upload-moodle.csv", "Identifier").values()]
    assert grades == ["8", "7", "5", "", "8", "", "", "0"]
    assert "5 grades" in said
    assert "s4 has a grade that Moodle has locked" in said
    assert "s7 gets no zero, since the LMS has work that was not collected" in said
    assert "Upload it before the feedback zip" in said

    desk.kit.psetkit("collect", desk.file("mail.ipynb", desk.solved()), "--student", "s8")
    assert desk.routes().names["s8"] == "S 8_8_assignsubmission_file/f.html"
