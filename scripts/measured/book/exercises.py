"""What the pages say of exercises."""

from __future__ import annotations

from collections.abc import Sequence

from ..course.budgets import Budget, Source
from ..course.exercise import Exercise, find_exercises
from ..course.project import ROOT
from ..course.trials import Trial, describe
from .listings import listing
from .outline import Page
from .parts import Fold, Listing, Note, Part, Table, Words, prose
from .wording import TIMES


def _drawn_case(trial: Trial) -> str:
    ranges = {name: f"{each[0]} to {each[-1]}" for name, each in trial.choices.items()}
    return ", ".join(f"{name} = {ranges.get(name, value)}" for name, value in trial.case.items())


def _rule(budget: Budget) -> str:
    if not budget.formula:
        return budget.rule
    formula = budget.formula.replace("*", TIMES)
    return f"{'at most' if budget.is_ceiling else 'at least'} {formula}"


def _budgets(trial: Trial, full_size: Trial | None = None) -> str:
    drawn = ", drawn afresh" if trial.choices else ""
    groups: dict[str, list[str]] = {}
    for budget in trial.budgets:
        heading = f"With {_drawn_case(trial)}{drawn}:"
        if budget.source is Source.NVCC:
            heading = "By nvcc's count:"
        elif trial.samples(budget) and not trial.is_sampled and full_size:
            heading = f"At full size, with {describe(full_size.case)}:"
        groups.setdefault(heading, []).append(f"{budget.label}, {_rule(budget)}")
    return "\n".join(line for heading, rules in groups.items() for line in (heading, *rules))


def _asks(exercise: Exercise, stage: str) -> str:
    if stage == "lesson" and exercise.lesson:
        return _budgets(exercise.lesson, exercise.speed)
    if stage == "speed" and (speed := exercise.speed):
        parts = [_budgets(speed)] if speed.budgets else []
        parts += [f"It is timed beside {speed.peer}"] if speed.peer else []
        return "\n".join(parts) + ("" if stage in exercise.requires else ", if there is a GPU")
    return {
        "compile": "It compiles",
        "correct": f"It is right in {exercise.cases_in_words}, on new random data",
        "safe": "It has no race, bad barrier or stray access",
    }[stage]


def starter_and_stages(exercise: Exercise) -> list[Part]:
    parts: list[Part] = []
    for path in [exercise.file("starter.cuh"), *sorted(exercise.folder.glob("*.hpp"))]:
        parts.append(Note([Words(str(path.relative_to(ROOT)))], "file-name"))
        parts.append(listing(path.relative_to(ROOT / "chapters").as_posix()))
    needs = {
        "": "You can pass without a GPU.",
        "nvcc": "You can pass without a GPU, but you need nvcc.",
    }.get(exercise.needs, f"To pass, you need {exercise.needs}.")
    grade_it = Words("grade it", link="grading.html")
    rows = [
        [stage, _asks(exercise, stage), "yes" if stage in exercise.requires else "no"]
        for stage in exercise.stages
    ]
    headings = [prose(heading) for heading in ("Stage", "What it asks", "Required")]
    stages = Table(headings, [[[Words(cell)] for cell in row] for row in rows], "words")
    return [
        *parts,
        Note([Words("Edit the starter, and "), grade_it, Words(f". {needs}")]),
        Listing(f"scripts/grade {exercise.slug}"),
        Fold(prose("What the grader asks"), [stages]),
    ]


def all_exercises(lessons: Sequence[Page]) -> Table:
    pages = {lesson.chapter: lesson for lesson in lessons}
    rows = [
        [
            [Words(page.label, link=f"{page.name}.html#exercise")],
            [Words(exercise.slug, "code")],
            [Words(exercise.title)],
            [Words(exercise.needs or "g++")],
        ]
        for exercise in find_exercises()
        if (page := pages.get(exercise.chapter))
    ]
    headings = ("Chapter", "Exercise", "Its problem", "To pass takes")
    return Table([prose(heading) for heading in headings], rows, "words")
