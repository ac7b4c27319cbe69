"""Grade an exercise: its starter.cuh, or FILE.

Exit status: 0 for a pass, 1 for a fail, 77 if a required stage cannot run on this machine, and 2 if
nothing could be graded.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import sys
import time
from pathlib import Path

from ..course.exercise import Exercise, find_exercises
from ..course.project import find_chapters, shown
from ..errors import BAD_USAGE, CommandError
from ..files.text import printable
from . import progress
from .downloads.choosing import SUFFIXES
from .downloads.files import NoAnswer
from .grade import EXIT_STATUS, as_json, as_text
from .options import add_grading_options, limits_of, whole_number
from .roster import answer_in, read_answer
from .scores import Entry, Json, for_gradescope
from .stages import grade_submission

PIPE = Path("-")
LOOK_SECONDS = 0.3


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scripts/grade",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("slug", nargs="?", metavar="SLUG", help="such as coalescing, or coalescing/warm_up")
    add("file", nargs="?", type=Path, metavar="FILE", help="or a folder, or - for standard input")
    add(
        "--json", type=Path, metavar="FILE", help="also write the grade as JSON; - prints only that"
    )
    add("--gradescope", type=Path, metavar="FILE", help="also write Gradescope's results.json")
    add("--name", metavar="TEXT", help="what the feedback calls the file")
    add("--seed", type=whole_number, metavar="N", help="use the data of an earlier grading again")
    add("--list", action="store_true", help="show every exercise, and which ones you have passed")
    add("--watch", action="store_true", help="grade again each time that the file is saved")
    add_grading_options(parser)
    return parser


def _clear(report: Path | None, answer: Path) -> None:
    """Fails now, if at all, and leaves no earlier grade behind."""
    if report is None or report == PIPE:
        return
    if report.suffix.lower() in SUFFIXES or report.resolve() == answer.resolve():
        raise CommandError(f"the report would overwrite {report}. Name a .json file.", BAD_USAGE)
    report.write_bytes(b"")


def _write(report: Path | None, content: Json) -> None:
    if report == PIPE:
        print(json.dumps(content))
    elif report is not None:
        report.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def _read(given: Path, exercise: Exercise) -> tuple[str, bytes]:
    if given == PIPE:
        return "starter.cuh", sys.stdin.buffer.read()
    if not given.exists():
        raise NoAnswer(f"There is no file {given}. Give the path of your answer.")
    if not given.is_dir():
        return shown(given), read_answer(given)
    file = answer_in(given, exercise)
    return str(file.relative_to(given)), read_answer(file, given.resolve())


def _grade(exercise: Exercise, given: Path, options: argparse.Namespace) -> int:
    for report in (options.json, options.gradescope):
        _clear(report, given)
    try:
        name, content = _read(given, exercise)
    except NoAnswer as problem:
        entry = Entry("", "no_answer", problem=str(problem))
        _write(options.gradescope, for_gradescope(exercise, entry, options.points))
        raise CommandError(printable(str(problem)), BAD_USAGE) from None
    limits, use_gpu = limits_of(options), not options.no_gpu
    grade = grade_submission(exercise, options.name or name, content, limits, options.seed, use_gpu)
    entry = Entry("", grade.verdict, as_json(grade))
    _write(options.json, as_json(grade))
    _write(options.gradescope, for_gradescope(exercise, entry, options.points))
    if PIPE not in (options.json, options.gradescope):
        print(as_text(grade), flush=True)
    is_own_work = given != PIPE and not options.gradescope and given.name != "solution.cuh"
    if grade.verdict == "pass" and is_own_work:
        progress.remember_pass(exercise)
    return EXIT_STATUS[grade.verdict]


def _content(given: Path, exercise: Exercise) -> bytes:
    """Empty while an editor is replacing the file."""
    try:
        return _read(given, exercise)[1]
    except (NoAnswer, OSError):
        return b""


def _watch(exercise: Exercise, given: Path, options: argparse.Namespace) -> int:
    """Ends at Ctrl-C, with the status of the last grade."""
    if given == PIPE:
        raise CommandError("--watch needs a file. Name one in place of -.", BAD_USAGE)
    graded = _content(given, exercise)
    status = _grade(exercise, given, options)
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            print(f"\nWatching {shown(given)}. Ctrl-C ends it.\n", file=sys.stderr, flush=True)
            while (saved := _content(given, exercise)) in (graded, b""):
                time.sleep(LOOK_SECONDS)
            graded = saved
            try:
                status = _grade(exercise, given, options)
            except CommandError as error:
                print(f"error: {error}", file=sys.stderr)
                status = error.code
    return status


def main() -> int:
    parser = _parser()
    options = parser.parse_intermixed_args()
    if not options.slug and not options.list:
        parser.error("name an exercise as SLUG. --list shows them")
    try:
        if options.list:
            chapters = find_chapters([options.slug.partition("/")[0]] if options.slug else [])
            exercises = find_exercises([], options.exercises)
            print(progress.listing([each for each in exercises if each.chapter in chapters]))
            return 0
        (exercise,) = find_exercises([options.slug], options.exercises)
        given = options.file or exercise.file("starter.cuh")
        return (_watch if options.watch else _grade)(exercise, given, options)
    except OSError as error:
        # Status 1 would read as a fail.
        raise CommandError(str(error), BAD_USAGE) from None
