"""What an author should look at again: chiefly, sentences that may be false on another card."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from . import plain
from .parts import Answer, Figure, Heading, Part, Passage, Story, Value, shows_results, walk

_SAYS_WHICH_WAY = re.compile(
    r"\b(fast(er|est)|slow(er|est|s)|quicker|cheaper|dearer|better|worse|best|worst|ahead|behind"
    r"|as (fast|slow|long|well)|(speedup|slowdown)s?|gain(s|ed)?|wins?|los(es?|s)|beats?|ties?"
    r"|helps?|hurts?|pays?|halves|doubles|f[ae]lls?|rises?|climbs?|drops?|flat|levels? off"
    r"|(takes?|costs?) (more|less|longer|nothing)|hardly)\b",
    re.IGNORECASE,
)
_NAMES_ITS_CARD = re.compile(r"\b(H100|H200|T4|GeForce)")
_POOR_RATIO = re.compile(
    r"(?<![\d.,])(1(\.0+)?\stimes|0\.\d+\stimes|100%\sas\b)|factors? of (0\.|1\.0+\b)"
)


def _sections(parts: Iterable[Part]) -> Iterator[list[Part]]:
    section: list[Part] = []
    for part in walk(parts):
        if isinstance(part, Heading):
            yield section
            section = []
        section.append(part)
    yield section


def _is_excused(passage: Passage) -> bool:
    names_its_card = _NAMES_ITS_CARD.search(plain.line(passage.words))
    return passage.is_tied or passage.holds_always or bool(names_its_card)


def _untied(section: Sequence[Part]) -> Iterator[Passage]:
    """Only where results are on show. Elsewhere such words tell how the hardware is built."""
    has_results = any(map(shows_results, section))
    captions = [p for f in section if isinstance(f, Figure) and f.is_measured for p in f.caption]
    hints = [hint for hint in section if isinstance(hint, Answer) and hint.hint]
    for passage in (part for part in section if isinstance(part, Passage)):
        quotes = any(isinstance(v, Value) and v.follows_the_reader for v in passage.words)
        says_which_way = _SAYS_WHICH_WAY.search(plain.line(passage.words))
        needs_tie = passage in captions or (says_which_way and (has_results or quotes))
        if needs_tie and not _is_excused(passage) and passage not in walk(hints):
            yield passage


def remarks(parts: Sequence[Part]) -> Iterator[tuple[int, str]]:
    """A line of the lesson, and what is wrong there."""
    in_stories = list(walk(part for part in walk(parts) if isinstance(part, Story)))
    for passage in (each for section in _sections(parts) for each in _untied(section)):
        if passage not in in_stories:
            remedy = "Add {{given ...}}, name the card, or add {{always}}"
            yield passage.line, f"this may say which way a result goes. {remedy}"
    for part in walk(parts):
        if isinstance(part, Passage) and (poor := _POOR_RATIO.search(plain.line(part.words))):
            yield part.line, f"'{poor[0]}' reads badly. Write 'times as ...' or 'times the ...'"
    for before, after in zip(walk(parts), list(walk(parts))[1:]):
        follows_prose = isinstance(before, Passage) and not before.bullet
        if follows_prose and isinstance(after, Passage) and re.match(r"(?!1\.)\d", after.bullet):
            yield after.line, "a line that starts with a number and a full stop becomes a list"
