"""Whatever staff do, in any order, no mark or comment is lost and none changes by itself."""

import csv
import json
import os
import shutil
import tempfile
from itertools import count
from pathlib import Path

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from sheet import marked

STUDENTS, ANSWERS = ("ada", "bob"), ("As graded.", "Second thoughts.")
students, places = st.sampled_from(STUDENTS), st.integers(0, 5)


class Week(RuleBasedStateMachine):
    """Every typed value is new, and the last one recorded for an answer should stand."""

    def __init__(self, start, folder):
        super().__init__()
        self.home = Path(tempfile.mkdtemp(dir=folder))
        self.kit = start.copy(self.home / "course")
        self.numbers = count(1)
        self.handed_in = dict.fromkeys(STUDENTS, ANSWERS[0])
        self.graded = dict(self.handed_in)
        self.standing = {}  # by student, answer and column
        self.recorded = set()
        # psetkit cannot log a row's edit that is typed over before any command has run.
        self.unseen, self.typed_over = {}, set()

    @property
    def sheets(self):
        return sorted((self.kit.root / "exports/circles/marking").glob("*.csv"))

    def sheet(self, place):
        return self.sheets[place % len(self.sheets)]

    @staticmethod
    def lines(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))

    def typed_in(self, path):
        for _, answer, mark, comment, _, student in self.lines(path)[5:]:
            if mark:
                yield (student, answer, "mark"), float(mark)
            if comment:
                yield (student, answer, "comment"), comment

    def unread(self, path):
        return [(box, value) for box, value in self.typed_in(path) if value not in self.recorded]

    def fresh(self, column):
        number = next(self.numbers)
        return number / 64 if column == "mark" else f"Remark {number}"

    def record(self, box, value):
        self.standing[box] = value
        self.recorded.add(value)

    def state(self):
        with self.kit.book() as book:
            log = book.log()
        return log, [marked(self.kit, student) for student in STUDENTS]

    def twice(self, *command, ok=True, again_ok=True):
        self.kit.psetkit(*command, ok=ok)
        before, self.unseen = self.state(), {}
        self.kit.psetkit(*command, ok=again_ok)
        assert self.state() == before

    @rule(student=students, answer=st.sampled_from(ANSWERS), grade=st.booleans())
    def collect(self, student, answer, grade):
        path = self.home / "problems.ipynb"
        path.write_text(json.dumps(self.kit.solved({"q5": answer})))
        self.twice("collect", path, "--student", student, "--force")
        self.handed_in[student] = answer
        if grade:
            self.grade()

    @rule()
    def grade(self):
        self.twice("grade")
        self.graded = dict(self.handed_in)

    @precondition(lambda self: self.graded == self.handed_in)
    @rule()
    def write_sheet(self):
        path = self.kit.root / "exports/circles/marking/q5.csv"
        unread = self.unread(path) if path.exists() else []
        self.twice("mark", "q5", ok=not unread, again_ok=not unread)
        assert self.unread(path) == unread

    @precondition(lambda self: self.sheets)
    @rule(place=places)
    def copy_sheet(self, place):
        sheet = self.sheet(place)
        shutil.copy(sheet, sheet.with_name(f"copy-{next(self.numbers)}.csv"))

    @precondition(lambda self: self.sheets)
    @rule(place=places, row=st.integers(5, 6), both=st.booleans(), read=st.booleans())
    def type_in_sheet(self, place, row, both, read):
        lines = self.lines(self.sheet(place))
        lines[row][2] = self.fresh("mark")
        if both:
            lines[row][3] = self.fresh("comment")
        with self.sheet(place).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(lines)
        if read:
            self.read_sheet(place)

    @precondition(lambda self: self.sheets)
    @rule(place=places)
    def read_sheet(self, place):
        unread = self.unread(self.sheet(place))
        lapsed = any(self.graded[student] != answer for (student, answer, _), _ in unread)
        self.twice("mark", "--read", self.sheet(place), ok=not lapsed)
        for box, value in unread:
            self.record(box, value)

    @rule(student=students, column=st.sampled_from(["mark", "comment"]))
    def edit_in_the_formgrader(self, student, column):
        value, where = self.fresh(column), ("q5", "problems", "circles", student)
        with self.kit.gradebook() as gradebook:
            if column == "mark":
                grade = gradebook.find_grade(*where)
                grade.manual_score, grade.needs_manual_grade = value, False
            else:
                gradebook.find_comment(*where).manual_comment = value
            gradebook.db.commit()
        self.record((student, self.graded[student], column), value)
        self.typed_over.add(self.unseen.get((student, column)))
        self.unseen[student, column] = value

    @rule()
    def move_the_course(self):
        self.kit.root = self.kit.root.rename(self.home / f"course {next(self.numbers)}")

    @rule()
    def lose_the_records_folder(self):
        shutil.rmtree(self.kit.root / ".psetkit", ignore_errors=True)

    @invariant()
    def each_answer_has_what_was_last_typed_for_it(self):
        # Read through nbgrader, so that looking does not bring the log up to date.
        for student, answer in self.graded.items():
            boxes = [self.standing.get((student, answer, column)) for column in ("mark", "comment")]
            assert marked(self.kit, student) == tuple(boxes)

    def teardown(self):
        with self.kit.book() as book:
            actions = [decision.action for decision in book.log()]
        logged = {getattr(action, name, None) for action in actions for name in ("points", "text")}
        assert self.recorded - self.typed_over <= logged


def test_no_order_of_steps_loses_or_changes_a_mark(kit, tmp_path):
    for student in STUDENTS:
        kit.submit(student, kit.solved({"q5": ANSWERS[0]}))
    kit.psetkit("grade")
    kit.psetkit("mark", "q5")
    run_state_machine_as_test(
        lambda: Week(kit, tmp_path),
        settings=settings(
            max_examples=int(os.environ.get("WEEKS", "6")),
            stateful_step_count=20,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
