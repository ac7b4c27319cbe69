"""A grade, and its two forms: text for a person, and JSON for a program."""

from __future__ import annotations

import enum
import math
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..course.budgets import Budget, number
from ..course.exercise import Exercise
from ..errors import FAILED, NO_GPU
from ..files.text import printable
from .notes import Count, Note

SCHEMA = 1
EXIT_STATUS = {"pass": 0, "fail": FAILED, "incomplete": NO_GPU}
MOST_OUTPUT = 2000
MISSED = "OUTSIDE the budget"
_INDENT = " " * 5


class Status(str, enum.Enum):
    PASSED = "passed"
    FAILED = "failed"
    UNAVAILABLE = "unavailable"
    NOT_REACHED = "not_reached"


_WORDS = {
    Status.PASSED: "passed",
    Status.FAILED: "FAILED",
    Status.UNAVAILABLE: "cannot run here",
    Status.NOT_REACHED: "not reached",
}


@dataclass
class Stage:
    status: Status = Status.NOT_REACHED
    notes: list[Note] = field(default_factory=list)
    budgets: list[tuple[Budget, Count]] = field(default_factory=list)
    values: dict[str, float] = field(default_factory=dict)


@dataclass
class Grade:
    exercise: Exercise
    file: str
    source: str
    seed: int
    stages: dict[str, Stage]
    gpu: str | None = None
    output: str = ""
    not_checked: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        statuses = {self.stages[name].status for name in self.exercise.requires}
        if Status.FAILED in statuses:
            return "fail"
        return "pass" if statuses == {Status.PASSED} else "incomplete"

    def first(self, status: Status) -> str | None:
        """The first required stage that has this status."""
        required = (name for name in self.stages if name in self.exercise.requires)
        return next((name for name in required if self.stages[name].status is status), None)

    def code_at(self, line: int) -> str:
        return "".join(self.source.split("\n")[line - 1 : line]).strip()[:200]


def _note_lines(grade: Grade, note: Note) -> Iterator[str]:
    if "\n" in note.text:
        yield from note.text.split("\n")
    elif note.line is None:
        yield from textwrap.wrap(note.text, 95)
    else:
        yield f"{grade.file}:{note.line}: {grade.code_at(note.line)}"
        yield from textwrap.wrap(note.text, 95, initial_indent="  ", subsequent_indent="  ")


def stage_text(grade: Grade, name: str) -> str:
    notes = grade.stages[name].notes
    return printable("\n".join(line for note in notes for line in _note_lines(grade, note)))


def as_text(grade: Grade) -> str:
    lines = [f"Grading {grade.file} for {grade.exercise.slug}, with seed {grade.seed}", ""]
    for position, (name, stage) in enumerate(grade.stages.items(), 1):
        optional = "" if name in grade.exercise.requires else " (not required)"
        lines.append(f"{position}. {name:8} {_WORDS[stage.status]}{optional}")
        lines += textwrap.indent(stage_text(grade, name), _INDENT).splitlines()
    if grade.output.strip():
        lines += ["", "The program printed:"]
        lines += [f"  | {line}" for line in grade.output[:MOST_OUTPUT].splitlines()]
        lines += ["  | (and more)"] if len(grade.output) > MOST_OUTPUT else []
    if grade.verdict == "pass" and grade.not_checked:
        lines += ["", "Not checked on this machine:", *(f"  - {x}" for x in grade.not_checked)]
    ending = {
        "pass": "PASS",
        "fail": f"FAIL, at the stage '{grade.first(Status.FAILED)}'",
        "incomplete": f"INCOMPLETE: the stage '{grade.first(Status.UNAVAILABLE)}' cannot run here",
    }
    return printable("\n".join([*lines, "", ending[grade.verdict]]))


def is_met(budget: Budget, count: Count) -> bool:
    return budget.allows(count.value) and not count.is_void


def budget_note(budget: Budget, count: Count) -> Note:
    verdict = "within the budget" if is_met(budget, count) else MISSED
    first = budget.label[0] if "instructions" in budget.name else budget.label[0].upper()
    label = first + budget.label[1:]
    return Note(f"{label}: {number(count.value)}, {verdict} of {budget.rule}.")


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _stage_json(grade: Grade, name: str) -> dict[str, Any]:
    stage = grade.stages[name]
    return {
        "name": name,
        "required": name in grade.exercise.requires,
        "status": stage.status.value,
        "notes": [{"text": printable(note.text), "line": note.line} for note in stage.notes],
        "budgets": [
            {
                "name": budget.name,
                "value": _finite(count.value),
                "relation": "<=" if budget.is_ceiling else ">=",
                "bound": budget.bound,
                "met": is_met(budget, count),
            }
            for budget, count in stage.budgets
        ],
        "values": {name: _finite(value) for name, value in stage.values.items()},
        "feedback": stage_text(grade, name),
    }


def as_json(grade: Grade) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "exercise": grade.exercise.slug,
        "file": printable(grade.file),
        "verdict": grade.verdict,
        "seed": grade.seed,
        "gpu": grade.gpu,
        "not_checked": grade.not_checked,
        "stages": [_stage_json(grade, name) for name in grade.stages],
        "feedback": as_text(grade),
    }
