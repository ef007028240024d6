"""Marking by rubric, through the requests that the marking page makes."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from psetkit.course import Course


def section(page, title):
    heading = page.find("h2", string=title)
    return heading and " ".join(heading.find_parent("section").text.split())


def test_identical_answers_are_marked_once_and_a_retry_counts_once(staff, course, scores):
    answer = staff.answer("ada")
    assert answer["count"] == 2 and "<mfrac>" in answer["html"]
    for _ in range(2):
        staff.save(answer, items=["1"], comment="And the water?", request="same")
    assert scores(course) == {"ada": 1, "bob": 1, "eve": 0}
    [row] = [tr.text for tr in staff.get("/log").select("tbody tr") if "Ann" in tr.text]
    assert "2 students" in row and "And the water?" in row
    news = staff.post("/mark/q5/hand", tab="a")
    assert (news["marked"], news["total"], news["comments"]) == (2, 5, ["And the water?"])
    staff.post("/undo", batch="same")
    assert scores(course) == {"eve": 0}
    assert staff.answer("bob")["choice"] == {"items": None, "mark": None, "comment": ""}


def test_the_page_has_the_model_answer_and_the_students_own_scores(staff):
    assert "The edge grows with" in staff.get("/mark/q5").text
    assert "Question 4" in staff.answer("dee")["related"]


def test_markers_who_ask_at_once_get_different_answers(staff):
    with ThreadPoolExecutor(6) as pool:
        news = pool.map(lambda tab: staff.post("/mark/q5/hand", tab=tab, who=tab), "abcdef")
    handed = [one["ahead"] for one in news if one["ahead"]]
    assert len(handed) == len(set(handed)) == 4
    assert "has this answer too" in staff.post("/mark/q5/hand", tab="g", shown=handed[0])["warning"]


def test_a_conflict_is_shown_until_someone_settles_it(staff, course, scores):
    seen_by_both = staff.answer("dee")
    staff.save(seen_by_both, items=["1"], comment="Say why.")
    staff.save(seen_by_both, items=[], who="Ben")
    assert scores(course)["dee"] == 0
    assert "Ann gave 1 / 2 and Ben gave 0 / 2" in section(staff.get("/review/q5"), "Conflicts")
    assert staff.answer("dee")["choice"]["comment"] == "Say why."
    staff.save(staff.answer("dee"), mark=0.5, who="Lead")
    assert scores(course)["dee"] == 0.5
    assert not section(staff.get("/review/q5"), "Conflicts")


def test_the_review_has_means_questions_and_unlike_marks(staff):
    staff.save(staff.answer("ada"), items=["1", "2"])
    staff.save(staff.answer("cyd"), items=["1"], who="Ben")
    staff.save(staff.answer("dee"), passed="Is cost enough?", who="Ben")
    review = staff.get("/review/q5")
    assert "Ann22 Ben11" in section(review, "Markers")
    assert "Ben asks: Is cost enough?" in section(review, "Passed to the lead")
    assert "A fence grows" in section(review, "Like answers with unlike marks")
    assert len(staff.get("/review/q5?item=2").select("#answers tbody tr")) == 1
    left = staff.answer("mal")["key"]
    news = staff.post("/mark/q5/hand", tab="a", shown=left)
    assert (news["ahead"], news["remaining"]) == (None, "Passed to the lead: 1.")


def test_an_item_is_added_or_revalued_for_everyone(staff, course, scores):
    staff.save(staff.answer("ada"), items=["1"])
    staff.post("/mark/q5/items", id="1", points="0.5", note="the fence", words="Names the fence.")
    staff.post("/mark/q5/items", points=-0.25, note="no units")
    staff.save(staff.answer("cyd"), items=["2", "3"])
    assert scores(course) == {"ada": 0.5, "bob": 0.5, "cyd": 0.75, "eve": 0}
    assert (
        "- 0.5 points: the fence" in (course.root / "grader_tests/circles/rubrics.md").read_text()
    )
    preview = staff.client.get("/secret/feedback/ada/circles/problems.html").text
    assert "Names the fence." in preview and "no units" not in preview


def test_a_late_copy_of_an_answer_leaves_the_earlier_marks_alone(staff, course, handed_in, scores):
    staff.save(staff.answer("ada"), items=["1"])
    staff.post("/students/bob", kind="score", question="q5", amount=2, reason="Appeal")
    course.submit("zed", handed_in["ada"])
    course.psetkit("grade")
    staff.save(staff.answer("zed"), items=["2"])
    assert scores(course) == {"ada": 1, "bob": 2, "zed": 1, "eve": 0}
    assert section(staff.get("/review/q5"), "Identical answers with unlike marks")


def test_marks_from_the_formgrader_are_shown(staff, course):
    staff.get("/review/q5")
    with course.gradebook() as gradebook:
        grade = gradebook.find_grade("q5", "problems", "circles", "dee")
        grade.manual_score, grade.needs_manual_grade = 1.5, False
        gradebook.db.commit()
    assert "Formgrader" in section(staff.get("/review/q5"), "Markers")
    assert staff.answer("dee")["choice"]["mark"] == 1.5


def test_marking_goes_on_while_the_class_is_graded_again(staff, course, scores):
    with (course.root / "grader_tests/circles/test_answers.py").open("a") as tests:
        tests.write("\nCHANGED = True\n")
    with Course.open(course.root).lock("circles"), ThreadPoolExecutor(1) as other_thread:
        other_thread.submit(lambda: staff.save(staff.answer("dee"), items=["1"])).result()
    assert scores(course)["dee"] == 1


@pytest.mark.parametrize(
    ("choice", "why"),
    [
        ({}, "no mark"),
        ({"mark": 2.5}, "not between 0 and 2"),
        ({"mark": "nan"}, "not between 0 and 2"),
        ({"items": ["9"]}, "no longer has"),
        ({"mark": 1, "who": " "}, "who"),
        ({"mark": 1, "comment": "x" * 20_001}, "comment"),
        ({"mark": 1, "key": "gone"}, "another answer"),
    ],
)
def test_a_bad_save_is_refused_whole(staff, course, scores, choice, why):
    assert why in staff.save(staff.answer("ada"), 409, **choice)["error"]
    assert scores(course) == {"eve": 0}
