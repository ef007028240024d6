"""Writing the report."""

from collections import Counter
from datetime import datetime
from os.path import relpath
from pathlib import Path
from urllib.parse import quote

from psetkit.base.files import write_whole
from psetkit.course import Course
from psetkit.gradebook.standing import Standing, load_standings, one_per_team
from psetkit.likeness.ranking import NEAR_IDENTICAL, class_samples, rank_pairs
from psetkit.pages.page import render_page
from psetkit.pages.questions import asked_questions
from psetkit.report.attention import is_counted, needing_attention
from psetkit.report.distribution import distribution
from psetkit.report.items import (
    FEWEST_TO_CORRELATE,
    analyse_items,
    class_measures,
    common_mistakes,
    hardest,
)


def write_report(course: Course, assignment: str) -> tuple[Path, list[Standing]]:
    """Write the page, and return it with the standings that it shows."""
    path = course.exports(assignment) / "report.html"
    with course.lock(assignment):
        standings = load_standings(course, assignment)
        counted = list(filter(is_counted, one_per_team(standings)))
        questions = asked_questions(counted)
        items = analyse_items(questions, counted)
        tracer, samples = class_samples(course, assignment, standings)
        alike = rank_pairs(tracer, samples, most=len(samples), least=NEAR_IDENTICAL)
        page = render_page(
            "report",
            course=course.directory.course_id,
            assignment=assignment,
            now=datetime.now(course.late_policy.zone),
            statuses=Counter(standing.status for standing in standings),
            counted=counted,
            spread=distribution(counted) if counted else None,
            items=items,
            hardest=hardest(items),
            measures=class_measures(counted),
            alike=[pair for pair in alike if pair.is_near_identical],
            fewest=FEWEST_TO_CORRELATE,
            mistakes=common_mistakes(questions, counted),
            groups=needing_attention(assignment, standings),
            links=_links(course, assignment, standings),
        )
        write_whole(path, page)
    return path, standings


def _links(course: Course, assignment: str, standings: list[Standing]) -> dict[str, str]:
    """The address of each feedback page that exists, from the report's folder."""
    return {
        standing.student: quote(Path(relpath(page, course.exports(assignment))).as_posix())
        for standing in standings
        for page in sorted(course.feedback(assignment, standing.student).glob("*.html"))[:1]
    }
