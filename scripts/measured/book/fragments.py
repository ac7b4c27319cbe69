"""Pieces of finished HTML, kept away from Doxygen.

Doxygen sees a plain word in place of each piece, and the piece goes in afterwards. So a GPU's name
or a tool's output can hold any character, and is never read as Markdown or as a Doxygen command.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape


class Fragments:
    def __init__(self) -> None:
        self._pieces: list[str] = []

    def inline(self, html: str) -> str:
        self._pieces.append(html)
        return f"zzpiece{len(self._pieces) - 1}zz"

    def block(self, html: str) -> str:
        return f"\n\n{self.inline(html).replace('piece', 'block')}\n\n"

    def restore(self, page: str) -> str:
        unwrapped = re.sub(r"<p>\s*(zzblock\d+zz)\s*</p>", r"\1", page)
        return re.sub(
            r"zz(?:piece|block)(\d+)zz", lambda word: self._pieces[int(word[1])], unwrapped
        )


def prose(text: str) -> str:
    """A short piece of the book's own text as HTML. Backticks are its only markup."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def cell(text: str) -> str:
    """Any text as HTML, with no line ending inside a date or between a time and its unit."""
    whole = r"\b\d{4}-\d\d-\d\d\b|\b\d[\d.]* s\b"
    return re.sub(whole, r'<span class="unbroken">\g<0></span>', escape(text))


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], kind: str = "numbers") -> str:
    """A table of cells that are HTML already. The first cell of a row names it."""
    head = "".join(f'<th scope="col">{heading}</th>' for heading in headings)
    body = "".join(
        f'<tr><th scope="row">{row[0]}</th>{"".join(f"<td>{cell}</td>" for cell in row[1:])}</tr>\n'
        for row in rows
    )
    return (
        f'<div class="scrolls" tabindex="0"><table class="book-table {kind}">\n'
        f"<thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody></table></div>"
    )


def listing(text: str) -> str:
    return f'<pre class="listing" tabindex="0">{escape(text)}</pre>'


def provenance(text: str) -> str:
    """The small print that says where something was measured."""
    return f'<p class="provenance">{escape(text)}</p>'


def notice(text: str) -> str:
    return f'<p class="notice">{prose(text)}</p>'


def folded(summary: str, html: str) -> str:
    return f"<details><summary>{escape(summary)}</summary>{html}</details>"
