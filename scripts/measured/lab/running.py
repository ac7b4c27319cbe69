"""Building and running the student's version of a chapter: on the GPU, or on the emulator."""

from __future__ import annotations

import re
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..book.program import is_emulated, nvcc_line
from ..course.exercise import OLDEST_GPU, Capability
from ..course.project import ROOT, shown
from ..errors import BAD_USAGE, NO_GPU
from ..grader import on_gpu
from ..results import code_hash
from ..setup import toolkit
from . import commands
from .work import Work

_PLACE = re.compile(r"(?:[^\s:(]*/)?(\w+\.cuh?)(?:\((\d+)\)|:(\d+)(?::\d+)?)")


class Runner:
    def __init__(self, work: Work) -> None:
        self.work, self.chapter = work, work.chapter
        self._scratch = tempfile.TemporaryDirectory(prefix="lab-")
        self.top = Path(self._scratch.name).resolve()
        self._built = b""
        # The line leaves the chapter's number to the shell, and no shell runs it here.
        folder = f"chapters/{self.chapter.folder.name}/"
        self.nvcc_line = re.sub(r"chapters/[^/ ]+/", folder, nvcc_line(self.chapter))
        self.nvcc = toolkit.find_cuda_tool("nvcc") or ""
        self.gpu = on_gpu.first_gpu()
        self.is_emulated = is_emulated(self.chapter)

    def obstacle(self, to_any_program: bool = False) -> str:
        """Why this machine cannot time the chapter, if it cannot."""
        only = None if to_any_program else re.search(r"code=sm_(\d+)(a?)", self.nvcc_line)
        needed = Capability(int(only[1]), bool(only[2])) if only else OLDEST_GPU
        if self.gpu is None:
            return "There is no GPU here." + (f" This chapter needs {needed}." if only else "")
        if not needed.is_met_by(self.gpu.capability):
            return f"This chapter needs {needed}, and here is the {self.gpu.name}."
        if not self.nvcc:
            return f"The {self.gpu.name} is here, but the CUDA Toolkit's nvcc is not."
        return ""

    def current_hash(self) -> str:
        return code_hash.code_hash(self.work.assemble(self.top))

    def is_edited(self) -> bool:
        """Comments and layout do not count."""
        return self.current_hash() != code_hash.code_hash(self.chapter.folder)

    def _in_students_terms(self, line: str) -> str:
        def place(found: re.Match[str]) -> str:
            cell = self.work.cell_at(found[1], int(found[2] or found[3]))
            return f"cell '{cell[0]}', line {cell[1]}" if cell else found[0]

        return _PLACE.sub(place, line.replace(f"{self.top}/", ""))

    def _run(self, *command: str | Path) -> int:
        return commands.run(command, self.top, self._in_students_terms)

    def _build(self) -> bool:
        """With the chapter's own nvcc line, which compiles for this card alone."""
        folder = self.work.assemble(self.top)
        sources = b"\0".join(path.read_bytes() for path in sorted(folder.iterdir()))
        if sources == self._built:
            return True
        words = shlex.split(self.nvcc_line)[1:]
        # The results file then says which code it measured, as after a build with CMake.
        flags = " ".join(word for word in words if word.startswith(("-O", "-arch", "arch=")))
        code_hash.write_header(str(folder), str(self.top / "measured_build.h"), flags)
        print(f"Compiling, which can take a minute or two:\n  {self.nvcc_line}\n", flush=True)
        self._built = sources if self._run(self.nvcc, *words) == 0 else b""
        return bool(self._built)

    def measure(self, arguments: Sequence[str]) -> None:
        if not self._build():
            print("\nIt does not compile. Mend the cell, run it, and then run this one again.")
            return
        results = self.work.results(self.is_edited())
        results.parent.mkdir(parents=True, exist_ok=True)
        # A figure needs every experiment.
        is_whole = not {word.partition("=")[0] for word in arguments} & {
            *("--only", "--check", "--list", "--help", "-h")
        }
        saving = ["--csv", str(results)] if is_whole else []
        status = self._run(self.top / self.chapter.slug, *arguments, *saving)
        if status == NO_GPU:
            print("\nThis GPU cannot run the chapter, so the figures are the recorded ones.")
        elif status not in (0, BAD_USAGE):
            print("\nThe run failed, for the reason above, so it has no results.")
        elif status == 0 and is_whole:
            print(f"The figures below are now drawn from {shown(results)}. Run their cells.")

    def emulate(self, arguments: Sequence[str]) -> None:
        print(
            "The emulator is checking the kernels. Its first run can take a minute.\n", flush=True
        )
        folder = self.work.assemble(self.top)
        if self._run(*commands.script("emulate"), folder, *arguments) != 0:
            print("\nThe run failed, for the reason above.")

    def run_program(self, source: Path) -> None:
        """A whole program of the student's, which may include the chapter's headers."""
        includes = [f"-I{self.work.assemble(self.top)}", f"-I{ROOT}"]
        if self.obstacle(to_any_program=True):
            emulate = [*commands.script("emulate"), *includes, source.name]
            commands.run(emulate, source.parent, self._in_students_terms)
            return
        program = self.top / "program"
        build = [self.nvcc, "-std=c++17", "-O3", "-arch=native", *includes, source.name]
        if commands.run([*build, "-o", program], source.parent) == 0 and (
            status := self._run(program)
        ):
            print(f"\nThe program ended with status {status}.")
