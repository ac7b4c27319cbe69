"""Code that is cut from the project's files."""

from __future__ import annotations

import re
import textwrap
from functools import cache
from pathlib import Path

from ..course.project import ROOT
from ..errors import CommandError
from .parts import Listing

FOLDERS = ("chapters", "common", "docs/examples", "projects")
"""Doxygen looks in these too. A course may have no projects."""
_MARK = re.compile(r"^ *(?://!|#) \[([\w-]+)\] *(?:\n|\Z)", re.MULTILINE)


@cache
def _files() -> list[Path]:
    return [path for name in FOLDERS for path in sorted((ROOT / name).rglob("*.*"))]


def regions(text: str) -> dict[str, slice]:
    """What lies between each pair of marks `//! [NAME]`, or in Python `# [NAME]`."""
    marks: dict[str, list[re.Match[str]]] = {}
    for mark in _MARK.finditer(text):
        marks.setdefault(mark[1], []).append(mark)
    return {
        name: slice(two[0].end(), two[1].start()) for name, two in marks.items() if len(two) == 2
    }


def without_marks(text: str) -> str:
    return _MARK.sub("", text)


def listing(name: str, region: str = "") -> Listing:
    """The file whose path ends in `name`, or a region of it."""
    path = next((path for path in _files() if path.as_posix().endswith(f"/{name}")), None)
    if path is None:
        raise CommandError(f"there is no {name} in {', '.join(FOLDERS)}")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if region:
        if (place := regions(text).get(region)) is None:
            raise CommandError(f"{name} needs exactly two lines '//! [{region}]'")
        text = text[place]
    return Listing(textwrap.dedent(without_marks(text)).strip("\n"), name, region)
