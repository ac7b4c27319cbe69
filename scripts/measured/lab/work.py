"""A student's work on one chapter. It has a folder of its own, and the course is only read.

The folder names each file as the course does, which is how the class grader finds an answer.
"""

from __future__ import annotations

import json
import re
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

from ..book.listings import listing, regions, without_marks
from ..course.exercise import Exercise, exercises_of
from ..course.project import ROOT, Chapter, shown
from ..errors import CommandError
from ..files.text import decoded
from ..files.writing import copy_writable, replacing_file, write_whole

FOLDER = "my-labs"


def default_folder() -> Path:
    """Inside the course, a notebook may lie in the book's folder, which each binding replaces."""
    return (ROOT if Path.cwd().is_relative_to(ROOT) else Path.cwd()) / FOLDER


def _read(path: Path) -> str:
    return decoded(path.read_bytes())


def _save(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, text)


@dataclass(frozen=True)
class Work:
    chapter: Chapter
    folder: Path

    def __post_init__(self) -> None:
        place = self.folder.resolve()
        if place == ROOT or place.is_relative_to(ROOT / "chapters"):
            raise CommandError(f"{self.folder} holds the course's own files. Name another folder.")

    def mine(self, of_course: Path) -> Path:
        """Where the student's version of a file is kept."""
        return self.folder / of_course.relative_to(ROOT)

    def results(self, is_edited: bool) -> Path:
        """Changed kernels are not those that the lesson describes, so their results stay apart."""
        return self.folder / ("edited" if is_edited else "results") / f"{self.chapter.slug}.csv"

    def _current(self, source: Path) -> Path:
        return self.mine(source) if self.mine(source).is_file() else source

    def _sources(self) -> list[Path]:
        return sorted([*self.chapter.folder.glob("*.[ch]*"), *self.chapter.folder.glob("*.py")])

    def _source(self, name: str, region: str) -> Path:
        for source in self._sources():
            if source.name == name and region in regions(_read(source)):
                return source
        raise CommandError(
            f"this chapter has no piece '{region}' in {name}. Put the cell's first line back as it "
            "was, or take the notebook and the course from the same copy of the book."
        )

    def original(self, name: str, region: str) -> str:
        return listing(f"{self.chapter.folder.name}/{self._source(name, region).name}", region).text

    def save_kernel(self, name: str, region: str, code: str) -> bool:
        """Gives whether it differs from the book's."""
        source = self._source(name, region)
        books, text = _read(source), _read(self._current(source))
        if region not in regions(text):
            raise CommandError(
                f"{self.mine(source)} has lost its lines '//! [{region}]'. "
                "Move that file away, and run the cells again."
            )
        code = without_marks(f"{decoded(code.encode()).rstrip()}\n")
        is_changed = code.strip() != self.original(name, region).strip()
        place = regions(text)[region]
        piece = code if is_changed else books[regions(books)[region]]
        text = text[: place.start] + piece + text[place.stop :]
        if text == books:
            self.mine(source).unlink(missing_ok=True)
        else:
            _save(self.mine(source), text)
        return is_changed

    def changed_files(self) -> list[str]:
        return [source.name for source in self._sources() if self.mine(source).is_file()]

    def cell_at(self, name: str, line: int) -> tuple[str, int] | None:
        """The changed piece that has this line of a file, and the line's number in its cell."""
        for source in (source for source in self._sources() if source.name == name):
            books, text = _read(source), _read(self._current(source))
            for region, place in reversed(regions(text).items()):
                first, last = (text.count("\n", 0, at) for at in (place.start, place.stop))
                is_changed = text[place] != books[regions(books).get(region, slice(0))]
                if first < line <= last and is_changed:
                    return region, line - first + 1
        return None

    def save_answer(self, exercise: Exercise, code: str) -> Path:
        """An earlier answer's reports go, so that none is taken for this one's."""
        starter = exercise.file("starter.cuh")
        answer, untouched = self.mine(starter), _read(starter).split()
        # As when a fresh copy of the notebook is run where an earlier one was solved.
        if code.split() == untouched and answer.exists() and _read(answer).split() != untouched:
            earlier = self.folder / "earlier" / f"{exercise.slug}.cuh"
            _save(earlier, _read(answer))
            print(f"This is the untouched starter. Your earlier answer is now {shown(earlier)}.")
        _save(answer, code)
        for report in self.reports(exercise):
            report.unlink(missing_ok=True)
        return answer

    def save_program(self, name: str, code: str) -> Path:
        if not re.fullmatch(r"\w[\w-]*\.cu", name):
            raise CommandError("give the program a plain name, as in '%%program mine.cu'.")
        # Where the class grader takes no program for an answer.
        path = self.mine(self.chapter.folder) / "programs" / name
        _save(path, code)
        return path

    def reports(self, exercise: Exercise) -> tuple[Path, Path]:
        """They quote code. Beside a starter, the class grader would take that for lost work."""
        place = exercise.folder.relative_to(self.chapter.folder)
        folder = self.mine(self.chapter.folder) / "grades" / place
        return folder / "grade.json", folder / "feedback.txt"

    def save_reports(self, exercise: Exercise, as_json: str) -> None:
        texts = as_json, f"{json.loads(as_json)['feedback']}\n"
        for path, text in zip(self.reports(exercise), texts):
            _save(path, text)

    def assemble(self, top: Path) -> Path:
        """Makes `top` a course of this one chapter, as edited. Gives the chapter's folder there."""
        folder = top / self.chapter.folder.relative_to(ROOT)
        shutil.rmtree(folder, ignore_errors=True)
        for source in self._sources():
            copy_writable(self._current(source), folder / source.name)
        if not (top / "common").exists():
            (top / "common").symlink_to(ROOT / "common")
        return folder

    def pack(self) -> tuple[Path, list[str]]:
        """An archive of all the work on this chapter, and the names in it."""
        files = [self.results(False), self.results(True)]
        files += sorted(self.mine(self.chapter.folder).rglob("*"))
        named = {f"{FOLDER}/{f.relative_to(self.folder)}": f for f in files if f.is_file()}
        if not named:
            raise CommandError(
                "there is nothing to keep yet. Run the chapter or an exercise first."
            )
        # With no file for an exercise, the class grader would try another in its place.
        for starter in (each.file("starter.cuh") for each in exercises_of(self.chapter)):
            named.setdefault(f"{FOLDER}/{starter.relative_to(ROOT)}", starter)
        archive = self.folder / f"{self.chapter.slug}-lab.zip"
        with replacing_file(archive) as draft, zipfile.ZipFile(draft, "w") as packed:
            for name, file in named.items():
                packed.writestr(name, file.read_bytes(), zipfile.ZIP_DEFLATED)
        return archive, list(named)
