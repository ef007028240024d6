"""A synthetic class as each LMS would hand it to a TA, for trials and tests."""

import zipfile
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from pathlib import Path

from psetkit.base.tables import write_table
from psetkit.lms import ADAPTERS
from psetkit.lms.adapter import Sample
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
    adapter, rows, files = ADAPTERS[lms], [], {}
    for user, (student, handed_in) in enumerate(work.items(), 1001):
        person = Person.named((names or {}).get(student, f"Synthetic {student}"))
        person.id = student
        time = HANDED_IN + timedelta(days=2 if student in late else 0)
        sample = Sample(
            assignment, points, person, user, time if handed_in else None, student in late
        )
        rows.append(adapter.sample_row(sample))
        if handed_in:
            files.update(adapter.sample_files(sample, handed_in))

    folder.mkdir(parents=True, exist_ok=True)
    download, gradebook = folder / f"{assignment}-{lms}.zip", folder / f"{assignment}-{lms}.csv"
    with zipfile.ZipFile(download, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    body = [*adapter.sample_top_rows(points), *(list(row.values()) for row in rows)]
    write_table(gradebook, list(rows[0]), body)
    return download, gradebook
