import stat
import zipfile

import pytest

from psetkit.lms import TITLES
from psetkit.lms.synthetic import write_download

NEW_YORK = 'c.LatePolicy.timezone = "America/New_York"'


def stamp(time):
    return {"timestamp.txt": f"{time}.000000 UTC"}


@pytest.mark.parametrize(
    ("name", "student", "file", "time"),
    [
        ("leeann_12_345_my_2_work.ipynb", "leeann-12", "my_2_work.ipynb", None),
        ("garcíajosé_LATE_12_345_a-1.ipynb", "garciajose-12", "a-1.ipynb", None),
        ("王小明_12_345_作业.ipynb", "student-12", "作业.ipynb", None),
        ("LATE_anon_x9Yz2_345_a.ipynb", "student-anon_x9Yz2", "a.ipynb", None),
        ("submissions/leeann_12_345_a.ipynb", "leeann-12", "a.ipynb", None),
        ("Ann Lee_7_assignsubmission_file/a_b.ipynb", "ann-lee", "a_b.ipynb", None),
        ("Ann Lee_7_assignsubmission_file_/sub/a.ipynb", "ann-lee", "sub/a.ipynb", None),
        ("Ann Lee_7_assignsubmission_file_a.ipynb", "ann-lee", "a.ipynb", None),
        ("PS_1_al7_attempt_2027-01-15-23-10-09_a.ipynb", "al7", "a.ipynb", "2027-01-16 04:10:09"),
        ("9-4 - Ann Lee - Sep 20, 2026 110 PM/a.ipynb", "ann-lee-9", "a.ipynb", "2026-09-20 17:10"),
        (
            "9-4 - Al B-C - Jan 2, 2027 1205 AM - a - b.ipynb",
            "al-b-c-9",
            "a - b.ipynb",
            "2027-01-02 05:05",
        ),
        ("9-4 - Al Roy - 2 févr. 2027 2235 - a.ipynb", "al-roy-9", "a.ipynb", "2027-02-03 03:35"),
        ("9-4 - N07 - Al- Jan 2, 2027 905 AM - a.ipynb", "al-9", "a.ipynb", "2027-01-02 14:05"),
        ("9-4 - Al Roy - 2 lis 2027 2235 - a.ipynb", "al-roy-9", "a.ipynb", None),
        ("ann/a.ipynb", "ann", "a.ipynb", None),
        ("ann_circles_final v2.ipynb", "ann", "ann_circles_final v2.ipynb", None),
        ("week/ann/circles/a.ipynb", "ann", "a.ipynb", None),
        ("submissions/ann.ipynb", "ann", "ann.ipynb", None),
        ("Ann Lee\\a.ipynb", "Ann-Lee", "a.ipynb", None),
        ("circles_ann (1).ipynb", "ann", "circles_ann (1).ipynb", None),
    ],
)
def test_each_way_of_naming_a_file(desk, name, student, file, time):
    desk.kit.configure(NEW_YORK)
    desk.collect({name: "work", "__MACOSX/._a.ipynb": "litter", ".DS_Store": "litter"})
    times = stamp(f"{time}:00"[:19]) if time else {}
    assert desk.submitted() == {student: {file: "work", **times}}


@pytest.mark.parametrize("lms", TITLES)
def test_a_synthetic_class_comes_back_as_it_went_in(desk, lms):
    names = {"jose": "José García", "xm": "小明 王", "ivan_p": "Иван Петров", "ed": "Ed Roy"}
    work = {student: {"a.ipynb": student.encode(), "b.csv": b"1"} for student in names}
    download, roster = write_download(lms, desk.folder, "circles", work | {"ed": {}}, names=names)
    said = desk.kit.psetkit("collect", download, "--roster", roster).out
    assert f"from {TITLES[lms]}: 3 new" in said
    assert "No work from (1): ed" in said
    assert "Not placed" not in said
    assert {s: (f["a.ipynb"], f["b.csv"]) for s, f in desk.submitted().items()} == {
        student: (student, "1") for student in ("jose", "xm", "ivan_p")
    }
    with desk.kit.gradebook() as gradebook:
        assert {s.id: f"{s.first_name} {s.last_name}" for s in gradebook.students} == names
    returned = desk.routes("a.ipynb").names
    with zipfile.ZipFile(download) as archive:
        assert {s: archive.read(name).decode() for s, name in returned.items()} == {
            student: student for student in ("jose", "xm", "ivan_p")
        }
    assert "3 unchanged" in desk.kit.psetkit("collect", download).out


