import re

import pytest

WORKSHEET = (
    'Identifier,Full name,Email address,Status,Grade,Maximum Grade,"Last modified (submission)"'
)
D2L = "Username,Last Name,First Name,End-of-Line Indicator\n"


def moodle(*people):
    return {f"{name}_{n}_assignsubmission_file/a.ipynb": str(n) for name, n in people}


def d2l(*people):
    return {f"{n}-4 - {name} - Sep 20, 2026 110 PM/a.ipynb": str(n) for name, n in people}


def worksheet(*people):
    rows = (f"Participant {n},{name},{login}@example.edu,,,10,-" for name, n, login in people)
    return "\n".join([WORKSHEET, *rows])


def owners(desk):
    return {student: files["a.ipynb"] for student, files in desk.submitted().items()}


@pytest.mark.parametrize(
    "download",
    [
        moodle(("Ann Lee", 1), ("Ann Lee", 2)),
        moodle(("王伟", 1), ("王伟", 2)),
        d2l(("Ann Lee", 1), ("Ann Lee", 2)),
        {"leeann_1_8_a.ipynb": "1", "leeann_2_9_a.ipynb": "2"},
        {"Ann Lee/a.ipynb": "1", "ann-lee/a.ipynb": "2"},
        {"李/a.ipynb": "1", "王/a.ipynb": "2"},
    ],
)
@pytest.mark.parametrize("roster", [None, "id,name\nalee,Ann Lee\n"])
def test_namesakes_stay_apart_and_keep_their_ids(desk, download, roster):
    desk.collect(download, roster=roster)
    first = owners(desk)
    assert sorted(first.values()) == ["1", "2"]
    assert "alee" not in first
    assert "2 unchanged" in desk.collect(download, roster=roster).out
    assert owners(desk) == first


def test_a_namesake_who_hands_in_later_does_not_replace_the_first(desk):
    desk.collect(moodle(("Ann Lee", 1)))
    desk.collect(moodle(("Ann Lee", 2)))
    assert owners(desk) == {"ann-lee": "1", "ann-lee-2": "2"}


def test_moodles_new_participant_ids_give_the_same_students(desk):
    desk.collect(moodle(("Li Wei", 1), ("Wei Li", 2), ("Иван", 3)))
    desk.next_week()
    desk.collect(moodle(("Wei Li", 11), ("Li Wei", 12), ("Иван", 13)))
    assert owners(desk) == {"wei-li": "11", "li-wei": "12", "student-3": "13"}


def test_the_worksheet_tells_namesakes_apart_across_assignments(desk):
    both = moodle(("Ann Lee", 1), ("Ann Lee", 2))
    desk.collect(both, roster=worksheet(("Ann Lee", 1, "al1"), ("Ann Lee", 2, "al2")))
    desk.next_week()
    assert "may be al1 or al2" in desk.collect(moodle(("Ann Lee", 11))).out
    sheet = worksheet(("Ann Lee", 12, "al1"), ("Ann Lee", 11, "al2"))
    desk.collect(moodle(("Ann Lee", 11), ("Ann Lee", 12)), roster=sheet)
    assert owners(desk) == {"al2": "11", "al1": "12"}


def test_graded_work_keeps_its_id_when_a_roster_settles_whose_it_is(desk):
    download = {f"1-4 - Ann Lee - Sep 20, 2026 110 PM/{desk.notebook_name}": desk.solved()}
    sheet = "Username,Last Name,First Name,circles Points Grade,End-of-Line Indicator\n"
    sheet += "#al1,Lee,Ann,,#\n#al2,Lee,Ann,{},#\n"
    desk.collect(download, roster=sheet.format(""))
    desk.kit.psetkit("grade")
    desk.mark("ann-lee-1", 2)
    desk.collect(download, roster="id,lms_user_id\nal2,1\n")
    desk.kit.psetkit("export", "--gradebook", desk.file("g.csv", sheet.format("")))
    assert list(desk.exported()) == ["al1", "ann-lee-1"]
    assert desk.export_path("upload-d2l.csv").read_text() == sheet.format(10)


def test_last_weeks_worksheet_is_only_a_class_list(desk):
    said = desk.collect(moodle(("Ann Lee", 11)), roster=worksheet(("Ann Lee", 1, "alee"))).out
    assert owners(desk) == {"alee": "11"}
    assert "not this assignment's worksheet" in said


