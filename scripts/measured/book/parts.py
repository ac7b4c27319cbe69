"""A page with everything looked up and nothing yet written. Each form of the book writes these."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Union


@dataclass(frozen=True)
class Text:
    """The author's Markdown. Nothing else is ever read as markup."""

    markdown: str


@dataclass(frozen=True)
class Words:
    """Any text, shown as it is."""

    text: str
    role: str = ""
    """Such as "code", "fault" or "verdict holds". A writer may ignore it."""
    link: str = ""


@dataclass(frozen=True)
class Value:
    """A measurement, in words."""

    text: str
    is_own: bool = False
    beside: str = ""
    """What the other card gave, or whose value this is."""
    follows_the_reader: bool = False
    """Whether it comes from the reader's results, when there are some."""


Inline = Union[Text, Words, Value]
Line = Sequence[Inline]
NEW_LINE = Words("\n")


@dataclass(frozen=True)
class Passage:
    """A paragraph or a list's item, with the blank lines that follow it."""

    words: Line
    bullet: str = ""
    otherwise: Line = ()
    """What the reader's card did, if it disagrees. The values are then the reference card's."""
    is_tied: bool = False
    """Whether it rests on something that is tested on the reader's card."""
    holds_always: bool = False
    """Whether its author says that it is true whatever the results are."""
    line: int = 0


@dataclass(frozen=True)
class Story:
    """Several parts that rest on one tie."""

    body: Sequence[Part]
    otherwise: Line
    """What the reader's card did, if it disagrees. The values are then the reference card's."""


@dataclass(frozen=True)
class Heading:
    level: int
    words: Line


@dataclass(frozen=True)
class Note:
    """A paragraph that the book adds, such as a "notice" or a "provenance"."""

    words: Line
    role: str = ""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Line]


@dataclass(frozen=True)
class Listing:
    """Commands, a tool's output, or code that is cut from a file."""

    text: str
    file: str = ""
    region: str = ""
    highlights: Sequence[Sequence[int]] = ()
    """On a slide, the lines that each step points at."""

    @property
    def language(self) -> str:
        return "python" if self.file.endswith(".py") else "cpp" if self.file else ""


@dataclass(frozen=True)
class Picture:
    name: str
    svg: str
    alt: str


@dataclass(frozen=True)
class Figure:
    pictures: Sequence[Part]
    """Each picture, after the note that says whose it is."""
    caption: Sequence[Part]
    is_measured: bool


@dataclass(frozen=True)
class Table:
    headings: Sequence[Line]
    rows: Sequence[Sequence[Line]]
    """The first cell of a row names it."""
    role: str = "numbers"
    follows_the_reader: bool = False


@dataclass(frozen=True)
class Answer:
    body: Sequence[Part]
    hint: int = 0
    """Its number, if it is a hint."""

    @property
    def title(self) -> str:
        return f"Hint {self.hint}" if self.hint else "Show the answer"


@dataclass(frozen=True)
class Fold:
    """Parts that stay out of the way until asked for, such as "optional" or "source"."""

    title: Line
    body: Sequence[Part]
    role: str = ""


@dataclass(frozen=True)
class Box:
    """Parts that belong together, such as "goals" or "remember"."""

    body: Sequence[Part]
    role: str


@dataclass(frozen=True)
class Explorer:
    name: str
    example: str = ""


Part = Union[
    Passage,
    Story,
    Heading,
    Note,
    Bullets,
    Listing,
    Picture,
    Figure,
    Table,
    Answer,
    Fold,
    Box,
    Explorer,
]


def walk(parts: Iterable[Part]) -> Iterator[Part]:
    """Every part, and after each one those inside it."""
    for part in parts:
        yield part
        if isinstance(part, Figure):
            yield from walk([*part.pictures, *part.caption])
        elif isinstance(part, (Story, Answer, Fold, Box)):
            yield from walk(part.body)


def shows_results(part: Part) -> bool:
    """Whether it is a figure or a table that the reader's results would change."""
    if isinstance(part, Figure):
        return part.is_measured
    return isinstance(part, Table) and part.follows_the_reader


def prose(text: str) -> list[Inline]:
    """A short piece of the book's own text. Backticks are its only markup."""
    pieces = enumerate(re.split(r"`([^`]+)`", text))
    return [Words(piece, "code" if at % 2 else "") for at, piece in pieces if piece]


def provenance(text: str) -> Note:
    """The small print that says where something was measured."""
    return Note([Words(text)], "provenance")


def notice(text: str) -> Note:
    return Note(prose(text), "notice")
