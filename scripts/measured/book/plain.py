"""Writes a page's parts as plain Markdown, for the README and for an author's terminal."""

from __future__ import annotations

from collections.abc import Iterable

from .evidence import REFERENCE_NAME
from .markup import without_page_links
from .parts import (
    Answer,
    Box,
    Bullets,
    Explorer,
    Figure,
    Fold,
    Heading,
    Inline,
    Line,
    Listing,
    Note,
    Part,
    Passage,
    Picture,
    Story,
    Table,
    Text,
    Value,
)
from .wording import NO_BREAK


class Writer:
    def inline(self, piece: Inline) -> str:
        if isinstance(piece, Text):
            return without_page_links(piece.markdown)
        if isinstance(piece, Value):
            beside = f" [{piece.beside}]" if piece.beside else ""
            return piece.text.replace(NO_BREAK, " ") + beside
        return f"`{piece.text}`" if piece.role == "code" else piece.text

    def line(self, words: Line) -> str:
        return "".join(map(self.inline, words)).strip()

    def _told_of_reference(self, text: str, otherwise: Line) -> str:
        if not otherwise:
            return text
        return f"[On the {REFERENCE_NAME}] {text}\n[On your GPU: {self.line(otherwise)}]"

    def table(self, table: Table, rule: str = "---") -> str:
        cells = (table.headings, *table.rows)
        rows = [[self.line(cell).replace("\n", " ") for cell in row] for row in cells]
        rows.insert(1, [rule] * len(table.headings))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def fold(self, title: str, body: str) -> str:
        return f"[Folded: {title}]\n\n{body}\n\n[End of the fold]"

    def part(self, part: Part) -> str:
        if isinstance(part, Passage):
            return part.bullet + self._told_of_reference(self.line(part.words), part.otherwise)
        if isinstance(part, Story):
            return self._told_of_reference(self.text_of(part.body), part.otherwise)
        if isinstance(part, Heading):
            return f"{'#' * part.level} {self.line(part.words)}"
        if isinstance(part, Note):
            return self.line(part.words)
        if isinstance(part, Bullets):
            return "\n".join(f"- {self.line(item)}" for item in part.items)
        if isinstance(part, Listing):
            return f"```\n{part.text}\n```"
        if isinstance(part, Picture):
            return f"[Picture: {part.alt}]"
        if isinstance(part, Figure):
            return self.text_of([*part.pictures, *part.caption])
        if isinstance(part, Table):
            return self.table(part)
        if isinstance(part, Explorer):
            return f"[Explorer: {part.name}]"
        if isinstance(part, Box):
            return self.text_of(part.body)
        if isinstance(part, Fold) and part.role == "source":
            return self.line(part.title)
        title = part.title if isinstance(part, Answer) else self.line(part.title)
        return self.fold(title, self.text_of(part.body))

    def text_of(self, parts: Iterable[Part]) -> str:
        return "\n\n".join(map(self.part, parts))


line, text_of = Writer().line, Writer().text_of
