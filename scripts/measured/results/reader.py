"""Reading a results file, as a program wrote it or as an editor or a spreadsheet saved it."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..course.project import shown
from ..errors import CommandError
from ..files.table import fact_in, is_comment
from ..files.text import decoded

SCHEMA = 1
COLUMNS = ["experiment", "variant", "x", "metric", "value"]
LARGEST_FILE = 16 << 20
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_BOUND = re.compile(r"(?:>= (?P<least>\S+)|<= (?P<most>\S+)|(?P<low>\S+) to (?P<high>\S+))")
_FIX = "Measure again with scripts/record, or restore the file."


class Key(NamedTuple):
    experiment: str
    variant: str
    x: str
    metric: str


# A program writes 0 here for an integrated GPU, whose peak is unknown.
PEAK = Key("device", "", "", "peak_gb_per_s")


@dataclass(frozen=True)
class Claim:
    sentence: str
    bound: str
    summary: str
    holds: bool

    def is_belied_by(self, value: float) -> bool:
        """The verdict was reached before the numbers were rounded, so near an end either stands."""
        ends = _BOUND.fullmatch(self.bound)
        if not ends or not all(_NUMBER.fullmatch(end) for end in ends.groups() if end):
            return False
        low = float(ends["least"] or ends["low"] or "-inf")
        high = float(ends["most"] or ends["high"] or "inf")
        is_near = any(math.isclose(value, end, rel_tol=1e-4) for end in (low, high))
        return not is_near and self.holds != (low <= value <= high)


class LeftOut(NamedTuple):
    """A claim that was not tested, because its premise is false on this GPU."""

    summary: str
    reason: str


@dataclass
class Results:
    path: Path
    facts: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    values: dict[Key, float] = field(default_factory=dict)
    claims: list[Claim] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def gpu(self) -> str:
        return self.facts["gpu"]

    def summary(self, name: str) -> float | None:
        return self.values.get(Key("summary", "", "", name))

    def is_unknown(self, key: Key) -> bool:
        """Whether the file's value only says that there is none."""
        return key == PEAK and self.values.get(key) == 0


def claims_in_words(runs: Sequence[Results]) -> str:
    """Such as "5 of 6 claims hold, and 1 more is left out"."""
    holds = [claim.holds for run in runs for claim in run.claims]
    left_out = sum(len(run.left_out) for run in runs)
    if not holds:
        return "every claim is left out"
    rest = f", and {left_out} more {'is' if left_out == 1 else 'are'} left out" if left_out else ""
    return f"{sum(holds)} of {len(holds)} claims hold{rest}"


class _Damage(Exception):
    """What is wrong with one line."""


def x_text(x: float) -> str:
    """One spelling for each point of a sweep, so that 32, 32.0 and 3.2E+01 are the same row."""
    return f"{x:.15g}"