def test_a_plain_folder_lists_what_it_cannot_place(desk):
    for name in ("ann/a.ipynb", "ann/data/x_2020_01_y.csv", "bo.ipynb", "bo.pdf", "notes.txt"):
        desk.file(f"in/{name}", name)
    desk.file(f"in/{desk.notebook_name}", "whose?")
    (desk.folder / "in/ann/key.ipynb").symlink_to(desk.kit.path("source"))
    said = desk.kit.psetkit("collect", desk.folder / "in").out.partition("Not placed (3)")[2]
    assert all(name in said for name in ("notes.txt", "ann/key.ipynb", desk.notebook_name))
    assert {student: set(files) for student, files in desk.submitted().items()} == {
        "ann": {"a.ipynb", "data/x_2020_01_y.csv"},
        "bo": {"bo.ipynb", "bo.pdf"},
    }


def test_a_folder_round_the_class_is_not_a_student(desk):
    desk.collect({f"week 1/{name}": "work" for name in ("ann.ipynb", "bo.zip", desk.notebook_name)})
    assert set(desk.submitted()) == {"ann", "bo"}


def test_a_download_inside_a_folder_is_not_one_students_zip(desk):
    desk.file("in/week.zip", desk.zipped({"ann_1_2_a.ipynb": "a", "bo_3_4_a.ipynb": "b"}))
    assert "by itself" in desk.kit.psetkit("collect", desk.folder / "in", ok=False).err
    assert desk.submitted() == {}


def test_a_date_in_plain_names_is_not_taken_for_canvas(desk):
    desk.collect({"hw_2027_01_ann.ipynb": "a", "hw_2027_01_bo.ipynb": "b"})
    assert len(desk.submitted()) == 2


def test_the_latest_attempt_is_taken_by_time_not_by_spelling(desk):
    attempt = "9-4 - Ann Lee - Sep 20, 2026 {}/{}".format
    files = {attempt("1100 AM", "a.ipynb"): "first", attempt("1100 AM", "old.ipynb"): "first"}
    files |= {attempt("110 PM", "a.ipynb"): "second", attempt("905 PM", "b.ipynb"): "third"}
    said = desk.collect(files | {"index.html": ""}).out
    assert desk.submitted()["ann-lee-9"] == {"b.ipynb": "third", **stamp("2026-09-20 21:05:00")}
    assert "several attempts (1): ann-lee-9" in said
    assert "Not placed" not in said


def test_a_last_attempt_without_a_notebook_does_not_hide_the_work(desk):
    attempt = "PS_1_a_lee_attempt_2027-01-{}-10-00-00{}".format
    receipt = "Name: Ann (Annie) Lee (a_lee)\nAssignment: PS_1\n"
    files = {attempt(15, "_a.ipynb"): "work", attempt(17, "_plot.png"): "plot"}
    said = desk.collect(files | {attempt(15, ".txt"): receipt, attempt(17, ".txt"): receipt}).out
    assert desk.submitted()["a_lee"] == {
        **{"a.ipynb": "work", "plot.png": "plot", "blackboard-receipt.txt": receipt},
        **stamp("2027-01-15 10:00:00"),
    }
    assert "lacks a notebook" in said


