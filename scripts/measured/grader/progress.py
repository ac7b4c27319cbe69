"""Which exercises this user has passed. It is kept outside the course, which may be read-only."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from ..course.exercise import Exercise
from ..files.text import printable


def _mark(exercise: Exercise) -> Path:
    state = os.environ.get("XDG_STATE_HOME") or Path("~/.local/state").expanduser()
    return Path(state, "cuda-measured/passed", exercise.slug.replace("/", "."))


def remember_pass(exercise: Exercise) -> None:
    # With no home to write to, the grade stands all the same.
    with contextlib.suppress(OSError, RuntimeError):
        _mark(exercise).parent.mkdir(parents=True, exist_ok=True)
        _mark(exercise).touch()


def listing(exercises: Sequence[Exercise]) -> str:
    width = max((len(exercise.slug) for exercise in exercises), default=0)
    passed = [exercise for exercise in exercises if _mark(exercise).exists()]
    lines = [
        f"{'passed' if exercise in passed else '':6}  {exercise.slug:{width}}  {exercise.title}"
        + (f" (needs {exercise.needs})" if exercise.needs else "")
        for exercise in exercises
    ]
    total = f"You have passed {len(passed)} of {len(exercises)}."
    return printable("\n".join([*map(str.rstrip, lines), "", total]))
