"""Points, and the two forms that carry them: a gradebook, and Gradescope's results.json."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from ..course.exercise import STAGES, Exercise
from ..files.text import printable
from .downloads.student import Identity
from .grade import MISSED, SCHEMA
from .spreadsheets import BYTE_ORDER_MARK, csv_text

Json = dict[str, Any]
DEFAULT_POINTS = 100
_COLUMNS = ["student", "exercise", "verdict", "score", "max_score", *STAGES]
_COLUMNS += ["ratio", "gpu", "problem", "schema", *(f.name for f in fields(Identity)), "file"]


@dataclass(frozen=True)
class Entry:
    """What became of one student's submission."""

    student: str
    verdict: str  # A grade's, or else no_answer, error or pending.
    grade: Json | None = None
    problem: str = ""
    identity: Identity = field(default_factory=Identity)
    file: str = ""  # Which of the student's files is the answer.


def stage_points(exercise: Exercise, grade: Json, total: int) -> dict[str, tuple[float, float]]:
    """What each stage earned, and what it is worth.

    The required stages share the points equally, but for those that the starter passes already. A
    stage earns its share only if every required stage up to it has passed.
    """
    required = [stage for stage in exercise.stages if stage in exercise.requires]
    paying = required[required.index(exercise.starter_fails) :]
    points, unbroken = {}, True
    for stage in grade["stages"]:
        unbroken &= stage["status"] == "passed" or not stage["required"]
        worth = total / len(paying) if stage["name"] in paying else 0.0
        points[stage["name"]] = (worth if unbroken else 0.0, worth)
    return points


def score(exercise: Exercise, grade: Json, total: int) -> float:
    return round(sum(earned for earned, _ in stage_points(exercise, grade, total).values()), 2)


def for_gradescope(exercise: Exercise, entry: Entry, total: int) -> Json:
    results: Json = {"score": 0, "output": printable(entry.problem), "output_format": "text"}
    if grade := entry.grade:
        points = stage_points(exercise, grade, total)
        results["score"] = score(exercise, grade, total)
        results["output"] = grade["feedback"].splitlines()[-1]
        results["tests"] = [
            {
                "name": stage["name"],
                "score": round(points[stage["name"]][0], 2),
                "max_score": round(points[stage["name"]][1], 2),
                "status": "passed" if stage["status"] == "passed" else "failed",
                "output": stage["feedback"] or stage["status"].replace("_", " ").capitalize(),
                "output_format": "text",
            }
            for stage in grade["stages"]
            if stage["required"] or stage["status"] == "passed"
        ]
    return {**results, "extra_data": {"schema": SCHEMA, "verdict": entry.verdict}}


def _first_problem(grade: Json) -> str:
    """The budget that was missed, or else the first thing said of the stage that did not pass."""
    stages = [stage for stage in grade["stages"] if stage["required"]]
    for status in ("failed", "unavailable"):
        for stage in (stage for stage in stages if stage["status"] == status):
            texts = [note["text"] for note in stage["notes"]]
            missed = [text for text in texts if MISSED in text]
            text = (missed or texts)[0 if status == "failed" else -1] if texts else ""
            return " ".join(text.split())[:200]
    return ""


def _row(exercise: Exercise, entry: Entry, total: int) -> list[str]:
    row = {"student": entry.student, "exercise": exercise.slug, "verdict": entry.verdict}
    row.update(max_score=str(total), problem=entry.problem, schema=str(SCHEMA))
    row.update(asdict(entry.identity), file=entry.file)
    if grade := entry.grade:
        row.update({stage["name"]: stage["status"] for stage in grade["stages"]})
        row.update(gpu=grade["gpu"] or "", problem=_first_problem(grade))
        if ratio := grade["stages"][-1]["values"].get("ratio"):
            row["ratio"] = f"{ratio:.3f}"
        # An empty score says that there is more to do. A 0 would be entered as a mark.
        if entry.verdict != "incomplete":
            row["score"] = f"{score(exercise, grade, total):g}"
    return [row.get(column, "") for column in _COLUMNS]


def gradebook(exercise: Exercise, entries: Sequence[Entry], total: int) -> str:
    return BYTE_ORDER_MARK + csv_text([_COLUMNS, *(_row(exercise, e, total) for e in entries)])