def test_a_resubmission_replaces_the_work_and_keeps_the_old(desk):
    desk.collect({"ann_1_10_a.ipynb": "first", "ann_1_11_b.csv": "data", "bo_2_12_a.ipynb": "bo"})
    said = desk.collect({"ann_LATE_1_20_a-1.ipynb": "second"}).out
    assert desk.submitted() == {"ann-1": {"a-1.ipynb": "second"}, "bo-2": {"a.ipynb": "bo"}}
    assert (desk.kit.root / ".psetkit/replaced/circles/ann-1/1/a.ipynb").read_text() == "first"
    assert "Marked late (1): ann-1" in said
    assert ".psetkit/replaced/circles (1): ann-1" in said

    assert "is a later attempt" in desk.collect({"ann_1_10_a.ipynb": "first"}).out
    assert desk.submitted()["ann-1"] == {"a-1.ipynb": "second"}
    desk.collect({"ann_1_10_a.ipynb": "first"}, "--force")
    assert desk.submitted()["ann-1"] == {"a.ipynb": "first"}


def test_later_work_from_the_exchange_is_left_alone(desk):
    desk.kit.submit("ann", b"by the exchange", "a.ipynb")
    desk.kit.submit("ann", b"2027-01-16 00:00:00.000000 UTC", "timestamp.txt")
    desk.collect({"PS_ann_attempt_2027-01-15-10-00-00_a.ipynb": "earlier"})
    assert desk.submitted()["ann"]["a.ipynb"] == "by the exchange"


def test_a_file_placed_by_hand_survives_the_next_collect(desk):
    download = {"PS_ann_attempt_2027-01-15-10-00-00_a.ipynb": "cut short"}
    desk.collect(download)
    desk.kit.psetkit("collect", desk.file("mail.ipynb", "whole"), "--student", "ann")
    assert "left alone" in desk.collect(download).out
    assert desk.submitted() == {"ann": {"mail.ipynb": "whole", **stamp("2027-01-15 10:00:00")}}
    assert desk.routes().names["ann"].startswith("PS_ann_")


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_no_file_overwrites_another_or_poses_as_nbgraders(desk):
    names = ["a.ipynb", "a.ipynb", "A.ipynb", "x", "x/y", "timestamp.txt", "submission_secret.txt"]
    names += ["é" * 200 + ".csv"]
    desk.collect([(f"Ann_7_assignsubmission_file/{name}", str(n)) for n, name in enumerate(names)])
    files = desk.submitted()["ann"]
    assert sorted(files.values()) == list("01234567")
    assert len({name.lower() for name in files}) == len(names)
    assert not {"timestamp.txt", "submission_secret.txt"} & {*files}


def test_an_uploaded_zip_is_unpacked_if_it_holds_a_notebook(desk):
    work = {"ps/a.ipynb": "work", "ps/data/x.csv": "1", "ps/timestamp.txt": "1999-01-01"}
    work["ps/.ipynb_checkpoints/a-checkpoint.ipynb"] = "old"
    desk.collect({"a_1_2_w.zip": desk.zipped(work), "a_1_3_data.zip": desk.zipped({"x.csv": "1"})})
    assert set(desk.submitted()["a-1"]) == {
        "a.ipynb",
        "data/x.csv",
        "timestamp (2).txt",
        "data.zip",
    }


def test_one_students_bad_zip_does_not_stop_the_class(desk, monkeypatch):
    monkeypatch.setattr("psetkit.collect.unpack.UPLOAD_MB", 1)
    link = zipfile.ZipInfo("key.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    uploads = {
        "escape_1": desk.zipped({"../../a.ipynb": "x"}),
        "bomb_2": desk.zipped({"a.ipynb": "0" * 2**21}),
        "broken_3": b"PK\x03\x04",
        "bulky_4": desk.zipped({"a.ipynb": "work", "venv/torch": "0" * 2**21}),
        "link_5": desk.zipped([("a.ipynb", "work"), (link, "../../../source")]),
    }
    said = desk.collect({f"{who}_9_w.zip": upload for who, upload in uploads.items()}).out
    assert {student: set(files) for student, files in desk.submitted().items()} == {
        **dict.fromkeys(["escape-1", "bomb-2", "broken-3"], {"w.zip"}),  # noqa: RUF024
        "bulky-4": {"a.ipynb", "w.zip"},
        "link-5": {"a.ipynb"},
    }
    assert all(cause in said for cause in ("points outside", "2 MB", "not a zip", "is a link"))


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [
        ("../bo_2_3_a.ipynb", 1, "points outside"),
        ("bo\\..\\..\\a.ipynb", 1, "points outside"),
        ("/bo/a.ipynb", 1, "points outside"),
        ("bo_2_3_a.ipynb", 3 * 2**20, "unpacks to 3 MB, and 2 MB are allowed"),
    ],
)
def test_a_download_that_escapes_or_is_too_large_is_refused(desk, name, size, cause):
    files = {"ann_1_2_a.ipynb": "work", name: "0" * size}
    assert cause in desk.collect(files, "--max-mb", 2, ok=False).err
    assert desk.submitted() == {}


