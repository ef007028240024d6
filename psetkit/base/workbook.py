"""The cells of an `.xlsx` workbook, as the text that a CSV file of it would hold."""

import re
import warnings
from datetime import datetime
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from psetkit.base.errors import PsetError
from psetkit.base.files import MB

MAX_UNPACKED_MB = 100
MAX_CELLS = 2_000_000
MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')

Grid = list[list[str]]


def read_workbook(path: Path) -> dict[str, Grid]:
    """By title, the rows of each sheet that is not hidden."""
    try:
        # openpyxl warns of styles and extensions that it drops, which do not matter here.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            return _read_sheets(path.name, file)
    except (PsetError, PermissionError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise PsetError(
            f"{path.name} is not an .xlsx workbook, or is damaged ({error}). "
            "Save it as .xlsx or as 'CSV UTF-8'."
        ) from error


def _read_sheets(name: str, file: IO[bytes]) -> dict[str, Grid]:
    with ZipFile(file) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MB * MB:
            raise PsetError(f"{name} unpacks to more than the {MAX_UNPACKED_MB} MB allowed.")
    computed, typed = (
        load_workbook(file, read_only=True, data_only=values, keep_links=False)
        for values in (True, False)
    )
    grids: dict[str, Grid] = {}
    room = MAX_CELLS
    sheets: list[tuple[Any, Any]] = list(zip(computed.worksheets, typed.worksheets, strict=True))
    for sheet, formulas in sheets:
        if sheet.sheet_state != "visible":
            continue
        # Some programs state a wrong size, and rows past it would be lost.
        sheet.reset_dimensions()
        formulas.reset_dimensions()
        grid = grids[sheet.title] = []
        for cells, entries in zip(sheet.rows, formulas.values, strict=True):
            room -= len(cells) or 1
            if room < 0:
                raise PsetError(f"{name} has more than the {MAX_CELLS:,} cells allowed.")
            grid.append([_shown(cell, entry) for cell, entry in zip(cells, entries, strict=True)])
        _fill_merged(sheet, grid)
    return grids


def _shown(cell: Any, entry: object) -> str:
    """A cell's text. A date or a percentage stays one, so that it is never taken for a mark."""
    value = cell.value
    if value is None:
        never_computed = entry is not None and cell.data_type == "n"
        return str(entry) if never_computed else ""
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return unescape(str(value))
    style = re.sub(r'"[^"]*"|\\.', "", cell.number_format)
    if "%" in style:
        return f"{100 * value:.15g}%"
    # An id's leading zeros may be in its format alone.
    return f"{value:.15g}".zfill(len(style) if set(style) == {"0"} else 0)


def _fill_merged(sheet: Any, grid: Grid) -> None:
    """Give a cell that is merged down several rows, such as a team's name, to each of them."""
    with sheet._get_source() as source:  # A read-only sheet has no public list of merged cells.
        ranges = MERGED_RANGE.findall(source.read())
    room = MAX_CELLS
    for merged in ranges:
        column, top, _, bottom = (int(bound or 0) for bound in range_boundaries(merged.decode()))
        first, *rest = grid[top - 1 : bottom] or [[]]
        room -= (1 + len(rest)) * column
        if room < 0:
            raise ValueError("its merged cells overlap")
        for row in rest if column <= len(first) else ():
            row.extend([""] * (column - len(row)))
            row[column - 1] = first[column - 1]
