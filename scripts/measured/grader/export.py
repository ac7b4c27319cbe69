"""Write a copy of the course for students: all that the book and the grader need, and no solutions.

The copy has no git history either, since the solutions are in it.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..course.exercise import Exercise, add_private_option, find_exercises
from ..course.project import FOLDERS, ROOT, shown, with_headers
from ..course.tracked import MANIFEST, TOP_FILES, Tracked, files_in_place, matches, write_tree
from ..errors import BAD_USAGE, CommandError
from ..files.text import decoded
from ..files.writing import replacing_folder

ANSWERS = "answers"
MOST_NAMED = 10
_SECRET = (ANSWERS, "solution*")
# An exercise's files are chosen one by one. The grader's tests make answers out of the solutions.
_LEFT_OUT = (*_SECRET, "exercise", "test_grade*.py")


def _has_part(name: Path, patterns: Iterable[str]) -> bool:
    return any(matches(part, patterns) for part in name.parts)


def _is_for_students(name: Path) -> bool:
    if name.as_posix() in TOP_FILES:
        return True
    if len(name.parts) == 1:
        return matches(name.name, ["LICENSE*"])
    in_exercises = name.parts[0] == "chapters" and name.parts[2:3] == ("exercises",)
    return name.parts[0] in FOLDERS and not in_exercises and not _has_part(name, _LEFT_OUT)


def course_files(files: Iterable[Path]) -> dict[Path, Path]:
    """Those that students get, by their names in the copy. It leaves out the exercises."""
    named = {file.relative_to(ROOT): file for file in files}
    return {name: file for name, file in named.items() if _is_for_students(name)}


def _sources_of(exercise: Exercise, names: Iterable[str]) -> set[Path]:
    """The real paths of these files of the exercise, and of all that they include."""
    sources = [exercise.file(name) for name in names]
    for source in (source for source in sources if not source.is_file()):
        raise CommandError(f"{shown(source)} is missing. Every exercise needs one.", BAD_USAGE)
    return {file.resolve() for source in sources for file in with_headers(source)}


def _refuse_solved_starter(exercise: Exercise) -> None:
    def words(file: Path) -> list[str]:
        return decoded(file.read_bytes()).split()

    starter, solution = exercise.file("starter.cuh"), exercise.file("solution.cuh")
    if solution.exists() and words(solution) == words(starter):
        raise CommandError(f"{shown(starter.parent)} gives its solution away. Restore the starter.")


def exercise_files(exercise: Exercise, tracked: Tracked) -> dict[Path, Path]:
    """What it takes to grade an answer, by their names in a copy, where no exercise is private."""
    folder, place = exercise.folder, replace(exercise, private_folder=None).folder
    needed = _sources_of(exercise, ["starter.cuh", "check.cu"])
    needed.add(exercise.file("exercise.ini").resolve())
    _refuse_solved_starter(exercise)
    own = [file for file in folder.rglob("*") if file.resolve() in needed]
    borrowed = needed - {file.resolve() for file in own}
    for file in (file for file in borrowed if not file.is_relative_to(ROOT)):
        raise CommandError(
            f"{exercise.slug} includes {file}, which a copy would lack. Move it into {folder}.",
            BAD_USAGE,
        )
    names = [file.relative_to(folder) for file in own]
    for name in (*names, *(file.relative_to(ROOT) for file in borrowed)):
        if _has_part(name, _SECRET):
            raise CommandError(
                f"{shown(folder)} gives its solution away: the starter or the check includes "
                f"{name}. Move what they need into problem.hpp."
            )
    for file in borrowed if exercise.private_folder else (*own, *borrowed):
        tracked.require(file)
    return {
        **{file.relative_to(ROOT): file for file in borrowed},
        **{place.relative_to(ROOT) / name: folder / name for name in names},
    }


def _say_what_is_left_out(tracked: Tracked, exercises: Iterable[Exercise]) -> None:
    if not tracked.remedy:
        print(f"With no git and no {MANIFEST} here, a stray file looks like part of the course.")
    names = [exercise.folder.relative_to(ROOT) for exercise in exercises]
    names += sorted(course_files(files_in_place() - tracked.files))
    if names:
        print(f"Left out, as not tracked. To take one in, {tracked.remedy}:")
        print("\n".join(f"  {name}" for name in names[:MOST_NAMED]))
    if len(names) > MOST_NAMED:
        print(f"  and {len(names) - MOST_NAMED} more")


def write_copy(folder: Path, private_folder: Path | None = None) -> list[Exercise]:
    """Gives the exercises that the copy has."""
    tracked, found = Tracked.read(), find_exercises(private_folder=private_folder)
    exercises = [e for e in found if e.private_folder or e.file("exercise.ini") in tracked.files]
    files = course_files(tracked.files)
    for exercise in exercises:
        files.update(exercise_files(exercise, tracked))
    write_tree(folder, files)
    return exercises


def export(target: Path, private_folder: Path | None = None) -> list[Exercise]:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise CommandError(f"{target} is there already. Name a new or empty folder.", BAD_USAGE)
    copied = [ROOT / name for name in FOLDERS] + ([private_folder] if private_folder else [])
    if any(target.resolve().is_relative_to(folder.resolve()) for folder in copied):
        raise CommandError(f"{target} is inside what is copied. Name another folder.", BAD_USAGE)
    with replacing_folder(target.resolve()) as draft:
        exercises = write_copy(draft, private_folder)
    _say_what_is_left_out(Tracked.read(), [e for e in find_exercises() if e not in exercises])
    return exercises


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/export_course", description=__doc__)
    parser.add_argument("target", type=Path, metavar="DIR", help="a new or empty folder")
    add_private_option(parser)
    options = parser.parse_args()
    exercises = export(options.target, options.exercises)
    print(f"Wrote {options.target}, with {len(exercises)} exercises and no solutions.")
    if private := [exercise.slug for exercise in exercises if exercise.private_folder]:
        print(f"From {options.exercises}, it has {', '.join(private)}.")
    return 0
