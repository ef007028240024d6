"""A synthetic class as each LMS would hand it to a TA, for trials and tests."""

import zipfile
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from pathlib import Path

from psetkit.base.tables import Value, write_table
from psetkit.lms.people import Person

HANDED_IN = datetime(2027, 1, 15, 13, 10)


def write_download(
    lms: str,
    folder: Path,
    assignment: str,
    work: Mapping[str, Mapping[str, bytes]],
    points: float = 10,
    names: Mapping[str, str] | None = None,
    late: Collection[str] = (),
) -> tuple[Path, Path]:
    """Write the bulk download and the gradebook file. Collecting both gives back the same ids.

    A student with no files is on the class list alone. Late work comes in two days after the rest.
    """
    folder.mkdir(parents=True, exist_ok=True)
    download, gradebook = folder / f"{assignment}-{lms}.zip", folder / f"{assignment}-{lms}.csv"
    rows: list[dict[str, Value]] = []
    with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
        for user, (student, files) in enumerate(work.items(), 1001):
            person = Person.named((names or {}).get(student, f"Synthetic {student}"))
            person.id = student
            time = HANDED_IN + timedelta(days=2 * (student in late))
            rows.append(_row(lms, assignment, points, person, user, time if files else None))
            for serial, (file, content) in enumerate(files.items(), 100 * user):
                name = _name(lms, assignment, person, user, time, serial, file)
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
            if lms == "blackboard" and files:
                receipt = _name(lms, assignment, person, user, time, 0, "")[:-1] + ".txt"
                archive.writestr(zipfile.ZipInfo(receipt), f"Name: {person.name} ({student})\n")
        if lms == "d2l":
            archive.writestr(zipfile.ZipInfo("index.html"), "<title>Synthetic class</title>")
    body = [list(row.values()) for row in rows]
    if lms == "canvas":
        body.insert(0, ["    Points Possible", "", "", "", "", points, "(read only)"])
    write_table(gradebook, list(rows[0]), body)
    return download, gradebook


def _name(
    lms: str, assignment: str, person: Person, user: int, time: datetime, serial: int, file: str
) -> str:
    name, flat = person.name.replace("/", ""), file.replace("/", "_")
    squeezed = "".join(filter(str.isalnum, person.last_name + person.first_name)).lower()
    clock = f"{time:%b} {time.day}, {time.year} {time.hour % 12 or 12}{time:%M %p}"
    return {
        "canvas": f"{squeezed}{'_LATE' * (time > HANDED_IN)}_{user}_{serial}_{flat}",
        "moodle": f"{name.replace('_', ' ')}_{user}_assignsubmission_file/{file}",
        "blackboard": f"{assignment}_{person.id}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{flat}",
        "d2l": f"{user}-77 - {name} - {clock}/{file}",
    }[lms]


def _row(
    lms: str, assignment: str, points: float, person: Person, user: int, time: datetime | None
) -> dict[str, Value]:
    names: dict[str, Value] = {"Last Name": person.last_name, "First Name": person.first_name}
    rows: dict[str, dict[str, Value]] = {
        "canvas": {
            "Student": f"{person.last_name}, {person.first_name}",
            "ID": user,
            "SIS User ID": f"S{user}",
            "SIS Login ID": person.id,
            "Section": "Synthetic",
            f"{assignment} (77)": None,
            "Current Score": None,
        },
        "moodle": {
            "Identifier": f"Participant {user}",
            "Full name": person.name,
            "Email address": f"{person.id}@example.edu",
            "Status": "Submitted for grading" if time else "No submission",
            "Grade": None,
            "Maximum Grade": points,
            "Grade can be changed": "Yes",
            "Last modified (submission)": f"{time:%A, %d %B %Y, %I:%M %p}" if time else None,
            "Last modified (grade)": None,
            "Feedback comments": None,
        },
        "blackboard": {
            **names,
            "Username": person.id,
            "Student ID": f"S{user}",
            f"{assignment} [Total Pts: {points:g} Score] |77": None,
        },
        "d2l": {
            "OrgDefinedId": f"#S{user}",
            "Username": f"#{person.id}",
            **names,
            f"{assignment} Points Grade <Numeric MaxPoints:{points:g}>": None,
            "End-of-Line Indicator": "#",
        },
    }
    return rows[lms]
