"""Merge a term's gradebooks into one table, or into the file that Canvas or Moodle imports.

Where a student has no mark, the cell is empty. docs/grading_a_class.md has the rest.

Exit status: 0 if every row found its student, 1 if some did not, and 2 if nothing was written.
"""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from ...course.project import shown
from ...errors import BAD_USAGE, FAILED, CommandError
from ...files.text import printable
from ...files.writing import write_whole
from . import tables
from .exports import Export, read_export
from .marks import GRADEBOOK, gradebooks_at, points_of, read_marks
from .people import Matcher, Person


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scripts/merge_grades",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("grades", nargs="+", type=Path, metavar="GRADES", help="gradebooks, or folders of them")
    add("--out", type=Path, required=True, metavar="FILE", help="the CSV file to write")
    exports = parser.add_mutually_exclusive_group()
    for option, effect in [
        ("--canvas", "write what Canvas imports, given the gradebook that it exported"),
        ("--moodle", "write what Moodle imports, given the gradebook that it exported"),
        ("--roster", "write the table, with a row for everyone in either platform's export"),
    ]:
        exports.add_argument(option, type=Path, metavar="EXPORT", help=effect)
    for option, form, effect in [
        ("--column", "SLUG=TITLE", "the platform's assignment for an exercise"),
        ("--match", "STUDENT=WHO", "the email address, ID or name of a gradebook's student"),
    ]:
        add(option, action="append", default=[], metavar=form, help=f"{effect}; may be repeated")
    return parser


def _pairs(option: str, given: Sequence[str], known: Collection[str], what: str) -> dict[str, str]:
    pairs = {}
    for text in given:
        # Either side may have an = of its own.
        name = max((name for name in known if text.startswith(f"{name}=")), key=len, default="")
        if not name or not text[len(name) + 1 :].strip():
            raise CommandError(
                f"{option} '{text}' needs {what} as the gradebooks have it, then =, then a value.",
                BAD_USAGE,
            )
        pairs[name] = text[len(name) + 1 :].strip()
    return pairs


def _protect(out: Path, inputs: Sequence[Path]) -> None:
    is_a_gradebook = out.name == GRADEBOOK and out.with_name("exercise.txt").exists()
    if is_a_gradebook or out.is_dir() or out.resolve() in map(Path.resolve, inputs):
        raise CommandError(f"--out would overwrite {out}. Name a new .csv file.", BAD_USAGE)


def _summary(people: Sequence[Person], exercise: str, out_of: float) -> str:
    whys = Counter(tables.outcome(person, exercise)[1] for person in people)
    marks = whys.pop("", 0)
    lacking = "".join(f", {count} {why}" for why, count in sorted(whys.items()))
    return f"{exercise}, out of {out_of:g}: {marks} marked{lacking}"


def _import_notes(export: Export, columns: Mapping[str, int | None]) -> list[str]:
    notes = []
    for exercise, column in columns.items():
        if column is None:
            notes.append(f"{exercise} is a new column. To fill an existing one, give --column.")
        elif kept := [p for p in export.people if tables.kept_mark(p, exercise, column)]:
            names = "; ".join(map(str, kept))
            notes.append(f"{exercise}: these have no mark here, and keep the export's: {names}.")
    return notes


def _merge(options: argparse.Namespace) -> int:
    books = gradebooks_at(options.grades)
    platform = "canvas" if options.canvas else "moodle" if options.moodle else None
    exported = options.canvas or options.moodle or options.roster
    if options.column and not platform:
        raise CommandError("--column is for an import. Add --canvas or --moodle.", BAD_USAGE)
    _protect(options.out, [*books, *filter(None, [exported])])
    marks = [mark for book in books for mark in read_marks(book)]
    points = points_of(marks)
    export = read_export(exported, platform) if exported else None
    matcher = Matcher(export.people if export else None)
    matcher.match(marks, _pairs("--match", options.match, {m.student for m in marks}, "a student"))

    if export and platform:
        titles = _pairs("--column", options.column, points, "an exercise")
        columns = tables.columns_for(export, points, titles)
        people, text = export.people, tables.for_import(export, points, columns)
        notes, fate = _import_notes(export, columns), "is left out"
    else:
        people = [person for person in matcher.people if person.marks or person.exported]
        people.sort(key=lambda person: person.name.casefold())
        text, notes, fate = tables.table(people, list(points)), [], "has a row of its own"
        if not export and len({mark.who.platform for mark in marks}) > 1:
            notes = ["These rows come from different sources. --roster joins more of them."]
    options.out.parent.mkdir(parents=True, exist_ok=True)
    write_whole(options.out, text)

    lines = [*(_summary(people, *exercise) for exercise in points.items()), *notes]
    if matcher.problems:
        lines.append(f"Each of these {fate}. Say who it is with --match STUDENT=WHO:")
        lines += [f"  {problem}" for problem in matcher.problems]
    if disagreements := tables.disagreements(people, list(points)):
        lines.append("These get no mark. Delete the row that should not count, or grade again:")
        lines += [f"  {problem}" for problem in disagreements]
    print(printable("\n".join([*lines, f"Wrote {shown(options.out)}, with {len(people)} rows."])))
    return FAILED if matcher.problems or disagreements else 0


def main() -> int:
    options = _parser().parse_intermixed_args()
    try:
        return _merge(options)
    except OSError as error:
        # Status 1 would say that the file was written.
        raise CommandError(str(error), BAD_USAGE) from None
