"""The two things that the book adds to Markdown: {{marks}} and ::: blocks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..errors import CommandError

_LITERAL = r"^```.*?^```|`[^`]*`|[\\@]f\$.*?[\\@]f\$|[\\@]f\[.*?[\\@]f\]"
# Code and formulas come first, so that braces inside them are left alone. A unit or a comparison
# that follows a mark is matched with it, so that the other card's value can be put after both.
MARK = re.compile(
    rf"(?P<literal>{_LITERAL})"
    r"""| \{\{(?P<tie>always|given\s[^{}]+)\}\} (?:[ \n](?!\n|\Z))?
        | \{\{(?P<mark>[^{}]+)\}\}
          (?P<after>(?:\s+times|(?<=%\}\}))\s+(?P<as>as\s+(?!a\b|an\b|the\b)\w+)
                  | \s+times\s+(?P<of>(?:the|its|their)\s+\w+|(?:what|that)\b)
                  | (?P<unit>\N{MULTIPLICATION SIGN} | %
                           | \s(?:times|cycles|[mnµ]s|[KMG]i?B|[GT]B/s|TFLOP/s|MHz)(?![\w/]))?)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
PAGE_LINK = re.compile(r"\[([^][]*)\]\(@ref\s+\w+\)")
_BULLET = r" *(?:[-*]|\d+\.)(?: +|\n +)"
_OWN_LINE = r"(?:\#{2,4}\ |@snippet\ |@include\ )"
_BOUNDARY = re.compile(
    rf"(?P<literal>{_LITERAL})|^(?P<line>{_OWN_LINE}[^\n]*\n*)|\n\n+|\n(?={_BULLET}|{_OWN_LINE})",
    re.DOTALL | re.MULTILINE,
)
_KEY = re.compile(
    r"(alt|part|question|finding|builds on|peer|chapter|from|only|skip|lines|goals"
    r"|to|omit|comments|width|crop|rows|example|weeks)"
    r":(?: |$)(.*)"
)


def without_page_links(markdown: str) -> str:
    """For a form that cannot know where its reader keeps the book."""
    return PAGE_LINK.sub(r"\1", markdown)


@dataclass
class Block:
    """A ::: block, or, with no kind, the Markdown between two."""

    line: int
    kind: str = ""
    argument: str = ""
    keys: dict[str, str] = field(default_factory=dict)
    body: str = ""
    body_line: int = 0

    def key(self, name: str) -> str:
        if name not in self.keys:
            raise CommandError(f"'::: {self.kind}' needs a line '{name}: ...'")
        return self.keys[name]

    def columns(self) -> list[tuple[str, str]]:
        """The body's `heading = what to show` lines."""
        pairs = [line.rpartition(" = ") for line in self.body.splitlines() if line.strip()]
        if not pairs or not all(heading for heading, _, _ in pairs):
            raise CommandError(f"each line of '::: {self.kind}' reads 'Heading = value:format'")
        return [(heading.strip(), value.strip()) for heading, _, value in pairs]


def _take_keys(block: Block) -> Block:
    lines = block.body.splitlines(keepends=True)
    while lines and (key := _KEY.fullmatch(lines[0].rstrip())):
        block.keys[key[1]] = key[2].strip()
        lines.pop(0)
        while lines and lines[0].startswith("  "):
            more = lines.pop(0).strip()
            is_item = key[1] == "goals" and more.startswith("- ")
            block.keys[key[1]] += f"\n{more[2:]}" if is_item else f" {more}"
    block.body_line = block.line + 1 + len(block.body.splitlines()) - len(lines)
    block.body = "".join(lines)
    return block


def split_blocks(text: str, first_line: int = 1) -> Iterator[Block]:
    """The top-level pieces of a page. A block may hold others, which stay in its body."""
    current = Block(first_line)
    depth = 0
    in_code = False
    for number, line in enumerate(text.splitlines(keepends=True), first_line):
        in_code ^= line.startswith("```")
        fence = None if in_code else re.fullmatch(r":::\s*(\w*)\s*(.*?)\s*", line)
        if fence:
            depth += 1 if fence[1] else -1
        if fence and fence[1] and depth == 1:
            yield current
            current = Block(number, fence[1], fence[2])
        elif fence and depth == 0:
            yield _take_keys(current)
            current = Block(number + 1)
        elif depth < 0:
            raise CommandError(f"line {number}: this ':::' closes no block")
        else:
            current.body += line
    if depth > 0:
        raise CommandError(f"line {current.line}: '::: {current.kind}' is never closed")
    yield current


@dataclass(frozen=True)
class Paragraph:
    """A paragraph, a heading or a list's item, up to where the next one starts."""

    line: int
    text: str
    bullet: str = ""


def split_paragraphs(text: str, first_line: int) -> Iterator[Paragraph]:
    ends = [found.end() for found in _BOUNDARY.finditer(text) if not found["literal"]]
    for start, end in zip([0, *ends], [*ends, len(text)]):
        piece = text[start:end].lstrip("\n")
        bullet = found[0] if (found := re.match(_BULLET, piece)) else ""
        if piece.strip():
            line = first_line + text.count("\n", 0, end - len(piece))
            yield Paragraph(line, piece[len(bullet) :], bullet)