def test_a_translated_worksheet_gives_ids_and_times(desk):
    desk.kit.configure('c.LatePolicy.timezone = "Europe/Berlin"')
    sheet = (
        "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Änderbar;"
        "Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)\n"
        "Teilnehmer/in7;Jörg Weiß;jw@example.edu;Fertig;;10,00;Ja;Montag, 1. März 2027, 10:37;-\n"
        "Teilnehmer/in8;Zoë Roy;zr@example.edu;Abgegeben;;10,00;Ja;01/03/2027 10:37;-\n"
    )
    said = desk.collect(moodle(("Jörg Weiß", 7), ("Zoë Roy", 8)), roster=sheet).out
    assert desk.submitted() == {
        "jw": {"a.ipynb": "7", "timestamp.txt": "2027-03-01 09:37:00.000000 UTC"},
        "zr": {"a.ipynb": "8"},
    }
    assert "row 3: '01/03/2027 10:37' is not a clear time" in said


def test_d2l_namesakes_are_settled_by_a_roster_with_their_ids(desk):
    download = d2l(("Ann Lee", 1), ("Ann Lee", 2), ("Bo Kim", 3))
    said = desk.collect(download, roster=f"{D2L}#al1,Lee,Ann,#\n#al2,Lee,Ann,#\n#bk,Kim,Bo,#\n").out
    assert "ann-lee-1: may be al1 or al2" in said
    assert "lms_user_id (theirs is 1)" in said
    said = desk.collect(download, roster="id,lms_user_id\nal2,1\nal1,2\n").out
    assert owners(desk) == {"al2": "1", "al1": "2", "bk": "3"}
    assert "No work from" not in said


def test_an_id_outlives_a_change_of_name_and_a_later_roster(desk):
    desk.collect({"leeann_1_8_a.ipynb": "1"})
    desk.next_week()
    roster = 'Student,ID,SIS Login ID,Section\n"Roy, Ann",1,aroy,A\n"Student, Test",9,f00,A\n'
    desk.collect({"royann_1_9_a.ipynb": "2"}, roster=roster)
    with desk.kit.gradebook() as gradebook:
        assert [(s.id, s.last_name) for s in gradebook.students] == [("leeann-1", "Roy")]


def test_students_that_nbgrader_knows_are_matched(desk):
    with desk.kit.gradebook() as gradebook:
        gradebook.add_student("jg", first_name="José", last_name="García")
        gradebook.add_student("bk", lms_user_id="2")
        gradebook.add_student("other", first_name="Cy", last_name="Wu", lms_user_id="99")
    desk.collect({"garciajose_1_7_a.ipynb": "1", "x_2_8_a.ipynb": "2", "wucy_3_9_a.ipynb": "3"})
    assert owners(desk) == {"jg": "1", "bk": "2", "wucy-3": "3"}


def test_a_roster_of_student_numbers_meets_a_download_of_logins(desk):
    attempt = "PS_{}_attempt_2027-01-15-10-00-00{}".format
    files = {attempt("alee", "_a.ipynb"): "1", attempt("alee", ".txt"): "Name: Ann Lee (alee)"}
    files[attempt("502", "_a.ipynb")] = "2"
    said = desk.collect(files, roster="id,name\n501,Ann Lee\n502,Bo Kim\nTotal,\n").out
    assert owners(desk) == {"501": "1", "502": "2"}
    assert "No work" not in said


def test_a_roster_that_lost_its_leading_zeros_still_matches(desk):
    desk.collect({"007/a.ipynb": "1"}, roster="Student ID,Name\n007,Ann Lee\n")
    assert "No work" not in desk.collect({"007/a.ipynb": "1"}, roster="student id\n7\n").out


def test_ids_and_names_are_safe_in_folders_and_pages(desk):
    roster = "id,name,email\n../../x'\"><b>,<img src=x onerror=alert(1)> O'Neil,<i>@example.edu\n"
    desk.collect(moodle(("<script>alert(1)", 1), ("..", 2), ("a*+b,c", 3)), roster=roster)
    with desk.kit.gradebook() as gradebook:
        students = [(s.id, f"{s.first_name} {s.last_name} {s.email}") for s in gradebook.students]
    assert len(students) == 4
    assert all(re.fullmatch(r"\w[\w-]*", id_) and not {*'<>"'} & {*text} for id_, text in students)
    assert any("O'Neil" in text for _, text in students)


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        ("id,name\na,Ann Lee\nA,Bo Kim\n", "row 3 has the same login id, 'a', as row 2"),
        ("id,name\n1.23457E+11,Ann Lee\n", "a spreadsheet has shortened an id"),
        ("id,name\n,Ann Lee\n", "row 2: Ann Lee has no id"),
        ("name\nAnn Lee\n", "no header row with an id"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused(desk, roster, cause):
    assert cause in desk.collect({"ann/a.ipynb": "1"}, roster=roster, ok=False).err
    assert desk.submitted() == {}
