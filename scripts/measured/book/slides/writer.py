"""Writes each chapter's slides as a page for reveal.js. The folder needs nothing outside it."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html import escape
from pathlib import Path
from string import Template

from ...course.project import ROOT
from ...errors import CommandError
from ...setup.toolkit import core_count
from ..evidence import REFERENCE_NAME
from ..markup import without_page_links
from ..materials import Book
from ..outline import Page
from ..palette import themed
from ..parts import (
    Answer,
    Box,
    Explorer,
    Figure,
    Line,
    Listing,
    Note,
    Part,
    Picture,
    Table,
    Text,
    Value,
    Words,
)
from ..web import elements, finishing
from ..web.writer import Writer
from .deck import Slide, read_deck

THEME = ROOT / "docs/slides"
MODULES = ROOT / "node_modules"
_BORROWED = {
    "reveal.js": (
        "dist/reveal.js",
        "dist/reveal.css",
        "dist/plugin/notes.js",
        "dist/plugin/highlight.js",
    ),
    "@fontsource-variable/inter": (
        "files/inter-latin-wght-normal.woff2",
        "files/inter-latin-wght-italic.woff2",
    ),
    "@fontsource-variable/jetbrains-mono": ("files/jetbrains-mono-latin-wght-normal.woff2",),
}


def _for_a_slide(words: Line) -> Line:
    """There is no room for the other card's values, and a slide links to no page."""
    return [
        replace(piece, beside="")
        if isinstance(piece, Value)
        else Text(without_page_links(piece.markdown))
        if isinstance(piece, Text)
        else replace(piece, link="")
        for piece in words
    ]


def _listing(listing: Listing) -> str:
    lines = listing.text.splitlines()
    html = ""
    for at, line in enumerate(lines):
        steps = [step for step, chosen in enumerate(listing.highlights, 1) if at in chosen]
        classes = " ".join(["line", *(f"in-step-{step}" for step in steps)])
        mark = f' data-step="{steps[0]}"' if steps else ""
        html += f'<span class="{classes}"{mark}>{escape(line)}</span>'
    size = f"--rows:{len(lines)};--columns:{max(map(len, lines), default=1)}"
    language = {"cpp": ' class="cuda"', "python": ' class="python"'}.get(listing.language, "")
    return f'<div class="listing" style="{size}"><pre{language}>{html}</pre></div>'


class _SlideWriter(Writer):
    def line(self, words: Line) -> str:
        return super().line(_for_a_slide(words))

    def part(self, part: Part) -> str:
        if isinstance(part, Listing):
            return self.fragments.block(_listing(part))
        if isinstance(part, Note) and part.role == "provenance":
            return ""
        if isinstance(part, Answer):
            return self.around('<div class="answer-box">', part.body, "</div>")
        if isinstance(part, Figure):
            pictures = [each for each in part.pictures if isinstance(each, Picture)]
            caption = [Box(part.caption, "figure-caption")] if part.caption else []
            return self.markdown([*pictures, *caption])
        if isinstance(part, Box) and part.role == "code":
            listing, *captions = part.body
            steps = [Box([caption], "step fragment") for caption in captions]
            return self.markdown([listing, *([Box(steps, "steps")] if steps else [])])
        return super().part(part)

    def html(self, part: Part) -> str:
        if isinstance(part, Picture):
            return self._picture(part)
        if isinstance(part, Explorer):
            example = f' data-example="{escape(part.example)}"' if part.example else ""
            explorer = f'<div class="explorer" data-explorer="{part.name}"{example}></div>'
            return f'<div class="stage">{explorer}</div>'
        if isinstance(part, Table):
            part = replace(part, rows=[[_for_a_slide(cell) for cell in row] for row in part.rows])
        return super().html(part)

    def _picture(self, picture: Picture) -> str:
        path = f"figures/{picture.name}.svg"
        svg = themed(picture.svg, f"{picture.name}.svg", dark=False)
        (self.folder / path).write_text(svg, encoding="utf-8")
        width, height = elements.size_of(picture)
        size = f"--width:{width};--height:{height}"
        return f'<img class="picture" src="{path}" alt="{escape(picture.alt)}" style="{size}">'

    def slide(self, slide: Slide, lesson: Page) -> str:
        def is_beside(part: Part) -> bool:
            return isinstance(part, Box) and part.role == "beside"

        body = [part for part in slide.body if not is_beside(part)]
        if beside := [part for part in slide.body if is_beside(part)]:
            answers = [part for part in body if isinstance(part, Answer)]
            column = Box([part for part in body if part not in answers], "column")
            body = [Box([column, *beside], "columns"), *answers]
        block = self.fragments.block
        timing = round(slide.minutes * 60)
        return (
            block(f'<section data-timing="{timing}"><div class="slide {slide.kind}-slide">')
            + (block(_above_title(lesson)) if slide.kind == "title" else "")
            + f"## {self.line(slide.title.words).strip()}"
            + self.around('<div class="body">', body, f"</div>{_footer(slide)}</div>")
            + self.around('<aside class="notes">', slide.notes, "</aside></section>")
        )


