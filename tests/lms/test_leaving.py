import zipfile

HEADER = "Username,Circles [Total Pts: 10 Score] |5\n"


def roster(*ids):
    return "\n".join(["id", *ids])


def test_a_student_who_left_drops_out_and_comes_back_with_their_marks(graded):
    download = {f"leeann_1_11_{graded.notebook_name}": graded.solved()}
    said = graded.collect(download, roster=roster("bo", "cy", "di", "ed")).out
    assert "No longer on the roster, so not marked or exported (1): ann" in said
    graded.kit.psetkit("feedback")
    with zipfile.ZipFile(graded.export_path("feedback.zip")) as archive:
        assert not [name for name in archive.namelist() if "ann" in name]
    assert "Collect again" not in graded.fill(HEADER + "bo,\ncy,\ndi,\ned,\n").out
    assert list(graded.exported()) == ["bo", "cy", "di", "ed"]

    said = graded.collect(download, roster=roster("ann", "bo", "cy", "di", "ed")).out
    assert "Back on the roster: ann" in said
    assert graded.standings()["ann"].total == 9.5


def test_the_lms_file_at_export_is_a_roster_too(graded):
    said = graded.fill(HEADER + "ann,\ncy,\ndi,\ned,\nnew,\n", "--missing-zero").out
    assert "No longer on the roster, so not exported: bo" in said
    assert "bo" not in graded.standings()
    assert graded.export_path("upload-blackboard.csv").read_text().endswith("ed,0\nnew,0\n")


def test_a_student_known_only_from_a_download_can_leave_too(desk):
    desk.collect({f"s{n}_{n}_1{n}_a.ipynb": "work" for n in (1, 2, 3)})
    said = desk.fill("Student,ID,Section,circles (7)\nS1,1,A,\nS2,2,A,\n").out
    assert "No longer on the roster, so not exported: s3-3" in said
    assert list(desk.standings()) == ["s1-1", "s2-2"]


def test_one_sections_roster_drops_nobody(desk):
    ids, download = [f"s{n}" for n in range(10)], {"s0/a.ipynb": "work", "guest/a.ipynb": "work"}
    desk.collect(download, roster=roster(*ids))
    assert "taken for part of the class" in desk.collect(download, roster=roster(*ids[:6])).out
    assert len(desk.standings()) == 11
    desk.collect(download, "--whole-class", roster=roster(*ids[:6]))
    assert list(desk.standings()) == ids[:6]


def test_a_student_who_may_be_listed_under_another_id_stays(desk):
    desk.collect({"ann/a.ipynb": "work"}, roster="login,name\nann,Ann Lee\nbo,Bo Kim\ncy,Cy Wu\n")
    sheet = "student number,name\n1,Annie Lee\n2,Bo Kim\n3,Cy Wu\n"
    desk.collect({"ann/a.ipynb": "work"}, roster=sheet)
    assert "ann" in desk.standings()
