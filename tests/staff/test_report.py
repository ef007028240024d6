"""The class report."""

import numpy as np
import pandas as pd
from bs4 import BeautifulSoup


def report(kit):
    kit.psetkit("report")
    return BeautifulSoup((kit.root / "exports/circles/report.html").read_bytes(), "html.parser")


def group(page, title):
    return next(g for g in page.select(".group") if g.summary.b.text == title)


def test_the_figures_match_the_gradebook(kit):
    kit.psetkit("simulate", "--students", 20)
    kit.psetkit("grade")
    page = report(kit)
    scores = pd.DataFrame(kit.scores()).T[["q1", "q2", "q3", "q4"]].astype(float)
    rows = [[cell.text.strip() for cell in row("td")] for row in page.select(".items tbody tr")]
    for cell, row in zip(scores, rows, strict=False):
        rest = scores.drop(columns=cell).sum(axis=1)
        assert row[1] == f"{scores[cell].mean() / float(row[0]):.0%}"
        assert row[3].replace("−", "-") == f"{np.corrcoef(scores[cell], rest)[0, 1]:.2f}"
    assert rows[4][1] == "–", "unmarked answers must not look like a hard question"
    bars = [int(title.text.split()[-2]) for title in page.select(".chart title")]
    assert bars == list(np.histogram(scores.sum(axis=1), bins=range(11))[0])


def test_misconceptions_and_who_needs_attention(graded):
    graded.submit("dan", b"%PDF-1.7")
    graded.submit("eve #2", graded.blank())
    with graded.gradebook() as gradebook:
        gradebook.add_student("fay", first_name="<b>Fay</b>")
    graded.psetkit("grade")
    graded.psetkit("feedback")
    graded.forget_results("ada")
    page = report(graded)
    assert "count 3 submissions" in page.text
    [row] = [row for row in page("tr") if "Circumference for area" in row.text]
    assert [cell.text.strip() for cell in row.select(".number")] == ["1", "33%"]
    assert "grade it again" in group(page, "To grade again").text
    assert graded.result("dan").flags[0].text.replace("`", "") in group(page, "Flagged").text
    assert "<b>Fay</b>" in group(page, "Missing").text
    struggling = group(page, "Struggling")
    assert "5 questions left blank" in struggling.text
    assert struggling.a["href"] == "../../feedback/eve%20%232/circles/problems.html"


def test_a_class_of_none_and_of_one(kit):
    assert "no graded work" in report(kit).text
    kit.submit("ada", kit.solved())
    kit.psetkit("grade")
    assert "The median is 8 of 10" in report(kit).text


def test_it_opens_with_the_hardest_questions_and_the_commonest_mistakes(graded):
    hardest, mistakes = report(graded).select(".lead section")
    assert report(graded).h2 == hardest.h2
    assert [name.text for name in hardest("b")] == ["Question 1", "Question 3"]
    assert "Circumference for area" in mistakes.text


def test_clearing_the_flag_of_an_unreadable_file_leaves_the_figures(graded):
    before = report(graded).select_one(".items")
    graded.submit("dan", b"%PDF-1.7")
    graded.psetkit("grade")
    graded.psetkit("mark", "--clear-flag", "dan")
    assert report(graded).select_one(".items") == before
