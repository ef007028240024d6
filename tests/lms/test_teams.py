import pytest

from psetkit.gradebook.decisions import SetBonus

PEOPLE = [
    ("ann", "Ann Lee", "Team A"),
    ("bo", "Bo Kim", "Team A"),
    ("cy", "Cy Wu", "Team-B"),
    ("di", "Di Roy", "Team-B"),
]


def table(header, row):
    rows = (row.format(n=n, id=p[0], name=p[1], team=p[2]) for n, p in enumerate(PEOPLE, 1))
    return "\n".join([header, *rows])


PLAIN = table("id,name,team", "{id},{name},{team}")
GROUPS = PLAIN.replace("team\n", "group\n", 1)
CANVAS = table(
    "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id",
    "{name},{n},90{n},{id},A,{team},7,",
)
MOODLE = table(
    "ID,Name,E-Mail,Status,Gruppe,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Bewertung)",
    "Teilnehmer/in{n},{name},{id}@example.edu,Abgegeben,{team},,10,2027-01-15 10:00,-",
)
# Team A's group id is also Cy's participant id.
MOODLE_FOLDER = "Team A_3_assignsubmission_file/"


def teams(desk):
    return {s.student: (s.team, s.author) for s in desk.standings().values()}


@pytest.mark.parametrize(
    ("roster", "prefixes"),
    [
        (CANVAS, ["teama_2_50_"]),
        (MOODLE, [MOODLE_FOLDER]),
        (MOODLE, [f"Team A-{who}_assignsubmission_file_/" for who in ("Ann Lee_1", "Bo Kim_2")]),
        (GROUPS, ["PS 1_Team A_attempt_2027-01-15-10-00-00_"]),
        (GROUPS, ["3-4 - Team A - Bo Kim - Jan 15, 2027 110 PM/"]),
        (GROUPS, ["3-4 - Team A - Jan 15, 2027 110 PM - "]),
        (PLAIN, ["team_a/"]),
    ],
    ids=["canvas", "moodle", "old moodle", "blackboard", "d2l", "flat d2l", "folders"],
)
def test_a_group_download_is_the_work_of_all_the_members(desk, roster, prefixes):
    download = {f"{prefix}a.ipynb": "work" for prefix in prefixes}
    said = desk.collect(download, roster=roster).out
    assert "No work from (2): cy, di" in said
    found = teams(desk)
    assert list(found) == ["ann", "bo", "cy", "di"]
    assert found["ann"] == found["bo"]
    assert desk.submitted()[found["ann"][1]]["a.ipynb"] == "work"
    if roster is not PLAIN:
        routes = desk.routes()
        assert (sorted(routes.names.values()), routes.by_hand) == (
            [f"{p}f.html" for p in prefixes],
            [],
        )
    assert f": {len(prefixes)} unchanged" in desk.collect(download).out
    assert teams(desk) == found


def test_a_later_upload_by_another_member_replaces_the_teams_work(desk):
    desk.collect({"teama_2_50_a.ipynb": "first"}, roster=CANVAS)
    desk.collect({"teama_LATE_1_60_a.ipynb": "second"})
    assert desk.submitted() == {"bo": {"a.ipynb": "second"}}
    desk.kit.psetkit("collect", desk.file("a.ipynb", "third"), "--student", "ann")
    assert desk.submitted() == {"bo": {"a.ipynb": "third"}}
    assert list(desk.routes().names.values()) == ["teama_LATE_1_60_f.html"]


def test_a_group_once_taken_for_a_student_gives_its_marks_to_its_members(desk):
    download = {MOODLE_FOLDER + desk.notebook_name: desk.solved()}
    desk.collect(download)
    desk.kit.psetkit("grade")
    desk.mark("team-a", 1.5)
    assert "Team A was collected as a student" in desk.fill(MOODLE, ok=False).err

    desk.collect(download, roster=MOODLE)
    desk.kit.psetkit("grade")
    desk.decide("ann", SetBonus(-1))
    desk.fill(MOODLE)
    rows = desk.exported("upload-moodle.csv", "Name").values()
    assert [row["Bewertung"] for row in rows] == ["8.5", "9.5", "", ""]
    assert list(desk.exported()) == ["ann", "bo", "cy", "di"]
    routes = desk.routes()
    assert routes.names == {"bo": f"{MOODLE_FOLDER}f.html", "ann": "ann/f.html"}
    assert routes.by_hand == ["ann"]


def test_a_rosters_teams_share_one_members_own_upload(graded):
    roster = "id,Team\nann,one\ned,One \nbo,2\ncy,2\ndi,n/a\n"
    graded.collect({f"leeann_1_11_{graded.notebook_name}": graded.solved()}, roster=roster)
    graded.kit.psetkit("export", "--lms", "canvas")
    assert graded.exported("upload-canvas.csv", "ID")["5"]["circles"] == "9.5"
    assert [row["team"] for row in graded.exported().values()] == ["one", "2", "2", "", "one"]
    assert graded.routes().by_hand == ["ed"]


def test_groups_are_not_teams_unless_the_download_or_the_ta_says_so(desk):
    download = {"ann/a.ipynb": "work"}
    assert "add --teams 'group'" in desk.collect(download, roster=GROUPS).out
    assert teams(desk)["bo"] == ("", "bo")
    desk.collect(download, "--teams", "Group", roster=GROUPS)
    assert teams(desk)["bo"] == ("Team A", "ann")
    desk.collect(download, "--no-teams", roster=PLAIN)
    assert teams(desk)["bo"] == ("", "bo")
    assert (
        "Did you mean group?" in desk.collect(download, "--teams=grup", roster=GROUPS, ok=False).err
    )
    crowd = "id,team\n" + "".join(f"s{n},Monday\n" for n in range(13))
    assert "13 students in the team 'Monday'" in desk.collect(download, roster=crowd, ok=False).err


def test_a_canvas_group_download_without_its_groups_is_pointed_out(desk):
    roster = table("id,name,lms_user_id", "{id},{name},{n}")
    for _ in range(2):
        assert "If these are groups" in desk.collect({"teama_2_50_a.ipynb": ""}, roster=roster).out
    assert "If these are groups" not in desk.collect({"kimbo_2_50_a.ipynb": ""}).out


def test_a_blackboard_group_that_no_roster_has_makes_no_student(desk):
    attempt = "PS_1_Team_9_attempt_2027-01-15-10-00-00"
    download = {f"{attempt}_a.ipynb": "work", f"{attempt}.txt": "Group: Team_9\n"}
    assert "No file is named" in desk.collect(download, ok=False).err
    desk.collect(download, roster="id,group\nann,Team 9\n")
    assert list(desk.submitted()) == ["ann"]
