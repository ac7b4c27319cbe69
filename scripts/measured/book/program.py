"""What a chapter's program says of itself in its opening comment: how to read it and to run it."""

from __future__ import annotations

import re
from itertools import takewhile
from pathlib import Path

from ..course.project import ROOT, Chapter, shown
from ..errors import CommandError

MAP_HEADING = "Read in this order:"
SOURCE_SUFFIXES = (".cuh", ".cu", ".hpp", ".h", ".cpp", ".py")


def _source(chapter: Chapter) -> str:
    return chapter.file(".cu").read_text(encoding="utf-8-sig")


def _opening_comment(chapter: Chapter) -> list[str]:
    """Its lines, without their slashes."""
    lines = takewhile(lambda line: line.startswith("//"), _source(chapter).splitlines())
    return [line[2:].rstrip() for line in lines]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _map(chapter: Chapter) -> dict[Path, str] | None:
    """Each file that the map names, with its description, or None if there is no map."""
    comment = _opening_comment(chapter)
    words = [line.strip() for line in comment]
    if MAP_HEADING not in words:
        return None
    first = words.index(MAP_HEADING) + 1
    lines = list(takewhile(bool, comment[first:]))
    here = {path.name: path for path in chapter.folder.iterdir() if path.is_file()}
    here |= {f"common/{path.name}": path for path in (ROOT / "common").iterdir()}
    described: dict[Path, str] = {}
    for number, line in enumerate(lines, first + 1):
        if _indent(line) > _indent(lines[0]):
            described[next(reversed(described))] += f" {line.strip()}"
            continue
        name, *description = line.split()
        place = f"{shown(chapter.file('.cu'))}:{number}"
        if name not in here:
            raise CommandError(
                f"{place}: the map names '{name}', which is no file of this folder. Correct the "
                "name, indent the line if it goes on from the last, or end the map with a bare //."
            )
        if here[name] in described:
            raise CommandError(f"{place}: the map names {name} twice. Remove one.")
        described[here[name]] = " ".join(description)
    return described


def reading_order(chapter: Chapter) -> dict[Path, str]:
    """The program's files, each with what it holds. With no map, the headers come first."""
    sources = [
        path for suffix in SOURCE_SUFFIXES for path in sorted(chapter.folder.glob(f"*{suffix}"))
    ]
    described = _map(chapter)
    if described is None:
        return dict.fromkeys(sources, "")
    if omitted := [path.name for path in sources if path not in described]:
        raise CommandError(
            f"{shown(chapter.file('.cu'))}: the map omits {', '.join(omitted)}. "
            f"Give each a line under '{MAP_HEADING}'."
        )
    return {path: text.replace("(this file)", "").strip() for path, text in described.items()}


def nvcc_line(chapter: Chapter) -> str:
    """The one-line build that heads a chapter's program."""
    line = re.search(r"^//\s+(nvcc (?:.*\\\n)*.*)", _source(chapter), re.MULTILINE)
    if not line:
        raise CommandError(f"the first comment of {chapter.slug}.cu must give its nvcc line")
    return re.sub(r"\s*\\\n//\s*", " ", line[1])


def is_emulated(chapter: Chapter) -> bool:
    """The comment gives the emulator's command, if that can run the chapter."""
    command = re.compile(rf"scripts/emulate {chapter.slug}\b")
    return any(map(command.search, _opening_comment(chapter)))


def commands(chapter: Chapter) -> str:
    """The ways to build the chapter and to run it, as lines for a shell."""
    slug, comment = chapter.slug, "\n".join(_opening_comment(chapter))
    ways = [
        f"cmake -S . -B build && cmake --build build --target {slug}\nbuild/bin/{slug}",
        f"# or, with no CMake:\n{nvcc_line(chapter)}\n./{slug}",
    ]
    # A program that names no experiments refuses these options.
    if MAP_HEADING in comment or "--list" in comment:
        ways.append(
            "# Add --list to name the experiments, or --only NAME to run one.\n"
            "# Add --check to check each kernel at a small size, and time nothing."
        )
    if is_emulated(chapter):
        ways.append(f"# With no GPU, check and count on the CPU:\nscripts/emulate {slug}")
    return "\n\n".join(ways)
