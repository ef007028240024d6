"""The starter's marking sheet, as a TA handles it."""

import csv
import io


class Sheet:
    """The sheet for q5, edited as in a spreadsheet."""

    def __init__(self, kit, *options):
        kit.psetkit("mark", "q5", *options)
        self.path = kit.root / "exports/circles/marking/q5.csv"
        self.text = self.path.read_text(encoding="utf-8-sig")
        lines = list(csv.reader(io.StringIO(self.text)))
        self.titles, self.header = lines[:4], lines[4]
        self.rows = [dict(zip(self.header, line, strict=True)) for line in lines[5:]]

    def row(self, student):
        return next(row for row in self.rows if row["Student"].rstrip(")").endswith(student))

    def save(self, path=None, encoding="utf-8", delimiter=",", **edits):
        for student, (mark, comment) in edits.items():
            self.row(student).update(Mark=mark, Comment=comment)
        with (path or self.path).open("w", encoding=encoding, errors="replace", newline="") as file:
            lines = [*self.titles, self.header, *(row.values() for row in self.rows)]
            csv.writer(file, delimiter=delimiter).writerows(lines)


def marked(kit, student):
    with kit.gradebook() as gradebook:
        where = ("q5", "problems", "circles", student)
        grade = gradebook.find_grade(*where)
        assert grade.needs_manual_grade == (grade.manual_score is grade.auto_score is None)
        return grade.manual_score, gradebook.find_comment(*where).manual_comment
