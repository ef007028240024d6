from datetime import datetime, timedelta

import pytest

POLICY = ('c.LatePolicy.timezone = "America/New_York"', "c.LatePolicy.percent_per_day = 10")


def hand_in(desk, utc, extension=None, due=None):
    """Set ann's times in the gradebook, as grading and nbgrader's own commands do."""
    with desk.kit.gradebook() as gradebook:
        submission = gradebook.find_submission("circles", "ann")
        submission.timestamp, submission.extension = datetime.fromisoformat(utc), extension
        submission.assignment.duedate = due and datetime.fromisoformat(due)
        gradebook.db.commit()


def outcome(desk, student, *settings):
    """Days late and the total, having checked that the gradebook agrees with the export."""
    desk.kit.configure(*settings)
    desk.kit.psetkit("export")
    row = desk.exported()[student]
    with desk.kit.gradebook() as gradebook:
        recorded = gradebook.find_submission("circles", student).late_submission_penalty
    assert recorded == pytest.approx(float(row["late_penalty"]))
    return row["days_late"], row["total"]


@pytest.mark.parametrize(
    ("due", "utc", "days"),
    [
        ("2027-01-15 23:59", "2027-01-16 04:59:59", 0),
        ("2027-01-15 23:59", "2027-01-16 05:00:00", 1),
        ("2027-01-15", "2027-01-16 04:59:59", 0),
        ("2027-01-15 17:00", "2027-01-15 22:00:01", 1),
        ("2027-01-15 17:00+01:00", "2027-01-15 16:30:00", 1),
        ("2027-07-15 23:59", "2027-07-16 04:30:00", 1),
        # The clocks go forward on 14 March and back on 7 November: days of 23 and 25 hours.
        ("2027-03-13 23:59", "2027-03-15 04:30:00", 2),
        ("2027-11-06 23:59", "2027-11-08 04:30:00", 1),
        ("2027-01-15 23:59", "2027-02-15 00:00:00", 30),
    ],
)
def test_days_are_counted_by_the_courses_clock(graded, due, utc, days):
    hand_in(graded, utc)
    found = outcome(graded, "ann", *POLICY, f"c.LatePolicy.due = {{'circles': {due!r}}}")
    assert found == (str(days), f"{max(0, 9.5 - days):g}")


def test_extensions_grace_and_rulings(graded):
    hand_in(graded, "2027-01-18 12:05", due="2027-01-15 12:00")
    assert outcome(graded, "ann") == ("4", "9.5")
    assert outcome(graded, "ann", *POLICY) == ("4", "5.5")
    assert outcome(graded, "ann", "c.LatePolicy.grace_minutes = 10") == ("3", "6.5")
    hand_in(graded, "2027-01-18 12:05", timedelta(days=1), due="2027-01-15 12:00")
    assert outcome(graded, "ann") == ("2", "7.5")
    extension = "c.LatePolicy.extensions = {{'circles': {{'ann': {!r}}}}}".format
    assert outcome(graded, "ann", extension(2)) == ("1", "8.5")
    assert outcome(graded, "ann", extension("2027-01-18")) == ("0", "9.5")
    assert outcome(graded, "ann", "c.LatePolicy.days_late = {'circles': {'ann': 5}}") == (
        "5",
        "4.5",
    )


def test_canvas_late_mark_is_never_priced_by_a_guess(graded):
    assert outcome(graded, "bo") == ("unknown", "10")
    assert outcome(graded, "bo", *POLICY) == ("unknown", "")
    assert "late_mark_days" in graded.exported()["bo"]["notes"]
    assert outcome(graded, "bo", "c.LatePolicy.late_mark_days = 1") == ("1", "9")
    assert outcome(graded, "bo", "c.LatePolicy.days_late = {'circles': {'bo': 0}}") == ("0", "10")


def test_nbgraders_late_plugin_is_honoured_and_follows_later_marks(graded):
    hand_in(graded, "2027-01-16 12:00", due="2027-01-15 12:00")
    assert outcome(graded, "ann", "c.LateSubmissionPlugin.penalty_method = 'zero'") == ("1", "0")
    graded.mark("ann", 2)
    assert outcome(graded, "ann") == ("1", "0")
    own = (
        "from nbgrader.plugins import BasePlugin",
        "class Hourly(BasePlugin):",
        "    def late_submission_penalty(self, student, score, seconds): return seconds / 36000",
        "c.AssignLatePenalties.plugin_class = Hourly",
    )
    assert outcome(graded, "ann", *own) == ("1", "7.6")


def test_times_collected_before_the_zone_was_set_are_not_trusted(desk):
    download = {f"PS_ann_attempt_2027-01-16-01-00-00_{desk.notebook_name}": desk.solved()}
    assert "read as UTC" in desk.collect(download).out
    desk.kit.psetkit("grade")
    desk.mark("ann", 2)
    assert outcome(desk, "ann", *POLICY, "c.LatePolicy.due = {'circles': '2027-01-15'}")[1] == ""
    desk.collect(download)
    desk.kit.psetkit("grade")
    assert outcome(desk, "ann") == ("1", "9")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("c.LatePolicy.due = {'circles': '2027-01-15'}", "set c.LatePolicy.timezone"),
        ("c.LatePolicy.due = {'circles': '01/02/2027'}", "as in '2027-01-15 23:59'"),
        ("c.LatePolicy.due = {'Circles': '2027-01-15'}", "Write 'circles'"),
        ("c.LatePolicy.timezone = 'Eastern'", "not a time zone"),
        ("c.LatePolicy.percent_a_day = 10", "Did you mean percent_per_day?"),
        ("c.LatePolicy.percent_per_day = -1", "percent_per_day"),
        (f"{POLICY[1]}; c.LateSubmissionPlugin.penalty_method = 'zero'", "Keep one"),
    ],
)
def test_a_mistake_in_the_policy_stops_the_export(graded, setting, cause):
    graded.kit.configure(setting)
    assert cause in graded.kit.psetkit("export", ok=False).err


def test_an_extension_for_a_misspelt_student_is_pointed_out(graded, caplog):
    outcome(graded, "ann", "c.LatePolicy.extensions = {'circles': {'anne': 1}}")
    assert "Did you mean ann?" in caplog.text


def test_an_extension_is_taken_off_a_late_mark(graded):
    extension = "c.LatePolicy.extensions = {{'circles': {{'bo': {!r}}}}}".format
    assert outcome(graded, "bo", *POLICY, extension(2)) == ("0", "10")
    assert outcome(graded, "bo", "c.LatePolicy.late_mark_days = 3") == ("1", "9")
    assert outcome(graded, "bo", extension("2027-01-16")) == ("0", "10")
    assert outcome(graded, "bo", "c.LatePolicy.due = {'circles': '2027-01-15'}") == ("2", "8")


def test_an_interrupted_collect_holds_the_grade_until_it_is_run_again(graded, monkeypatch):
    download = {f"leeann_LATE_1_21_{graded.notebook_name}": graded.solved(q5="Later.")}

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("psetkit.collect.store.move_in", stop)
        graded.collect(download, ok=False)
    assert outcome(graded, "ann")[1] == ""
    assert "Collecting was interrupted" in graded.exported()["ann"]["notes"]
    assert "1 replaced" in graded.collect(download).out
    assert outcome(graded, "ann")[0] == "unknown"
    assert "interrupted" not in graded.exported()["ann"]["notes"]
