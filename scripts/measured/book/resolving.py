"""A page's text becomes its parts, with every value, listing and figure looked up."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from ..course.exercise import read_exercise
from ..course.project import ROOT, Chapter
from ..errors import CommandError
from . import (
    briefs,
    claims,
    course_links,
    exercises,
    origins,
    overviews,
    passages,
    pictures,
    program,
    tool_output,
    values,
)
from .figures import Figures
from .listings import listing
from .markup import Block, Paragraph, split_blocks, split_paragraphs
from .materials import Book, Lookup
from .outline import Page
from .parts import (
    Answer,
    Box,
    Explorer,
    Figure,
    Fold,
    Heading,
    Inline,
    Listing,
    Note,
    Part,
    Story,
    Words,
    prose,
)
from .wording import split_format

EXPLORERS = ("banks", "sectors", "occupancy", "roofline", "mask", "reduction", "scan", "tiles")
_OVERVIEWS: dict[str, Callable[[Lookup], list[Part]]] = {
    "contents": overviews.contents,
    "all_reminders": overviews.all_reminders,
    "all_goals": overviews.all_goals,
    "all_claims": overviews.all_claims,
    "all_peers": overviews.all_peers,
    "all_sweeps": overviews.all_sweeps,
    "all_gpus": overviews.all_gpus,
    "all_exercises": lambda lookup: [exercises.all_exercises(lookup.book.lessons)],
    "all_projects": briefs.all_projects,
    "download": lambda lookup: lookup.book.download.note(),
    "course": lambda lookup: course_links.of_every_lesson(lookup.book),
    "colab": lambda lookup: lookup.book.download.colab_cell(),
}
_OF_A_LESSON = ("commands", "program", "claims", "exercise", "explorer")
_WHOLE_PARAGRAPH = re.compile(
    rf"\{{\{{\s*({'|'.join([*_OVERVIEWS, *_OF_A_LESSON])})(?:\s+(\w+))?\s*\}}\}}"
)


def resolve(book: Book, page: Page) -> list[Part]:
    """All that follows the page's title. What cannot be looked up is added to the book's faults."""
    return Resolver(Lookup(book, page)).page()


class Resolver:
    def __init__(self, lookup: Lookup) -> None:
        self.lookup = lookup
        self.hints = 0
        self.in_story = False

    def page(self) -> list[Part]:
        page = self.lookup.page
        body = self.parts(page.text.partition("\n")[2], 2)
        if page.chapter is None:
            return [*body, *origins.foot_of_page(self.lookup)]
        return [*self._chapter_head(page), *body]

    def _or_fault(self, line: int, make: Callable[..., Iterable[Part]], *of: object) -> list[Part]:
        try:
            return list(make(*of))
        except CommandError as error:
            return [Note([self.lookup.fault(line, error)])]

    def parts(self, text: str, first_line: int) -> list[Part]:
        def of_each_block() -> Iterable[Part]:
            for block in split_blocks(text, first_line):
                yield from self._or_fault(block.line, self.block, block)

        return self._or_fault(first_line, of_each_block)

    def body(self, block: Block) -> list[Part]:
        return self.parts(block.body, block.body_line)

    def block(self, block: Block) -> list[Part]:
        if not block.kind:
            paragraphs = split_paragraphs(block.body, block.line)
            return [part for p in paragraphs for part in self._or_fault(p.line, self._paragraph, p)]
        if block.kind == "chapter":
            return []
        if block.kind == "project":
            return self._question_and_chapters(self.lookup.page, self.lookup.book.lessons)
        if block.kind == "recorded":
            is_recorded = self.lookup.page.name in self.lookup.book.project_evidence
            return self.body(block) if is_recorded else briefs.not_recorded(self.lookup)
        if block.kind == "picture":
            drawn = briefs.picture(block.argument, block.key("alt"))
            return [Figure(drawn, self.body(block), False)]
        if block.kind in ("answer", "hint"):
            self.hints += block.kind == "hint"
            return [Answer(self.body(block), self.hints if block.kind == "hint" else 0)]
        if block.kind == "optional":
            if not block.argument:
                raise CommandError("'::: optional' needs a few words that say what is inside")
            return [Fold(prose(block.argument), self.body(block), "optional")]
        if block.kind == "remember":
            return [Box(self.body(block), "remember")]
        if block.kind == "given":
            return self._story(block)
        if block.kind in ("figure", "diagram"):
            return [Figure(self.pictures(block), self.body(block), block.kind == "figure")]
        return self._table_or_listing(block)

    def _paragraph(self, paragraph: Paragraph) -> list[Part]:
        text = paragraph.text.strip()
        if heading := re.fullmatch(r"(#{2,4}) (.+)", text):
            words = passages.passage(self.lookup, replace(paragraph, text=heading[2])).words
            return [Heading(len(heading[1]), words)]
        if cut := re.fullmatch(r"@snippet +(\S+) +(.+)|@include +(\S+)", text):
            return [listing(cut[1] or cut[3], cut[2] or "")]
        if not _WHOLE_PARAGRAPH.sub("", text).strip():
            marks = _WHOLE_PARAGRAPH.findall(text)
            return [part for name, argument in marks for part in self.mark(name, argument)]
        passage = passages.passage(self.lookup, paragraph, self.in_story)
        if passage.otherwise and text.startswith("|"):
            return [Story([replace(passage, otherwise=())], passage.otherwise)]
        return [passage]

    def _story(self, block: Block) -> list[Part]:
        otherwise = passages.otherwise(passages.given(self.lookup, block.argument, block.line))
        was_in_story, self.in_story = self.in_story, self.in_story or bool(otherwise)
        body = self.body(block)
        self.in_story = was_in_story
        return [Story(body, () if was_in_story else otherwise)]

    def mark(self, name: str, argument: str) -> list[Part]:
        if name == "explorer":
            if argument not in EXPLORERS:
                raise CommandError(f"'{argument}' is no explorer. Try: {', '.join(EXPLORERS)}")
            return [Explorer(argument)]
        if name in _OVERVIEWS:
            return _OVERVIEWS[name](self.lookup)
        chapter = self.lookup.page.chapter
        if chapter is None:
            raise CommandError(f"{{{{{name}}}}} belongs in a lesson")
        if name == "exercise":
            self.hints = 0
            return exercises.starter_and_stages(read_exercise(chapter, argument))
        if name == "claims":
            evidence = self.lookup.on_every_card()
            return [claims.claims_table(evidence), *claims.program_notes(evidence.shown)]
        if name == "commands":
            return [*self.lookup.book.download.note(), Listing(program.commands(chapter))]
        return self._program(chapter)

    def pictures(self, block: Block) -> list[Part]:
        alt = passages.reference_text(self.lookup, block.key("alt"), block.line + 1)
        if block.kind == "diagram":
            return pictures.diagram(block.argument, alt)
        evidence = self.lookup.evidence(block.keys.get("chapter", ""))
        figures = self.lookup.book.figures.get(evidence.chapter.slug, Figures({}, {}))
        return pictures.figure(evidence, figures, block.argument, alt)

    def _table_or_listing(self, block: Block) -> list[Part]:
        if block.kind in ("emulate", "transcript"):
            return [tool_output.emulator_block(block)]
        if block.kind == "csv":
            return tool_output.csv_block(block)
        if block.kind == "compare":
            rows = [self._compared(heading, request) for heading, request in block.columns()]
            return [claims.across_gpus([block.argument], rows, "numbers")]
        if block.kind != "table" and block.kind not in tool_output.RENDERERS:
            raise CommandError(f"'::: {block.kind}' is no known block")
        evidence = self.lookup.evidence(block.keys.get("chapter", ""))
        if block.kind == "table":
            return [values.sweep_table(evidence, block.argument, block.columns())]
        return tool_output.tool_block(evidence, block)

    def _compared(self, heading: str, request: str) -> claims.Row:
        name, style = split_format(request)
        quantity = self.lookup.quantity(name)
        self.lookup.on_every_card(quantity.evidence.chapter.slug)
        return claims.value_row([prose(heading)], quantity, style)

    def _question_and_chapters(self, page: Page, lessons: list[Page]) -> list[Part]:
        earlier = {lesson.name: lesson for lesson in lessons}
        links: list[Inline] = []
        for slug in page.builds_on:
            if slug in earlier:
                links += [Words(", " if links else "Builds on "), earlier[slug].link]
            else:
                self.lookup.fault(3, CommandError(f"'{slug}' is no earlier chapter"))
        return [
            Note(prose(page.about["question"]), "question"),
            *([Note([*links, Words(".")], "builds-on")] if links else []),
        ]

    def _chapter_head(self, page: Page) -> list[Part]:
        lessons = self.lookup.book.lessons
        goals = overviews.goals(page)
        return [
            *self._question_and_chapters(page, lessons[: lessons.index(page)]),
            *course_links.of_lesson(self.lookup.book, page),
            *origins.head_of_lesson(self.lookup),
            *([Box([Note(prose("You will learn to")), goals], "goals")] if page.goals else []),
        ]

    @staticmethod
    def _program(chapter: Chapter) -> list[Part]:
        return [
            Fold(
                [Words(f"{path.relative_to(ROOT)} "), Words(about.replace("`", ""), "description")],
                [listing(f"{path.parent.name}/{path.name}")],
                "source",
            )
            for path, about in program.reading_order(chapter).items()
        ]
