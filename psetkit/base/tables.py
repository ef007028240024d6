"""The one reader and writer of spreadsheets: rosters, LMS gradebooks and marking sheets."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from psetkit.base.errors import PsetError
from psetkit.base.files import MB, write_whole
from psetkit.base.tables_text import decode
from psetkit.base.text import fold

Value = str | float | None
NumberedRow = tuple[int, list[str]]
HeaderTest = Callable[[list[str]], object]
MAX_MB = 50
MAX_TITLE_ROWS = 30
ZIP_SIGNATURE = b"PK\x03\x04"
OLD_WORKBOOK_SIGNATURE = b"\xd0\xcf\x11\xe0"
# Apostrophes count too, so that taking one off on reading undoes the writing exactly.
FORMULA = re.compile(r"['\s]*[=+\-@]")
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,2})?")
DECIMAL_COMMA = re.compile(r"\d+,\d\d?")
THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def as_cell(value: Value) -> str:
    """A value as it is written: numbers short, and text never as a formula."""
    if value is None:
        return ""
    if isinstance(value, str):
        return f"'{value}" if FORMULA.match(value) else value
    return f"{value + 0.0:.6f}".rstrip("0").rstrip(".")


def _as_text(cell: str) -> str:
    guarded = cell.lstrip().startswith("'") and FORMULA.match(cell)
    text = cell.lstrip()[1:] if guarded else cell
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text)).strip()


def _as_header(cells: list[str]) -> list[str]:
    """Headers without full-width forms and special spaces, so that patterns fit them."""
    return [unicodedata.normalize("NFKC", _as_text(cell)) for cell in cells]


@dataclass
class Row:
    """One row. A column is given by its position or its header; one that is absent is empty."""

    table: "Table" = field(repr=False)
    line: int
    cells: list[str]

    @property
    def where(self) -> str:
        """The row's place as a spreadsheet numbers it, to begin a message with."""
        return f"{self.table.path.name}, row {self.line}"

    def __getitem__(self, column: str | int | None) -> str:
        index = self.table.column(column) if isinstance(column, str) else column
        return "" if index is None or index >= len(self.cells) else _as_text(self.cells[index])

    def __setitem__(self, column: int, value: Value) -> None:
        cell = as_cell(value)
        if self.table.decimal_comma and not isinstance(value, str):
            cell = cell.replace(".", ",")
        self.cells.extend([""] * (column + 1 - len(self.cells)))
        self.cells[column] = cell

    def number(self, column: str | int | None) -> float | None:
        """A number with a decimal point or comma, or None for an empty cell."""
        text = unicodedata.normalize("NFKC", self[column]).replace("−", "-")
        if not text:
            return None
        if not NUMBER.fullmatch(text):
            raise PsetError(f"{self.where}: {text!r} is not a number.")
        if THOUSANDS_OR_DECIMALS.fullmatch(text) and self.table.separator != ";":
            raise PsetError(
                f"{self.where}: {text!r} could be {text.replace(',', '')} or "
                f"{text.replace(',', '.')}. Write the one that you mean."
            )
        return float(text.replace(",", "."))


@dataclass
class Table:
    """A file that was read. `save` writes it as it came, but for the cells that were set.

    A workbook is saved as CSV, which is all that an LMS takes.
    """

    path: Path
    header_cells: list[str]
    encoding: str = "utf-8"
    separator: str = ","
    newline: str = "\r\n"
    quote_all: bool = False
    decimal_comma: bool = False
    rows: list[Row] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.header = _as_header(self.header_cells)
        self._folded = [fold(name) for name in self.header]

    def add_rows(self, rows: Iterable[NumberedRow]) -> None:
        """Add rows, less those that are empty or repeat the header."""
        self.rows += [
            Row(self, line, cells)
            for line, cells in rows
            if "".join(cells).strip() and cells != self.header_cells
        ]
        cells = (cell for row in self.rows for cell in row.cells)
        self.decimal_comma = any(map(DECIMAL_COMMA.fullmatch, cells))

    def column(self, *names: str) -> int | None:
        """The position of the first of these headers that the table has, however it is typed."""
        for name in names:
            if (count := self._folded.count(fold(name))) > 1:
                raise PsetError(f"{self.path.name} has {count} columns called {name!r}. Keep one.")
            if count:
                return self._folded.index(fold(name))
        return None

    def save(self, path: Path) -> None:
        """Titles and empty rows are left out, since no LMS accepts them."""
        text = io.StringIO()
        csv.writer(
            text,
            delimiter=self.separator,
            lineterminator=self.newline,
            quoting=csv.QUOTE_ALL if self.quote_all else csv.QUOTE_MINIMAL,
        ).writerows([self.header_cells, *(row.cells for row in self.rows)])
        write_whole(path, text.getvalue().encode(self.encoding))