def test_a_damaged_download_changes_nothing(desk):
    content = desk.zipped({"ann_1_2_a.ipynb": "work", "bo_2_3_a.ipynb": "more work"})
    place = content.index(b"bo_2_3_a.ipynb") + 16
    damaged = desk.file("d.zip", content[:place] + b"\0\0" + content[place + 2 :])
    assert "'bo_2_3_a.ipynb' is damaged" in desk.kit.psetkit("collect", damaged, ok=False).err
    assert (
        "cut short" in desk.kit.psetkit("collect", desk.file("d.zip", content[:99]), ok=False).err
    )
    assert desk.submitted() == {}


def test_names_in_utf8_that_the_zip_does_not_declare(desk):
    content = desk.zipped({"JosXX_7_assignsubmission_file/a.ipynb": "work"})
    desk.kit.psetkit("collect", desk.file("d.zip", content.replace(b"XX", "é".encode())))
    assert list(desk.submitted()) == ["jose"]


@pytest.mark.parametrize("word", ["poging", "Versuch", "försök", "尝试"])
def test_blackboard_in_another_language(desk, word):
    attempt = f"PS 1_{{}}_{word}_2027-01-{{}}-10-00-00_a.ipynb".format
    desk.collect({attempt("al", day): str(day) for day in (15, 17, 16)} | {attempt("bo", 15): "bo"})
    assert {s: files["a.ipynb"] for s, files in desk.submitted().items()} == {
        "al": "17",
        "bo": "bo",
    }


@pytest.mark.parametrize(
    "name",
    [
        "Untitled3.ipynb",
        "Copy of homework 1.ipynb",
        "PS1 alee 2027-01-15T10.00 a.ipynb",
        "alee 20270115-1000/a.ipynb",
        "export_884_alee_try_3_a.ipynb",
    ],
)
def test_a_name_that_fits_no_pattern_makes_no_student(desk, name):
    assert "No file is named for a student" in desk.collect({name: "?"}, ok=False).err
    said = desk.collect({name: "?", "ann.ipynb": "a", "21-123-456/a.ipynb": "b"}).out
    assert name in said.partition("Not placed (1)")[2]
    assert set(desk.standings()) == {"ann", "21-123-456"}


def test_with_a_roster_a_loose_file_must_name_someone_on_it(desk):
    files = dict.fromkeys(["ann.ipynb", "Bo Kim.ipynb", "area.ipynb"], "work")
    said = desk.collect(files, roster="id,name\nann,Ann Lee\nbo,Bo Kim\n").out
    assert set(desk.submitted()) == {"ann", "bo"}
    assert "area.ipynb: it names no known student" in said


def test_feedback_on_a_file_added_by_hand_has_a_name_that_works_or_is_listed(desk):
    roster = "id,name,lms_user_id\nann,A Lee,1\nbo,B Kim,2\ncy,C Wu,3\ndi,D Roy,4\n"
    desk.collect({"lee_1_11_a.ipynb": "a", "kim_2_text.html": "By email."}, roster=roster)
    added = {"ann": "a.ipynb", "bo": "a.ipynb", "cy": "wu_3_13_a.ipynb", "di": "wu_3_14_a.ipynb"}
    for student, name in added.items():
        desk.kit.psetkit("collect", desk.file(name, student), "--student", student)
    routes = desk.routes()
    assert (routes.names["ann"], routes.names["cy"]) == ("lee_1_11_f.html", "wu_3_13_f.html")
    assert routes.by_hand == ["bo", "di"]
