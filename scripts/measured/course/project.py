"""Where things are in the repository, and which chapters it has."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import BAD_USAGE, CommandError

ROOT = Path(__file__).resolve().parents[3]
DEFAULT_BUILD = ROOT / "build"
REFERENCE_GPU = "h100"
# Named one by one: the student copy takes these, and must not take submissions or grades.
FOLDERS = (
    *("chapters", "cmake", "common", "docs", "emulator"),
    *("grader", "projects", "scripts", "tests"),
)
_INCLUDE = re.compile(rb'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)


@dataclass(frozen=True)
class Chapter:
    number: int
    slug: str
    folder: Path

    def file(self, suffix: str) -> Path:
        return self.folder / f"{self.slug}{suffix}"

    def recorded(self, gpu: str = REFERENCE_GPU) -> Path:
        """The results file of a recorded GPU. Its tool output is the folder of the same name."""
        return self.folder / "results" / f"{gpu}.csv"


def find_chapters(slugs: Sequence[str] = ()) -> list[Chapter]:
    """The named chapters, or all of them, in the book's order."""
    names = (
        re.fullmatch(r"(\d+)-(\w+)", path.parent.name)
        for path in ROOT.glob("chapters/*/CMakeLists.txt")
    )
    chapters = [
        Chapter(int(name[1]), name[2], ROOT / "chapters" / name[0]) for name in names if name
    ]
    chapters.sort(key=lambda chapter: chapter.number)
    known = [chapter.slug for chapter in chapters]
    for slug in slugs:
        if slug not in known:
            raise CommandError(
                f"there is no chapter '{slug}'. Choose from: {', '.join(known)}.", BAD_USAGE
            )
    return [chapter for chapter in chapters if not slugs or chapter.slug in slugs]


def include_folders() -> list[Path]:
    """With these, a test or an answer includes a chapter's header without the chapter's number."""
    return [ROOT, *sorted(ROOT.glob("chapters/*"))]


def include_flags() -> list[str]:
    return [f"-I{folder}" for folder in include_folders()]


def with_headers(source: Path) -> list[Path]:
    """`source`, and every header of the project that it includes."""
    folders = include_folders()
    files = [source]
    for file in files:
        for name in map(os.fsdecode, _INCLUDE.findall(file.read_bytes())):
            paths = (folder / name for folder in [file.parent, *folders])
            header = next((path.resolve() for path in paths if path.is_file()), None)
            if header and header not in files:
                files.append(header)
    return files


def shown(path: Path) -> str:
    """A path for a message: relative if it is under the current folder."""
    try:
        return str(path.relative_to(Path.cwd()))
    except ValueError:
        return str(path)