def read_table(
    path: Path,
    is_header: Sequence[str] | HeaderTest,
    expected: str = "",
    encoding: str | None = None,
) -> Table:
    """Read a CSV file however a spreadsheet saved it, or an `.xlsx` workbook.

    The header is the first row that has all the named columns, or that the function accepts.
    `expected` describes it, for the message when there is none. `encoding` is for a CSV file that
    is not in Unicode.
    """
    if not callable(is_header):
        wanted = {fold(name) for name in is_header}
        expected = expected or f"the columns {', '.join(is_header)}"
        return read_table(path, lambda cells: wanted <= set(map(fold, cells)), expected, encoding)

    if not path.is_file():
        raise PsetError(f"There is no file called {path}.")
    if path.stat().st_size > MAX_MB * MB:
        raise PsetError(f"{path.name} is larger than the {MAX_MB} MB that a table may be.")
    content = path.read_bytes()
    if content.startswith(OLD_WORKBOOK_SIGNATURE):
        raise PsetError(
            f"{path.name} is an old .xls workbook, or has a password. "
            "Save it as .xlsx or 'CSV UTF-8', with no password."
        )
    if content.startswith(ZIP_SIGNATURE):
        table = _from_workbook(path, is_header)
    else:
        table = _from_text(path, *decode(path.name, content, encoding), is_header)
    if table is None:
        raise PsetError(f"{path.name} has no header row with {expected}.")
    return table


def write_table(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[Value]], encoding: str = "utf-8-sig"
) -> None:
    """Write a CSV file. The byte-order mark is what makes Excel read it as UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([as_cell(value) for value in row] for row in (header, *rows))
    write_whole(path, text.getvalue().encode(encoding, errors="replace"))


def _from_text(path: Path, text: str, encoding: str, is_header: HeaderTest) -> Table | None:
    headers = {
        separator: found
        for separator in ",;\t|"
        if (found := _find_header(_rows(path, text, separator, trial=True), is_header))
    }
    if not headers:
        return None
    separator = max(headers, key=lambda separator: _rank(headers[separator]))
    (_, header), *body = list(_rows(path, text, separator))[headers[separator][0] - 1 :]
    newline = "\r\n" if "\r\n" in text else "\n"
    quote_all = separator.join(f'"{cell}"' for cell in header) in text
    table = Table(path, header, encoding, separator, newline, quote_all)
    table.add_rows(body)
    for row in table.rows:
        if "".join(row.cells[len(header) :]).strip():
            raise PsetError(
                f"{row.where} has more cells than the header. "
                f"Put quotes round any value with a {separator!r} in it."
            )
    return table


def _from_workbook(path: Path, is_header: HeaderTest) -> Table | None:
    from psetkit.base.workbook import read_workbook

    grids = read_workbook(path)
    headers = {
        title: found
        for title, grid in grids.items()
        if (found := _find_header(enumerate(grid[:MAX_TITLE_ROWS], 1), is_header))
    }
    if len(headers) > 1:
        raise PsetError(
            f"{path.name} has the table on {len(headers)} sheets: {', '.join(headers)}. "
            "Keep one, or hide the others."
        )
    for title, (line, header) in headers.items():
        while not header[-1]:
            header.pop()
        table = Table(path, [_still_text(cell) for cell in header], "utf-8-sig")
        padding = [""] * len(header)
        table.add_rows(
            (number, [_still_text(cell) for cell in (cells + padding)[: len(header)]])
            for number, cells in enumerate(grids[title][line:], line + 1)
            if any(cells)
        )
        return table
    return None


def _still_text(cell: str) -> str:
    """A workbook's cell, guarded where it would turn into a formula in a CSV file."""
    harmless = cell == "-" or cell.startswith("'") or NUMBER.fullmatch(cell)
    return cell if harmless else as_cell(cell)


def _find_header(rows: Iterable[NumberedRow], is_header: HeaderTest) -> NumberedRow | None:
    fitting = (row for row in rows if any(row[1]) and is_header(_as_header(row[1])))
    return max(fitting, key=_rank, default=None)


def _rank(header: NumberedRow) -> tuple[int, int]:
    """The fullest row is the header, and of equals the first. A title may hold its words too."""
    line, cells = header
    return sum(map(bool, cells)), -line


def _rows(path: Path, text: str, separator: str, trial: bool = False) -> Iterator[NumberedRow]:
    """Numbered rows. A trial gives only those where a header may be, and forgives bad quoting."""
    csv.field_size_limit(MAX_MB * MB)
    # Typed files put a space before a quote. In other files, spaces stay as they are.
    spaced = f'{separator} "' in text
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        strict=not trial,
        skipinitialspace=spaced,
    )
    line = 0
    try:
        for line, cells in enumerate(reader, 1):
            if trial and line > MAX_TITLE_ROWS:
                return
            yield line, cells
    except csv.Error as error:
        raise PsetError(f"{path.name}, row {line + 1}: a quote is misplaced ({error}).") from error
