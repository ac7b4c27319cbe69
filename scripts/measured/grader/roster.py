"""Finding the students in a folder or a download of submissions, and each one's answer."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path, PurePosixPath

from ..course.exercise import Exercise
from ..errors import BAD_USAGE, CommandError
from ..files.text import printable
from .downloads import canvas, gradescope, moodle
from .downloads.archives import Opener, files_in_download
from .downloads.choosing import STARTER, choose
from .downloads.files import (
    ANSWER_BYTES,
    File,
    Item,
    files_at,
    items_among,
    items_in,
    read_from_disk,
)
from .downloads.student import Identity, Student


def answer_in(handed_in: Path, exercise: Exercise) -> Path:
    """The answer in a file or a folder. Only `read_answer` opens a path into an archive."""
    if not handed_in.is_dir():
        return handed_in.parent / choose(files_at(handed_in, None), exercise).path
    # In a student's own copy, the starter that the others would be compared with is the answer.
    folder, starter = handed_in.resolve(), exercise.file(STARTER).resolve()
    if starter.is_relative_to(folder):
        return handed_in / starter.relative_to(folder)
    return handed_in / choose(files_at(handed_in, folder), exercise).path


def read_answer(file: Path, within: Path | None = None) -> bytes:
    """Enough of the file to grade it, or to see that it is too large. `within` is a real path."""
    for archive in filter(Path.is_file, file.parents):
        for member in Opener().opened(files_at(archive, within)):
            if archive.parent / member.path == file:
                return member.read(ANSWER_BYTES)
    return read_from_disk(file, within, ANSWER_BYTES)


def answer_of(student: Student, exercise: Exercise) -> tuple[PurePosixPath, bytes]:
    # Gradescope's students saw their folder graded as `answer_in` reads it, so keep to that.
    trusts_the_name = student.identity.platform not in ("canvas", "moodle")
    file = choose(student.files, exercise, trusts_the_name)
    return file.path, file.read(ANSWER_BYTES)


def _plain_names(items: Sequence[Item]) -> list[str]:
    stems = [item.name if item.is_folder else Path(item.name).stem for item in items]
    # ada.cu and ada.cuh are told apart by their whole names.
    uses = Counter(n.casefold() for item, stem in zip(items, stems) for n in {stem, item.name})
    names = [stem if uses[stem.casefold()] == 1 else i.name for i, stem in zip(items, stems)]
    # ada.tar.gz and ada.cuh.txt have two endings.
    short = [
        name if name == item.name else re.sub(r"(?i)\.(tar|cuh?)$", "", name)
        for item, name in zip(items, names)
    ]
    uses = Counter(n.casefold() for pair in zip(names, short) for n in set(pair))
    return [brief if uses[brief.casefold()] == 1 else name for name, brief in zip(names, short)]


def _fit_for_a_folder(text: str, most_bytes: int) -> str:
    text = re.sub(r'[\t\n/\\:*?"<>|]', "_", printable(unicodedata.normalize("NFC", text)))
    return text.encode()[:most_bytes].decode(errors="ignore").strip(". ")


def _label(who: Identity) -> str:
    """The ID is always in it, so that a namesake who hands in later changes nobody's folder."""
    name, mark = _fit_for_a_folder(who.name, 120), _fit_for_a_folder(who.id or who.email, 80)
    return f"{name} ({mark})" if name and mark else name or mark


def _from_a_platform(
    items: Sequence[Item], no_install: bool
) -> tuple[list[tuple[Identity, list[File]]], list[Item]]:
    """Looks inside a folder that only wraps the download, too."""
    known, strays = gradescope.sort_out(items, no_install)
    for platform in (moodle.sort_out, canvas.sort_out):
        if not known:
            known, strays = platform(strays)
    if not known and len(items) == 1 and items[0].is_folder:
        inner = _from_a_platform(items[0].inside(), no_install)
        return inner if inner[0] else ([], strays)
    return known, strays


def _items(submissions: Path) -> list[Item]:
    if submissions.is_dir():
        return items_in(submissions)
    if not submissions.is_file():
        raise CommandError(
            f"there is no folder {submissions}. Name the submissions' folder or zip file.",
            BAD_USAGE,
        )
    return items_among(files_in_download(submissions))


def _unwrapped(items: list[Item]) -> list[Item]:
    """Zipping a class's folder puts that folder on top. A class of one has its student there."""
    inside = items[0].inside() if len(items) == 1 and items[0].is_folder else []
    is_a_class = len(inside) > 1 and not {STARTER, "chapters"} & {item.name for item in inside}
    return inside if is_a_class else items


def students_in(submissions: Path, plain: bool = False, no_install: bool = False) -> list[Student]:
    """Only hidden files and an archive's clutter are passed over. All else is some student's."""
    items = _items(submissions)
    known, strays = ([], items) if plain else _from_a_platform(items, no_install)
    if not known and not strays:
        raise CommandError(
            f"{submissions} is empty. It needs a file or a folder for each student.", BAD_USAGE
        )
    if not known and submissions.is_dir():
        names = _plain_names(strays)
        return [Student(name, item.files, Identity()) for name, item in zip(names, strays)]
    strays = strays if known else _unwrapped(strays)
    wanted = [(_label(who), files, who) for who, files in known]
    for name, item in zip(_plain_names(strays), strays):
        wanted.append((_fit_for_a_folder(name, 200), item.files, Identity()))
    students: dict[str, Student] = {}
    for label, files, who in wanted:
        choices = (f"{label or 'student'} {n}".removesuffix(" 1") for n in count(1))
        name = next(choice for choice in choices if choice.casefold() not in students)
        students[name.casefold()] = Student(name, files, who)
    return [students[name] for name in sorted(students)]
