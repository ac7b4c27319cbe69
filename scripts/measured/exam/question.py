"""What a question is made of.

In prose, backticks mark code and `^(...)` a power. A `*`, `/` or `-` between spaces is printed as
the sign of arithmetic.
"""

from __future__ import annotations

import contextlib
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Union

from .dice import Dice

TOLERANCE = Fraction(1, 100)
CONVENTIONS = (
    "Give whole numbers exactly, and other numbers to three significant figures. A GB is 10^(9) "
    "bytes, a KiB is 1,024 bytes, and a TFLOP is 10^(12) FLOP. An `int` or a `float` has 4 bytes, "
    "and a `double` has 8. Threads, lanes, warps, blocks and places in an array count from 0."
)


@dataclass(frozen=True)
class Listing:
    text: str

    @staticmethod
    def of(template: str, **inserts: Sequence[str]) -> Listing:
        """Removes the margin. A line that is only `@name` becomes the lines of that insert."""
        lines = []
        for line in textwrap.dedent(template).strip().splitlines():
            indent, mark, name = line.partition("@")
            lines += [indent + insert for insert in inserts[name]] if mark else [line]
        return Listing("\n".join(lines))


@dataclass(frozen=True)
class Table:
    """The first cell of each row is its heading."""

    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Exact:
    value: int
    unit: str = ""


@dataclass(frozen=True)
class Near:
    """Any number within TOLERANCE of it is right."""

    value: Fraction
    unit: str = ""


@dataclass(frozen=True)
class Choice:
    value: str
    options: Sequence[str]


Answer = Union[Exact, Near, Choice]
Block = Union[str, Listing, Table]


@dataclass(frozen=True)
class Part:
    asks: str
    answer: Answer
    working: str
    marks: int = 1


@dataclass(frozen=True)
class Question:
    setting: Sequence[Block]
    parts: Sequence[Part]
    afterword: Sequence[Block] = ()
    """Shown only with the working."""

    @property
    def marks(self) -> int:
        return sum(part.marks for part in self.parts)


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    draw: Callable[[Dice], Question]


class UnfitError(Exception):
    """The draw would make a poor question, so it is made again."""


def require(is_fit: object) -> None:
    if not is_fit:
        raise UnfitError


def until_fit(draw: Callable[[], Question]) -> Question:
    """Keeps the choices made before the call, so that one which seldom fits still comes up."""
    while True:
        with contextlib.suppress(UnfitError):
            return draw()
