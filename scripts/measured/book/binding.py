"""The steps that make the book, in order."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from ..course.briefs import find_projects
from ..course.project import find_chapters
from ..errors import CommandError
from ..setup.toolkit import core_count
from . import briefs, download, evidence, figures, outline
from .materials import Book
from .own_results import OwnResults
from .resolving import resolve
from .web import doxygen, finishing, search
from .web.writer import Writer

Item = TypeVar("Item")
Made = TypeVar("Made")

# Doxygen's lists of files, classes and members. The reference page does their job.
_INDEX_PAGES = re.compile(
    r"annotated|classes|doxygen_crawl|files|functions.*|globals.*|hierarchy|namespacemembers.*"
    r"|namespaces|pages|.*_8md(_source)?"
)


def _each(book: Book, make: Callable[[Item], Made], items: Iterable[Item]) -> list[Made]:
    """`make` of each item. An item that fails is left out, and noted as a fault."""
    made = []
    for item in items:
        try:
            made.append(make(item))
        except CommandError as error:
            book.faults.append(str(error))
    return made


def read_book(own: OwnResults | None) -> Book:
    """The pages and their results, with nothing drawn or written yet."""
    book = Book()
    # Not in threads: the hash parses Python, and in 3.11 two parses at once can raise SystemError.
    gathered = _each(book, lambda chapter: evidence.gather(chapter, own), find_chapters())
    book.evidence = {found.chapter.slug: found for found in gathered}
    book.pages += _each(book, outline.read_docs_page, outline.FRONT_PAGES)
    book.pages += _each(book, outline.read_lesson, (found.chapter for found in gathered))
    _add_projects(book)
    book.pages += _each(book, outline.read_docs_page, outline.BACK_PAGES)
    return book


def _add_projects(book: Book) -> None:
    projects = find_projects()
    recorded = [project for project in projects if project.recorded().exists()]
    book.project_evidence = {e.chapter.slug: e for e in _each(book, briefs.gather, recorded)}
    book.pages += _each(book, briefs.read_overview, [briefs.OVERVIEW] if projects else [])
    pages = _each(book, briefs.read_brief, projects)
    book.pages += sorted(pages, key=lambda brief: briefs.last_chapter(book, brief))


def draw_figures(book: Book, slugs: Iterable[str]) -> None:
    with ThreadPoolExecutor(core_count()) as pool:
        drawn = {slug: pool.submit(figures.draw_chapter, book.evidence[slug]) for slug in slugs}
    book.figures.update(_each(book, lambda slug: (slug, drawn[slug].result()), drawn))


def write_book(book: Book, folder: Path, repository: str) -> None:
    """Fills the folder, and adds what is wrong to the book's faults."""
    print(f"Drawing the figures of {len(book.lessons)} chapters", flush=True)
    draw_figures(book, [lesson.name for lesson in book.lessons])

    print(f"Binding {len(book.pages)} pages and the reference", flush=True)
    book.download = download.Download(repository, download.write_archive(folder))
    writer = Writer(folder, book.faults)
    markdown = {
        page.name: page.text.partition("\n")[0] + "\n\n" + writer.markdown(resolve(book, page))
        for page in book.pages
    }
    book.faults += doxygen.bind(markdown, folder)
    doxygen.copy_assets(folder)

    searched = {}
    for path in sorted(folder.glob("*.html")):
        if _INDEX_PAGES.fullmatch(path.stem):
            path.unlink()
            continue
        html = path.read_text(encoding="utf-8")
        html = finishing.finish_page(book, writer.fragments, path.stem, html)
        path.write_text(html, encoding="utf-8")
        if not re.search(r"_source$|-members$|^dir_", path.stem):
            searched[path.name] = html
    (folder / "search_index.js").write_text(search.index_script(searched), encoding="utf-8")
    (folder / "explorers/rooflines.js").write_text(
        finishing.rooflines_script(book), encoding="utf-8"
    )
