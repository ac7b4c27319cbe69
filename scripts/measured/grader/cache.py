"""Object files that do not depend on the submission, compiled once."""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from ..course.project import ROOT, with_headers
from ..emulator.library import CACHE

HARNESS = ROOT / "grader"


@contextlib.contextmanager
def locked(path: Path, shared: bool = False) -> Iterator[None]:
    """Where no lock can be had, as in a folder that is read-only, the block runs without one."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            fcntl.flock(
                stack.enter_context(path.open("a+")), fcntl.LOCK_SH if shared else fcntl.LOCK_EX
            )
        yield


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
