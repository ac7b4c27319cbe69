"""The blocks that slides have, beyond those of a lesson."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from ...course.exercise import exercises_of
from ...errors import CommandError
from .. import overviews, passages
from ..markup import Block, split_blocks
from ..materials import Lookup
from ..outline import Page
from ..parts import Box, Explorer, Figure, Fold, Part, Picture, Table, Words, prose
from ..resolving import Resolver
from . import code

_BOXES = ("beside", "big", "gradually")
_NUMBERS = re.compile(r"\d+( \d+){3}")


def _all_blocks(text: str, first_line: int = 1) -> Iterator[Block]:
    for block in split_blocks(text, first_line):
        if block.kind:
            yield block
            yield from _all_blocks(block.body, block.body_line)


def _cropped(picture: Picture, box: str) -> Picture:
    if not _NUMBERS.fullmatch(box):
        raise CommandError("'crop' takes four whole numbers: left, top, width and height")
    root = re.sub(r'\s(viewBox|width|height)="[^"]*"', "", picture.svg.split(">", 1)[0])
    svg = f'{root} viewBox="{box}">{picture.svg.split(">", 1)[1]}'
    return Picture(f"{picture.name}-{box.replace(' ', '-')}", svg, picture.alt)


def _renamed(table: Table, names: list[str]) -> Table:
    if len(names) != len(table.rows):
        raise CommandError(f"'rows' needs {len(table.rows)} names, with semicolons between them")
    rows = [[prose(name.strip()), *row[1:]] for name, row in zip(names, table.rows)]
    return replace(table, rows=rows)


class SlideResolver(Resolver):
    def __init__(self, lookup: Lookup, lesson: Page) -> None:
        super().__init__(lookup)
        self.lesson = lesson

    def block(self, block: Block) -> list[Part]:
        if block.kind == "notes":
            return []
        if block.kind in _BOXES:
            return [Box(self.body(block), block.kind)]
        if block.kind == "code":
            listing, steps = code.stepped(block)
            captions = [passages.passage(self.lookup, step, self.in_story) for step in steps]
            return [Box([listing, *captions], "code")]
        if block.kind == "explorer":
            self.mark("explorer", block.argument)
            return [Explorer(block.argument, block.keys.get("example", ""))]
        if block.kind in ("figure", "diagram"):
            return [self._figure(block)]
        if block.kind == "lesson":
            return self._of_lesson(block.argument)
        if block.kind in ("optional", "hint"):
            raise CommandError(f"a slide cannot fold. Move '::: {block.kind}' into the notes.")
        parts: list[Part] = [part for part in super().block(block) if not isinstance(part, Fold)]
        if "rows" in block.keys and block.kind == "counters" and isinstance(parts[0], Table):
            parts[0] = _renamed(parts[0], block.keys["rows"].split(";"))
        return parts

    def _alt(self, block: Block) -> str:
        owner = block.keys.get("chapter", self.lesson.name)
        for page in sorted(self.lookup.book.pages, key=lambda page: page.name != owner):
            if f"::: {block.kind} {block.argument}\n" in page.text:
                for other in _all_blocks(page.text):
                    if (other.kind, other.argument) == (block.kind, block.argument):
                        return other.key("alt")
        return block.key("alt")

    def _figure(self, block: Block) -> Figure:
        """With one picture: the reader's, if there is one."""
        block = replace(
            block, keys={"alt": block.keys.get("alt") or self._alt(block), **block.keys}
        )
        shown = self.pictures(block)
        at, picture = next((at, p) for at, p in enumerate(shown) if isinstance(p, Picture))
        if picture.name.endswith("-own"):
            picture = replace(picture, alt=f"The figure '{block.argument}', from your GPU.")
        if "crop" in block.keys:
            picture = _cropped(picture, block.keys["crop"])
        return Figure([*shown[:at][-1:], picture], self.body(block), block.kind == "figure")

    def _of_lesson(self, what: str) -> list[Part]:
        if what == "goals":
            return [overviews.goals(self.lesson)]
        if what == "remember":
            return overviews.reminders(self.lookup, self.lesson)
        if what == "exercises":
            assert self.lesson.chapter
            rows = [
                [[Words(exercise.title)], [Words(f"scripts/grade {exercise.slug}", "code")]]
                for exercise in exercises_of(self.lesson.chapter)
            ]
            return [Table([prose("Exercise"), prose("To grade it")], rows, "words")]
        raise CommandError("'::: lesson' takes goals, remember or exercises")
