"""A student's file, copied to where it is built."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..course.project import ROOT
from ..emulator.outcome import Place
from .notes import Note

LARGEST_BYTES = 1 << 20
MOST_MESSAGE_LINES = 30
# The feedback counts the lines of the file that was handed in.
_LINE_DIRECTIVE = re.compile(
    r'^[ \t]*#[ \t]*(?:line[ \t]+)?\d+(?:[ \t]+".*"[ \t\d]*)?$', re.MULTILINE
)
_UNDECLARED = re.compile(
    r"""error: (?:identifier )?['"](\w+)['"] (?:was not decl|is undef|has not)"""
)


class DoesNotCompile(Exception):
    def __init__(self, note: Note) -> None:
        super().__init__(note.text)
        self.note = note


class Unavailable(Exception):
    """This machine cannot do something. The message says what it lacks."""


def _headers_of_helpers() -> dict[str, str]:
    declaration = r"^(?:#define |class |(?:__device__ )?inline [\w:]+ )(\w+)"
    return {
        name: header
        for header in ("buffer.cuh", "check.cuh", "grid.cuh")
        for name in re.findall(
            declaration, (ROOT / "common" / header).read_text("utf-8"), re.MULTILINE
        )
    }


@dataclass(frozen=True)
class Submission:
    name: str  # As the student knows the file.
    text: str
    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / "submission.cuh"

    @property
    def unit(self) -> Path:
        return self.folder / "unit.cu"

    def write(self) -> None:
        if len(self.text) > LARGEST_BYTES or "\0" in self.text:
            raise DoesNotCompile(Note("This is not source code: it is not text, or is over 1 MiB."))
        self.path.write_text(_LINE_DIRECTIVE.sub("", self.text) + "\n", encoding="utf-8")
        self.unit.write_text(f'#include "{self.path.name}"\n', encoding="utf-8")

    def note(self, text: str, file: Path | None, line: int) -> Note:
        """A note on a line, which may be in a header of the book."""
        if file is None:
            return Note(text)
        if file.name == self.path.name:
            return Note(text, line)
        return Note(f"{file.name}:{line}: {text}")

    def note_at(self, text: str, place: Place | None) -> Note:
        return self.note(text, place.file, place.line) if place else Note(text)

    def refuse_solutions(self, included: Iterable[Path]) -> None:
        if any(file.name == "solution.cuh" for file in included):
            raise DoesNotCompile(Note("It includes a model answer."))

    def _lines_for_helpers(self, said: str) -> list[str]:
        """What the file lacks, if the compiler has missed one of the book's helpers."""
        headers = _headers_of_helpers()
        if not headers.keys() & set(_UNDECLARED.findall(said)):
            return []
        used = {headers[word] for word in re.findall(r"\w+", self.text) if word in headers}
        needed = [
            *(f'#include "common/{name}"' for name in sorted(used)),
            "using namespace measured;",
        ]
        present = [line.strip() for line in self.text.splitlines()]
        missing = [f"    {line}" for line in needed if line not in present]
        heading = "It uses the book's helpers. Put these lines at the top of the file:"
        return [heading, *missing, "The compiler said:"] if missing else []

    def compiler_error(self, said: str) -> DoesNotCompile:
        """A compiler's or a linker's complaint, in the student's terms."""
        if missing := re.search(r"undefined reference to [`'](.*)'", said):
            text = f"{missing[1]} is not defined. Keep the starter's names and parameters."
            return DoesNotCompile(Note(text))
        if "multiple definition of `main'" in said:
            return DoesNotCompile(Note("It defines main. Leave that out: the grader has its own."))
        said = said.replace(f"{self.folder}/", "").replace(f"{ROOT}/", "")
        first = re.search(rf"{self.path.name}[:(](\d+)[\d:)]*:? (?:fatal )?error", said)
        lines = [
            line[:300].replace(self.path.name, self.name)
            for line in said.splitlines()
            if line.strip() and self.unit.name not in line
        ]
        text = "\n".join([*self._lines_for_helpers(said), *lines[:MOST_MESSAGE_LINES]])
        return DoesNotCompile(Note(text, int(first[1]) if first else None))


@contextmanager
def submitted(name: str, text: str) -> Iterator[Submission]:
    """Written into a folder that goes when the block ends."""
    with tempfile.TemporaryDirectory(prefix="grade-") as folder:
        submission = Submission(name, text, Path(folder).resolve())
        submission.write()
        yield submission
