"""The one reader and writer of spreadsheets: rosters, LMS gradebooks and marking sheets."""

import csv
import io
import logging
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import chardet

from psetkit.base.errors import PsetError
from psetkit.base.files import write_whole
from psetkit.base.text import fold

log = logging.getLogger("psetkit")
Value = str | float | None
MAX_MB = 50
MAX_TITLE_ROWS = 30
# Other one-byte code pages are left out: on a list of names they are mistaken for the Western ones.
UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
ENCODINGS = (*UNICODE, "cp1252", "mac-roman", "cp932", "cp949", "gb18030")
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Apostrophes count too, so that taking one off on reading undoes the writing exactly.
FORMULA = re.compile(r"['\s]*[=+\-@]")
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,2})?")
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
    """A file that was read. `save` writes it as it came, but for the cells that were set."""

    path: Path
    header: list[str]
    encoding: str
    separator: str
    newline: str
    quote_all: bool
    header_cells: list[str]
    decimal_comma: bool = False
    rows: list[Row] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._folded = [fold(name) for name in self.header]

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
    path: Path, is_header: Sequence[str] | Callable[[list[str]], object], expected: str = ""
) -> Table:
    """Read a CSV file however a spreadsheet saved it.

    The header is the first row that has all the named columns, or that the function accepts.
    `expected` describes it, for the message when there is none.
    """
    if not callable(is_header):
        wanted = {fold(name) for name in is_header}
        expected = expected or f"the columns {', '.join(is_header)}"
        return read_table(path, lambda cells: wanted <= set(map(fold, cells)), expected)

    text, encoding = _read_text(path)
    candidates = [
        (sum(map(bool, cells)), -line, separator)
        for separator in "|\t;,"
        for line, cells in _rows(path, text, separator, trial=True)
        if any(cells) and is_header([_as_text(cell) for cell in cells])
    ]
    if not candidates:
        raise PsetError(f"{path.name} has no header row with {expected}.")
    _, position, separator = max(candidates, key=lambda c: (c[0], c[1], c[2] == ","))
    (_, header), *body = list(_rows(path, text, separator))[-position - 1 :]
    names = [_as_text(cell) for cell in header]
    newline = "\r\n" if "\r\n" in text else "\n"
    quote_all = separator.join(f'"{cell}"' for cell in header) in text
    table = Table(path, names, encoding, separator, newline, quote_all, header)
    table.rows = [
        Row(table, line, cells)
        for line, cells in body
        if "".join(cells).strip() and cells != header
    ]
    for row in table.rows:
        if "".join(row.cells[len(header) :]).strip():
            raise PsetError(
                f"{row.where} has more cells than the header. "
                f"Put quotes round any value with a {separator!r} in it."
            )
    table.decimal_comma = any(re.fullmatch(r"\d+,\d\d?", c) for r in table.rows for c in r.cells)
    return table


def write_table(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[Value]], encoding: str = "utf-8-sig"
) -> None:
    """Write a CSV file. The byte-order mark is what makes Excel read it as UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([as_cell(value) for value in row] for row in (header, *rows))
    write_whole(path, text.getvalue().encode(encoding, errors="replace"))


def _read_text(path: Path) -> tuple[str, str]:
    if not path.is_file():
        raise PsetError(f"There is no file called {path}.")
    if path.stat().st_size > MAX_MB * 2**20:
        raise PsetError(f"{path.name} is larger than the {MAX_MB} MB that a table may be.")
    content = path.read_bytes()
    found = chardet.detect(
        content, include_encodings=ENCODINGS, max_bytes=len(content) + 1, compat_names=False
    )
    encoding = found["encoding"]
    if encoding is None or content.startswith(WORKBOOK_SIGNATURES):
        raise PsetError(f"{path.name} is not a CSV file. Save it as 'CSV UTF-8' and try again.")
    if encoding.lower() not in UNICODE:
        log.warning(
            "%s is read as %s. If names look wrong, save it as 'CSV UTF-8'.", path.name, encoding
        )
    try:
        return content.decode(encoding), encoding
    except UnicodeError as error:
        raise PsetError(f"{path.name} mixes encodings. Save it as 'CSV UTF-8'.") from error


def _rows(
    path: Path, text: str, separator: str, trial: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Numbered rows. A trial gives only those where a header may be, and forgives bad quoting."""
    csv.field_size_limit(MAX_MB * 2**20)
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