def read_text(path: Path) -> str:
    """A text file in any encoding that Windows tools save, with its line ends made plain."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise CommandError(
                f"{shown(path)} is over {LARGEST_FILE >> 20} MiB: it holds no results."
            )
        return decoded(path.read_bytes())
    except OSError as error:
        raise CommandError(f"{shown(path)}: {error.strerror}. {_FIX}") from None


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise _Damage(f"this is not a line of CSV ({error})") from None
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def _find_header(lines: list[str]) -> _Header | None:
    """The line that names the columns, in any order and among others."""
    for number, line in enumerate(lines, 1):
        for separator in ",;\t|":
            names = [name.strip().strip('"').strip() for name in line.lower().split(separator)]
            if set(COLUMNS) <= set(names):
                return _Header(number, separator, names)
    return None


class _Reader:
    def __init__(self, path: Path, header: _Header, rows: list[str]) -> None:
        self.results = Results(path)
        self.header = header
        self.line = 0
        self.claim_lines: list[int] = []
        # "1,234" is a decimal in one country and a thousand in another. The programs write no
        # thousands, so a comma is taken as the decimal mark only if another number proves it.
        cell = r'(?:^|[;|\t"])\s*[+-]?(?:0,\d+|\d+,(?:\d{1,2}|\d{4,})|\d{4,},\d+)\s*(?:$|[;|\t"])'
        self.decimal_comma = any(re.search(cell, row) for row in rows)

    def number(self, text: str) -> float:
        mark, other = (",", ".") if self.decimal_comma else (".", ",")
        if other in text and _NUMBER.fullmatch(re.sub("[.,]", "", text)):
            raise _Damage(
                f"'{text}' is ambiguous: write numbers with '{mark}' as the decimal mark, "
                "and no separator between thousands"
            )
        plain = text.replace(mark, ".").replace("\N{MINUS SIGN}", "-")
        if not _NUMBER.fullmatch(plain) or not math.isfinite(float(plain)):
            raise _Damage(f"'{text}' is not a finite number")
        return float(plain)

    def fact(self, line: str) -> None:
        # A spreadsheet pads the line with separators, and may quote it.
        text = line.strip().rstrip(",;|\t ")
        if text.startswith('"'):
            text = self.header.separator.join(_cells(line, self.header.separator))
        key, value = fact_in(text)
        if not value or not key.isidentifier():
            return
        key = key.lower()
        if key == "schema" and value != str(SCHEMA):
            raise CommandError(
                f"{shown(self.results.path)} has schema {value}, and this version of the book "
                f"reads schema {SCHEMA}. Update the book, or measure again with this version."
            )
        if key == "note":
            self.results.notes.append(value)
        elif key == "left_out":
            summary, reason = fact_in(value)
            if not summary or not reason:
                raise _Damage("expected '# left_out: SUMMARY_NAME: REASON'")
            self.results.left_out.append(LeftOut(summary, reason))
        else:
            self.results.facts[key] = value

    def row(self, line: str) -> None:
        cells = _cells(line, self.header.separator)
        if not cells:
            return
        places = [self.header.names.index(column) for column in COLUMNS]
        if not places[-1] < len(cells) <= len(self.header.names):
            raise _Damage(f"there are {len(cells)} fields, where a row has {', '.join(COLUMNS)}")
        experiment, variant, x, metric, value = ((cells[at:] or [""])[0] for at in places)
        experiment = experiment.lower()
        if not experiment or not metric:
            raise _Damage("the row has no experiment or no metric")
        if experiment == "claim":
            self.claim(Claim(variant, x, metric, self.number(value) == 1), self.number(value))
            return
        key = Key(experiment, variant, x and x_text(self.number(x)), metric)
        if key in self.results.values:
            raise _Damage(f"{'/'.join(key)} has a value already")
        self.results.values[key] = self.number(value)

    def claim(self, claim: Claim, verdict: float) -> None:
        if verdict not in (0, 1):
            raise _Damage("a claim's row ends in 1 or 0")
        self.results.claims.append(claim)
        self.claim_lines.append(self.line)

    def belied_claim(self) -> str:
        """The line and the fault of the first claim whose value gives another verdict."""
        for line, claim in zip(self.claim_lines, self.results.claims):
            value = self.results.summary(claim.summary)
            if value is not None and claim.is_belied_by(value):
                return (
                    f"{line}: {claim.summary} is {value:g} and needs {claim.bound}, "
                    f"but the verdict is {claim.holds:d}"
                )
        return ""


def read_results(path: Path) -> Results:
    """Reads the file, or raises CommandError with the line that is damaged."""
    lines = read_text(path).split("\n")
    header = _find_header(lines)
    columns = header or _Header(len(lines) + 1, ",", COLUMNS)
    rows = [line for line in lines[columns.line :] if not is_comment(line)]
    reader = _Reader(path, columns, rows)
    first_stray = 0
    for number, line in enumerate(lines, 1):
        reader.line = number
        try:
            if is_comment(line):
                reader.fact(line)
            elif number > columns.line:
                reader.row(line)
            elif line.strip():
                first_stray = first_stray or number
        except _Damage as damage:
            raise CommandError(f"{shown(path)}:{number}: {damage}. {_FIX}") from None

    results = reader.results
    end, found = len("\n".join(lines).rstrip().split("\n")), len(results.claims)
    if header is None:
        fault = f"{first_stray or end}: expected the line '{','.join(COLUMNS)}'"
    elif missing := [key for key in ("schema", "gpu") if not results.facts.get(key)]:
        fault = f"1: the line '# {missing[0]}: ...' is missing"
    elif not results.values or not (results.claims or results.left_out or "only" in results.facts):
        fault = f"{end}: the file ends before its claims, so it was cut short"
    elif (stated := results.facts.get("claims", "")).isdecimal() and found < float(stated):
        fault = f"{end}: the file has {found} of its {stated} claims, so it was cut short"
    elif lost := [c.summary for c in results.claims if results.summary(c.summary) is None]:
        fault = f"{end}: a claim rests on '{lost[0]}', which has no summary row"
    elif not (fault := reader.belied_claim()):
        return results
    raise CommandError(f"{shown(path)}:{fault}. {_FIX}")
