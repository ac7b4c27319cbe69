"""The README's figure and headline results, which come from the recorded runs like the book's."""

from __future__ import annotations

import re

from ..course.project import ROOT
from ..errors import CommandError
from . import figures, overviews, plain
from .evidence import facts_of
from .materials import Book, Lookup
from .palette import COLOURS, themed

FIGURE = ("coalescing", "stride")
FIGURE_FILE = ROOT / "docs/readme_figure.svg"
_RESULTS = re.compile(r"(<!-- results:.*?-->\n).*?(<!-- end of results -->)", re.DOTALL)


def updated_text(book: Book) -> str:
    """README.md as it should be."""
    runs = [evidence.reference for evidence in book.evidence.values()]
    gpus, compilers = (" and ".join(facts_of(runs, key)) for key in ("gpu", "nvcc"))
    lines = [
        f"Recorded on the {gpus}, with nvcc {compilers}.",
        "",
        "| Chapter | Finding |",
        "|---|---|",
    ]
    for lesson in book.lessons:
        finding = plain.line(overviews.finding(Lookup(book, lesson), lesson).words)
        lines.append(f"| [{lesson.label}]({lesson.source.parent.relative_to(ROOT)}) | {finding} |")
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    if not _RESULTS.search(text):
        raise CommandError("README.md has lost its '<!-- results: ... -->' markers.")
    return _RESULTS.sub(lambda marks: marks[1] + "\n".join(lines) + "\n" + marks[2], text)


def update(book: Book) -> None:
    (ROOT / "README.md").write_text(updated_text(book), encoding="utf-8")
    slug, name = FIGURE
    evidence = book.evidence[slug]
    svg = themed(figures.draw(evidence.chapter, evidence.reference)[name], name, dark=False)
    # The README may be shown on a dark page, so the figure brings its own paper.
    paper = f'<rect width="100%" height="100%" fill="{COLOURS["paper"][0]}"/>'
    FIGURE_FILE.write_text(svg.replace("</desc>", f"</desc>\n{paper}", 1), encoding="utf-8")
