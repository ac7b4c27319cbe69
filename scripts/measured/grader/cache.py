"""Object files that do not depend on the submission, compiled once."""

from __future__ import annotations

import contextlib
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from ..course.project import ROOT, with_headers
from ..emulator.library import CACHE
from ..files.writing import locked

HARNESS = ROOT / "grader"


def cached_object(source: Path, recipe: str, scratch: Path, build: Callable[[Path], Path]) -> Path:
    """The object that `build` makes in the folder it is given. `recipe` names the tools."""
    digest = hashlib.sha256(os.fsencode(recipe))
    for file in with_headers(source):
        digest.update(file.read_bytes())
    cached = (CACHE / "grader" / f"{source.stem}-{digest.hexdigest()[:16]}.o").absolute()
    if cached.exists():
        return cached
    with locked(cached.with_suffix(".lock")):
        if cached.exists():
            return cached
        built = build(Path(tempfile.mkdtemp(dir=scratch)))
        # Renamed into place, so that another run sees all of it or none.
        with contextlib.suppress(OSError), tempfile.TemporaryDirectory(dir=cached.parent) as draft:
            Path(shutil.copy(built, draft)).replace(cached)
        return built
