"""Write build/book/index.html, with this machine's measurements if it has a GPU.

A chapter that fails on the GPU keeps its recorded results, and the exit status is then 1. With no
GPU, the book is written first, and the chapters are compiled afterwards.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from ..course.project import FOLDERS, ROOT, find_chapters, shown
from ..course.tracked import LICENCES, TOP_FILES
from ..errors import BAD_USAGE, FAILED, CommandError
from ..files.stamps import Stamp, fingerprint
from ..files.writing import remove_abandoned_drafts, replacing_folder
from ..results import record
from ..setup import prerequisites, toolkit
from . import binding, course, download, own_results, plain, readme, review
from .evidence import REFERENCE_NAME
from .materials import Book, Lookup
from .overviews import finding
from .own_results import OwnResults
from .resolving import resolve

USING_RECORDED = f"The book shows the results recorded on an {REFERENCE_NAME}."
STAMP = ".stamp"


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/book", description=__doc__)
    parser.add_argument(
        "--recorded", action="store_true", help="take the recorded results, and compile nothing"
    )
    parser.add_argument(
        "--results",
        type=Path,
        metavar="DIR",
        help="show DIR/SLUG.csv, from scripts/record, beside the recorded results",
    )
    parser.add_argument(
        "--course",
        nargs="*",
        choices=list(course.FORMS),
        metavar="FORM",
        help=f"add the forms for a lecturer: {', '.join(course.FORMS)} (default: all of them)",
    )
    parser.add_argument(
        "--strict",
        action="store_true",
        help=f"fail if an {REFERENCE_NAME} result is stale, or has a claim that does not hold "
        "or was left out",
    )
    parser.add_argument(
        "--afresh", action="store_true", help="measure and bind again, even if nothing has changed"
    )
    parser.add_argument(
        "--keep-going",
        action="store_true",
        help="for authors: list the faults, but write the pages anyway",
    )
    parser.add_argument(
        "--readme", action="store_true", help="for authors: renew the README's figure and results"
    )
    parser.add_argument(
        "--print",
        metavar="SLUG",
        help="for authors: print one lesson as text, then what to mend in it, and write nothing",
    )
    parser.add_argument(
        "--repository",
        metavar="URL",
        help="the address that the pages give for cloning, or '' for none (default: git's origin)",
    )
    record.add_measuring_options(parser)
    options = parser.parse_args()
    options.repository = download.repository(options.repository)
    asked = () if options.course is None else options.course or course.FORMS
    options.course = [name for name in course.FORMS if name in asked]
    return options


def _fingerprint(own: OwnResults | None, options: argparse.Namespace) -> str:
    """Of all that the pages are made from."""
    paths = [ROOT / name for name in (*FOLDERS, *TOP_FILES, *LICENCES)]
    paths += [Path(str(shutil.which(tool))) for tool in ("doxygen", "gnuplot")]
    paths += [Path(str(prerequisites.theme_folder()))]
    for file in own.files.values() if own else ():
        paths += [file.resolve(), file.resolve().with_suffix("")]
    return fingerprint(
        paths,
        own and own.failures,
        prerequisites.mathjax_folder(),
        prerequisites.lunr_folder(),
        options.repository,
        options.course,
    )


def _check(book: Book, options: argparse.Namespace) -> str:
    """The faults that --keep-going lets pass. Without it, they stop the command."""
    measured = [*book.evidence.values(), *book.project_evidence.values()]
    unfit = [fault for evidence in measured for fault in evidence.strict_faults()]
    unfit += dict.fromkeys(book.doubts)
    if options.strict:
        book.faults += unfit
    elif unfit:
        print("\n".join(f"note: {fault}" for fault in unfit))
    listed = "\n".join(dict.fromkeys(book.faults))
    if listed and not options.keep_going:
        raise CommandError(f"the book was not written:\n{listed}")
    return listed


def _require_writable(build: Path) -> None:
    try:
        build.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=build).close()
    except OSError as error:
        advice = "Name another folder with --build-dir DIR."
        problem = f"cannot write in {shown(build)}: {error.strerror}. {advice}"
        raise CommandError(problem, BAD_USAGE) from None


def _bind(target: Path, own: OwnResults | None, options: argparse.Namespace) -> str:
    made_from = _fingerprint(own, options)
    if not options.afresh and Stamp(target / STAMP, made_from).is_current():
        print("Nothing has changed since the book was bound.")
        remove_abandoned_drafts(target.parent)
        return _check(binding.read_book(own), options)
    _require_writable(target.parent)
    with replacing_folder(target) as folder:
        book = binding.read_book(own)
        book.forms = options.course
        # A page whose results are damaged is missing, and each link to it would be a fault too.
        if options.keep_going or not book.faults:
            binding.write_book(book, folder, options.repository)
        if options.keep_going or not book.faults:
            course.write(book, folder)
        if not book.faults and not book.doubts:
            Stamp(folder / STAMP, made_from).write()
        return _check(book, options)


def _write(own: OwnResults | None, options: argparse.Namespace) -> int:
    """Writes the book, says where it is, and gives the exit status."""
    target = options.build_dir / "book"
    listed = _bind(target, own, options)
    if options.readme:
        readme.update(binding.read_book(None))
    if listed:
        print(listed)
    failures = own.failures if own else {}
    for step in ("build", "run"):
        if slugs := [slug for slug, failure in failures.items() if failure.step == step]:
            print(
                f"error: these chapters failed to {step}, so their pages show the recorded "
                f"results: {', '.join(slugs)}. The reasons are above, and on those pages."
            )
    _say_where(options)
    return FAILED if listed or failures else 0


def _say_where(options: argparse.Namespace) -> None:
    print(f"The book is at {shown(options.build_dir / 'book/index.html')}", flush=True)


def _measure_then_write(options: argparse.Namespace) -> int:
    _require_writable(options.build_dir)
    prerequisites.require(prerequisites.BOOK + prerequisites.BUILD, options.no_install)
    own = own_results.measured_here(
        record.Settings(options.build_dir, options.device, options.quick, reuse=not options.afresh)
    )
    if own is None:
        print(f"No chapter can run on this GPU. {USING_RECORDED}")
    return _write(own, options)


def _write_then_compile(options: argparse.Namespace) -> int:
    """With no GPU the pages owe nothing to the programs, which take minutes to compile."""
    print(f"There is no GPU here, so no chapter is run. {USING_RECORDED}")
    status = _write(None, options)
    print("\nYou can read it now. Compiling the chapters comes next, and Ctrl-C skips that.")
    try:
        prerequisites.require(prerequisites.BUILD, options.no_install)
        toolkit.build_chapters(options.build_dir, [chapter.slug for chapter in find_chapters()])
    finally:
        _say_where(options)
    return status


def _print_lesson(slug: str, own: OwnResults | None, options: argparse.Namespace) -> int:
    book = binding.read_book(own)
    lesson = next((page for page in book.lessons if page.name == slug), None)
    if lesson is None:
        named = ", ".join(book.evidence)
        problem = "\n".join(
            [f"--print {slug}: no such lesson could be read. Try: {named}", *book.faults]
        )
        raise CommandError(problem, BAD_USAGE)
    prerequisites.require(prerequisites.BOOK, options.no_install)
    binding.draw_figures(book, book.evidence.keys() & {slug, *lesson.borrows_from})
    lookup = Lookup(book, lesson)
    parts = [finding(lookup, lesson), *resolve(book, lesson)]
    print(f"# {lesson.label}\n\n{plain.text_of(parts)}\n")
    remarks = [f"{lookup.place(line)}: {remark}" for line, remark in review.remarks(parts)]
    for problem in (*book.faults, *book.doubts, *remarks):
        print(problem, file=sys.stderr)
    return FAILED if book.faults or book.doubts or remarks else 0


def main() -> int:
    options = _parse()
    own = own_results.in_folder(options.results) if options.results else None
    if options.print:
        return _print_lesson(options.print, own, options)
    course.require(options.course, options.no_install)
    measuring = not options.recorded and own is None
    compiling = measuring and toolkit.find_cuda_tool("nvcc") is not None
    if compiling and toolkit.has_gpu():
        return _measure_then_write(options)
    prerequisites.require(prerequisites.BOOK, options.no_install)
    if compiling:
        return _write_then_compile(options)
    if measuring:
        print(
            "No CUDA Toolkit (nvcc) was found, so no chapter is built or measured.", USING_RECORDED
        )
    return _write(own, options)
