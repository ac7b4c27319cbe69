"""CSV that is safe to open in a spreadsheet, and reading one that a spreadsheet has saved."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..course.project import shown
from ..errors import BAD_USAGE, CommandError
from ..files.text import decoded, printable

# Excel takes a CSV file for UTF-8 only if it starts with this.
BYTE_ORDER_MARK = "\ufeff"
MOST_MIB = 32
_FORMULA_STARTS = ("=", "+", "-", "@")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MOST_LINES_ABOVE = 20


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) else cell


def _as_written(cell: str) -> str:
    cell = cell.strip()
    is_guarded = cell.startswith("'") and cell[1:].lstrip().startswith(_FORMULA_STARTS)
    return cell[1:].strip() if is_guarded else cell


def csv_text(rows: Iterable[Sequence[str]], numbers_from: int | None = None) -> str:
    """From the column `numbers_from` on, a number may keep its minus sign."""

    def safe(column: int, cell: str) -> str:
        may_be_number = numbers_from is not None and column >= numbers_from
        return cell if may_be_number and re.fullmatch("-[0-9][0-9.,]*", cell) else _as_text(cell)

    text = io.StringIO()
    # Quoted, so that a spreadsheet that also splits at semicolons cannot find a formula in a name.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerows([safe(i, printable(cell)) for i, cell in enumerate(row)] for row in rows)
    return text.getvalue()


def number_in(cell: str) -> float | None:
    """With a decimal point or comma. 1,000 and 1.000 could each be two numbers, and are none."""
    if not re.fullmatch(r"[0-9]{1,9}([.,]([0-9]{1,2}|[0-9]{4,}))?", cell):
        return None
    return float(cell.replace(",", "."))


@dataclass(frozen=True)
class Sheet:
    path: Path
    headings: list[str]
    rows: dict[int, list[str]]
    """By the number of their line. None is empty, and each has a cell for every heading."""

    def error(self, line: int, text: str) -> CommandError:
        return CommandError(printable(f"{shown(self.path)}:{line}: {text}"), BAD_USAGE)


def _rows(path: Path, text: str, delimiter: str, start: int) -> dict[int, list[str]]:
    lines = io.StringIO(text).readlines()[start:]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = {}
    try:
        for row in reader:
            rows[start + reader.line_num] = [_as_written(cell) for cell in row]
    except csv.Error as error:
        raise CommandError(
            f"{shown(path)}:{start + reader.line_num}: the file is cut short, or a quotation mark "
            f"is out of place ({error}). Save it again as CSV.",
            BAD_USAGE,
        ) from None
    return {line: row for line, row in rows.items() if any(row)}


def read_sheet(path: Path, are_headings: Callable[[list[str]], bool]) -> Sheet | None:
    """None if no line near the top has the headings. They also show what divides the cells."""
    if not path.is_file():
        raise CommandError(f"there is no file {shown(path)}.", BAD_USAGE)
    if path.stat().st_size > MOST_MIB << 20:
        raise CommandError(f"{shown(path)} is over the limit of {MOST_MIB} MiB.", BAD_USAGE)
    content = path.read_bytes()
    if content.startswith(_WORKBOOK_STARTS):
        raise CommandError(f"{shown(path)} is a workbook or a zip file. Save it as CSV.", BAD_USAGE)
    text = decoded(content).replace("\0", "")
    for start, line in enumerate(text.split("\n", _MOST_LINES_ABOVE)[:_MOST_LINES_ABOVE]):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True))
            if are_headings([cell.strip() for cell in cells]):
                (_, headings), *rows = _rows(path, text, delimiter, start).items()
                return _squared(Sheet(path, headings, dict(rows)))
    return None


def _squared(sheet: Sheet) -> Sheet:
    """Also leaves out columns with nothing in them, and headings that are repeated further down."""
    width = len(sheet.headings)
    rows = {}
    for line, row in sheet.rows.items():
        if any(row[width:]):
            raise sheet.error(line, "there are more cells than headings. Give each column one.")
        if row != sheet.headings:
            rows[line] = row + [""] * (width - len(row))
    used = [i for i in range(width) if sheet.headings[i] or any(row[i] for row in rows.values())]
    kept = {line: [row[i] for i in used] for line, row in rows.items()}
    return Sheet(sheet.path, [sheet.headings[i] for i in used], kept)