def _above_title(lesson: Page) -> str:
    number = lesson.chapter.number if lesson.chapter else ""
    place = f"CUDA, Measured &middot; Chapter {number} &middot; {escape(lesson.part)}"
    return f'<p class="above-title">{place}</p>'


def _footer(slide: Slide) -> str:
    """Whose numbers the slide shows."""
    if slide.otherwise:
        tag = f"<b>This slide is true of the {REFERENCE_NAME}.</b> On your GPU:"
        return f'<footer class="otherwise">{tag} {elements.line(slide.otherwise)}</footer>'
    notes = (part for part in slide.parts if isinstance(part, Note) and part.role == "provenance")
    said = [elements.line(note.words) for note in notes]
    if any(value.is_own for value in slide.values):
        said = [text for text in said if not text.startswith("Your GPU")]
        said.insert(0, elements.inline(Words(f"Your GPU: {slide.own_gpu}", "own")))
    if not all(value.is_own for value in slide.values) and not any(
        escape(slide.reference_gpu) in text for text in said if "Your GPU" not in text
    ):
        said.append(escape(f"Recorded on the {slide.reference_gpu}"))
    return f"<footer>{' &middot; '.join(dict.fromkeys(said))}</footer>"


def _markdown_as_html(markdown: str) -> str:
    command = ["node", str(MODULES / "marked/bin/marked.js"), "--gfm"]
    outcome = subprocess.run(
        command, input=markdown, capture_output=True, encoding="utf-8", check=False
    )
    if outcome.returncode != 0:
        raise CommandError(f"marked cannot read the slides:\n{outcome.stderr}")
    return outcome.stdout


def page_of(slides: Iterable[Slide], lesson: Page, folder: Path, faults: list[str]) -> str:
    writer = _SlideWriter(folder, faults)
    markdown = "".join(writer.slide(slide, lesson) for slide in slides)
    html = writer.fragments.restore(_markdown_as_html(markdown))
    return Template((THEME / "page.html").read_text(encoding="utf-8")).substitute(
        title=escape(lesson.label),
        palette=finishing.palette_style(),
        explorers=finishing.explorer_tags() if 'data-explorer="' in html else "",
        slides=html,
    )


def copy_assets(book: Path) -> Path:
    folder = book / "slides"
    shutil.copytree(book / "explorers", folder / "explorers")
    (folder / "figures").mkdir()
    for path in (
        THEME / "slides.css",
        THEME / "explorers.css",
        THEME / "slides.js",
        book / "icon.svg",
    ):
        shutil.copyfile(path, folder / path.name)
    for package, names in _BORROWED.items():
        target = folder / "lib" / Path(package).name
        target.mkdir(parents=True)
        for name in (*names, "LICENSE"):
            shutil.copyfile(MODULES / package / name, target / Path(name).name)
    return folder


def write(book: Book, book_folder: Path) -> None:
    folder = copy_assets(book_folder)
    decks = [(lesson, read_deck(book, lesson)) for lesson in book.lessons]

    def write_one(deck: tuple[Page, list[Slide]]) -> None:
        lesson, slides = deck
        page = page_of(slides, lesson, folder, book.faults)
        (folder / f"{lesson.name}.html").write_text(page, encoding="utf-8")

    with ThreadPoolExecutor(core_count()) as pool:
        list(pool.map(write_one, decks))
