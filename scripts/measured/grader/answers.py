"""An exercise's trial answers, and the verdict that their times on a GPU call for."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from ..course.exercise import Exercise
from ..course.project import ROOT
from ..files.table import Table
from ..results.code_hash import tokens

TIMES = ROOT / "tests/grader/answer_times.csv"
MODEL = "solution"
MUST_PASS, MUST_FAIL = 1.25, 5.0  # Times as long as the model answer.
TRIAL_SEED = 1  # The size that is drawn can decide which budget an answer misses first.


@dataclass(frozen=True)
class Answer:
    exercise: Exercise = field(compare=False)
    path: Path

    @property
    def key(self) -> tuple[str, str]:
        return self.exercise.slug, self.path.stem

    @property
    def is_timed(self) -> bool:
        return self.exercise.speed is not None and not self.path.stem.startswith("wrong_")

    @property
    def is_misjudged(self) -> bool:
        """docs/fair_marks.md must then say so."""
        return "\n// misjudged: " in self.path.read_text(encoding="utf-8")

    @property
    def code_hash(self) -> str:
        """Of what decides its time, less comments and layout."""
        files = [self.path, self.exercise.file("check.cu"), *self.exercise.folder.glob("*.hpp")]
        code = [tokens(file.read_text(encoding="utf-8")) for file in files]
        case = self.exercise.speed.case if self.exercise.speed else {}
        return hashlib.sha256(repr([code, case]).encode()).hexdigest()[:12]


def model_answer(exercise: Exercise) -> Answer:
    return Answer(exercise, exercise.file(f"{MODEL}.cuh"))


def trial_answers(exercise: Exercise) -> list[Answer]:
    return [Answer(exercise, path) for path in sorted(exercise.folder.glob("answers/*.cuh"))]


class Times:
    def __init__(self) -> None:
        self.table = Table.read(TIMES) if TIMES.exists() else Table({}, [])
        self._rows = {(row[0], row[1]): row for row in self.table.rows[1:]}

    def row(self, answer: Answer) -> list[str] | None:
        """None if the answer has changed since it was timed."""
        row = self._rows.get(answer.key)
        return row if row and row[-1] == answer.code_hash else None

    def slowdown(self, answer: Answer) -> float | None:
        own, model = self.row(answer), self.row(model_answer(answer.exercise))
        return float(own[2]) / float(model[2]) if own and model else None

    def due_verdict(self, answer: Answer) -> str | None:
        """None where the rule leaves it open. Until it is timed, an answer's name says."""
        is_good, slowdown = answer.path.stem.startswith("good_"), self.slowdown(answer)
        if answer.is_misjudged:
            return None
        if slowdown is None:
            return "pass" if is_good else "fail"
        if slowdown >= MUST_FAIL:
            return "fail"
        return "pass" if is_good and slowdown <= MUST_PASS else None
