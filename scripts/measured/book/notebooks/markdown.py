"""Writes parts as the Markdown that both Colab and Jupyter show."""

from __future__ import annotations

import re

from .. import plain
from ..evidence import REFERENCE_NAME
from ..markup import without_page_links
from ..parts import Explorer, Inline, Listing, Part, Passage, Picture, Story, Table, Text, Value

_STORY_TAG = f"**On the {REFERENCE_NAME}:**"


def _escaped(text: str) -> str:
    """Entities stay text in Markdown, inside its HTML, and between dollar signs."""
    return re.sub(r"[\\`*_\[\]<>&|$~]", lambda sign: f"&#{ord(sign[0])};", text)


def _with_dollar_formulas(markdown: str) -> str:
    return re.sub(r"[\\@]f\$", "$", re.sub(r"[\\@]f[][]", "$$", markdown))


class _NotebookWriter(plain.Writer):
    def inline(self, piece: Inline) -> str:
        if isinstance(piece, Text):
            return _with_dollar_formulas(without_page_links(piece.markdown))
        text = _escaped(piece.text).replace("\n", "<br>")
        if isinstance(piece, Value):
            beside = f" ({_escaped(piece.beside)})" if piece.beside else ""
            return (f"<b>{text}</b>" if piece.is_own else text) + beside
        return f"<code>{text}</code>" if piece.role == "code" else text

    def _passage(self, passage: Passage) -> str:
        text = self.line(passage.words)
        if passage.otherwise:
            text = f"{_STORY_TAG} {text} **On your GPU:** {self.line(passage.otherwise)}"
        # Colab keeps the ends of a paragraph's lines. Only a table and commands need them.
        is_in_lines = text.startswith(("|", "```"))
        return passage.bullet + (text if is_in_lines else re.sub(r"\n *", " ", text))

    def fold(self, title: str, body: str) -> str:
        # The empty paragraph keeps the fold apart from what follows.
        return f"<details><summary>{title}</summary>\n\n{body}\n\n</details><p></p>"

    def part(self, part: Part) -> str:
        if isinstance(part, Passage):
            return self._passage(part)
        if isinstance(part, Story) and part.otherwise:
            ending = f"**On your GPU:** {self.line(part.otherwise)}"
            return f"{_STORY_TAG}\n\n{self.text_of(part.body)}\n\n{ending}"
        if isinstance(part, Listing):
            return f"```{part.language}\n{part.text}\n```"
        if isinstance(part, Table):
            return self.table(part, rule=":--")
        if isinstance(part, Picture):
            # Colab shows no SVG in a cell of text.
            return f"*The book has a picture here.* {_escaped(part.alt)}"
        if isinstance(part, Explorer):
            return "*The book has an explorer here.*"
        return super().part(part)


line, text_of = _NotebookWriter().line, _NotebookWriter().text_of
