"""A chapter's slides.md becomes slides, each with the numbers of a card on which it is true."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...course.project import shown
from ...errors import CommandError
from ...files.text import decoded
from .. import origins, passages, review
from ..markup import Paragraph, split_blocks
from ..materials import Book, Lookup
from ..outline import Page
from ..parts import (
    Answer,
    Figure,
    Line,
    Note,
    Part,
    Passage,
    Story,
    Table,
    Value,
    Words,
    prose,
    shows_results,
    walk,
)
from .blocks import SlideResolver

FILE = "slides.md"
_TITLE = re.compile(r"^```.*?^```|^(#{1,2})[^\S\n]+([^\n]+)", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Slide:
    kind: str
    """ "title", "section", "question", "answer" or "plain"."""
    title: Passage
    body: Sequence[Part]
    notes: Sequence[Part] = ()
    minutes: float = 0
    otherwise: Line = ()
    """What the reader's card did, if it disagrees. The slide is then the reference card's."""
    own_gpu: str = ""
    reference_gpu: str = ""

    @property
    def parts(self) -> list[Part]:
        return list(walk([self.title, *self.body]))

    @property
    def values(self) -> list[Value]:
        lines = [part.words for part in self.parts if isinstance(part, Passage)]
        tables = (p for p in self.parts if isinstance(p, Table) and p.follows_the_reader)
        lines += [cell for table in tables for row in table.rows for cell in row]
        return [piece for line in lines for piece in line if isinstance(piece, Value)]


def _minutes(argument: str) -> float:
    if not re.fullmatch(r"(\d{1,2}(\.\d+)?)?", argument):
        raise CommandError("'::: notes' takes the slide's minutes, such as 1.5")
    return float(argument or 0)


@dataclass(frozen=True)
class _Source:
    """The text of one slide."""

    lesson: Page
    page: Page
    kind: str
    title: str
    text: str
    line: int

    def on(self, book: Book) -> Slide:
        lookup = Lookup(book, self.page)
        resolver = SlideResolver(lookup, self.lesson)
        title = passages.passage(lookup, Paragraph(self.line, self.title))
        body = resolver.parts(self.text, self.line)
        notes: list[Part] = []
        minutes = 0.0
        try:
            for block in split_blocks(self.text, self.line):
                if block.kind == "notes":
                    notes += resolver.body(block)
                    minutes += _minutes(block.argument)
        except CommandError as error:
            lookup.fault(self.line, error)
        owns = sorted({e.own.gpu for e in lookup.quoted.values() if e.own})
        reference = lookup.evidence().reference.gpu
        return Slide(self.kind, title, body, notes, minutes, (), " and ".join(owns), reference)


def _sources(lesson: Page, page: Page) -> Iterator[_Source]:
    titles = [found for found in _TITLE.finditer(page.text) if found[1]]
    ends = [*(title.start() for title in titles), len(page.text)]
    yield _Source(lesson, page, "title", lesson.title, page.text[: ends[0]], 1)
    for title, end in zip(titles, ends[1:]):
        kind = "section" if title[1] == "#" else "plain"
        line = 1 + page.text.count("\n", 0, title.start())
        yield _Source(lesson, page, kind, title[2], page.text[title.end() : end], line)


def _as_true(own: Slide, recorded: Slide) -> list[Slide]:
    """A slide makes one point, so all of it falls back together. The reader's results follow."""
    tied = (part for part in own.parts if isinstance(part, (Passage, Story)))
    otherwise = next(filter(None, (part.otherwise for part in tied)), ())
    if not otherwise:
        return [own]
    told = replace(recorded, otherwise=otherwise, notes=own.notes)
    title = Passage([Words("The same experiment, on your GPU")], holds_always=True)
    results = (part for part in own.parts if shows_results(part))
    bare = [replace(part, caption=()) if isinstance(part, Figure) else part for part in results]
    notes = [Note([Words("Your GPU disagrees with the last slide: "), *otherwise])]
    return [
        told,
        *(replace(own, title=title, body=[part], notes=notes, minutes=0) for part in bare),
    ]


def _asked_first(slide: Slide) -> list[Slide]:
    """Two slides and not one with a hidden part, so that a printed deck asks first too."""
    question = [part for part in slide.body if not isinstance(part, Answer)]
    if len(question) == len(slide.body):
        return [slide]
    slide = replace(slide, minutes=slide.minutes / 2)
    return [
        replace(slide, kind="question", body=question, otherwise=()),
        replace(slide, kind="answer"),
    ]


def _doubts(slide: Slide) -> Iterator[tuple[int, str]]:
    parts = slide.parts
    is_tied = any(
        isinstance(part, Story)
        or (isinstance(part, Passage) and (part.is_tied or part.holds_always))
        for part in parts
    )
    if any(map(shows_results, parts)) and not is_tied:
        yield slide.title.line, "this slide shows results. Add {{given ...}} or {{always}} to it"
    yield from review.remarks(slide.notes)
    if not is_tied:
        yield from review.remarks([slide.title, *slide.body])


def read_deck(book: Book, lesson: Page) -> list[Slide]:
    """What cannot be looked up is added to the book's faults."""
    path = lesson.source.with_name(FILE)
    if not path.is_file():
        book.faults.append(f"{shown(path)} is missing. See docs/lectures.md for how to write it.")
        return []
    return deck_of(book, lesson, replace(lesson, source=path, text=decoded(path.read_bytes())))


def deck_of(book: Book, lesson: Page, page: Page) -> list[Slide]:
    page = replace(page, text=page.text.replace("\r\n", "\n"))
    # Resolving a slide on the book itself reports its faults, so this copy's are dropped.
    recorded_only = replace(book.recorded_only(), faults=[], doubts=[])
    slides = []
    for source in _sources(lesson, page):
        own, recorded = source.on(book), source.on(recorded_only)
        slides += [each for slide in _as_true(own, recorded) for each in _asked_first(slide)]
        for line, doubt in _doubts(recorded):
            book.doubts.append(f"{shown(page.source)}:{line}: {doubt}")
    head = origins.head_of_lesson(Lookup(book, lesson))
    notices = [part for part in head if isinstance(part, Note) and part.role == "notice"]
    opening = [Note(prose(lesson.about["question"]), "question"), *slides[0].body, *notices]
    return [replace(slides[0], body=opening), *slides[1:]]
