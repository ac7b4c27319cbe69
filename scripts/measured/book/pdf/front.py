"""The title page and its back, which say whose numbers the book shows and what it leaves out."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

from ...results.reader import Results
from ..evidence import REFERENCE_NAME, facts_of
from ..materials import Book

TITLE = "CUDA, Measured"


def _cards(runs: Iterable[Results]) -> str:
    """Each GPU, with the compilers and the dates of its runs."""
    by_gpu: dict[str, list[Results]] = {}
    for run in runs:
        by_gpu.setdefault(run.gpu, []).append(run)
    html = ""
    for gpu, its_runs in by_gpu.items():
        compilers, dates = facts_of(its_runs, "nvcc"), facts_of(its_runs, "date")
        when = " to ".join(dict.fromkeys([dates[0], dates[-1]]))
        how = f"nvcc {' and '.join(compilers)}, {when}"
        html += f'<p class="gpu">{escape(gpu)}</p><p class="when">{escape(how)}</p>'
    return html


def _whose_numbers(book: Book) -> str:
    recorded = _cards(evidence.reference for evidence in book.evidence.values())
    own = [evidence.own for evidence in book.evidence.values() if evidence.own]
    if not own:
        return f"<p>The numbers in this copy were measured on the</p>{recorded}"
    rest = "Beside them" if len(own) == len(book.evidence) else "All the others, and beside them,"
    return (
        f"<p>The underlined numbers in this copy were measured on the</p>{_cards(own)}"
        f"<p>{rest} are those recorded on the</p>{recorded}"
    )


def title_page(book: Book) -> str:
    return f"""<section class="title-page">
<img src="icon.svg" alt="">
<p class="book-title">{TITLE}</p>
<p class="subtitle">Why GPU programs run at the speed they do</p>
<div class="whose">{_whose_numbers(book)}</div>
</section>"""


def about_this_copy(book: Book) -> str:
    repository = escape(book.download.repository)
    code = f'<p>The code is at <a href="{repository}">{repository}</a>.</p>' if repository else ""
    own = (
        f"<p>Where the text says <em>your GPU</em>, it means the first one on the title page. A "
        f"passage that is marked <em>On the {REFERENCE_NAME}</em> did not come true on it.</p>"
    )
    return f"""<section class="about">
<p><b>About this copy</b></p>
<p>It was made by <code>scripts/book --course</code>, from the same lessons, programs and results
as the book's web pages. On a machine with a GPU, that command prints a copy with your numbers.</p>
{own if any(evidence.own for evidence in book.evidence.values()) else ""}
<p>Answers and hints are at the back. Each question gives the page of its answer, and each answer
the page of its question. Optional passages have a dashed line beside them.</p>
<p>Three things are better on a screen, and are left to the web pages: the explorers, for which
still pictures stand here; each chapter's whole program, whose files are listed at its end; and the
reference for each helper function. The archive of the code, <code>course.zip</code>, is there
too.</p>
{code}
</section>"""
