"""Recording the trial answers' times on a GPU, and the verdicts that they get without one."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from ..course.budgets import CYCLES
from ..course.exercise import Exercise
from ..errors import NO_GPU, CommandError
from ..files.table import Table
from ..setup.toolkit import core_count
from .answers import TIMES, TRIAL_SEED, Answer, Times, model_answer, trial_answers
from .cases import Job
from .grade import Grade, Status, is_met
from .limits import Limits
from .on_gpu import OnGpu, first_gpu
from .stages import grade_submission
from .submission import DoesNotCompile, Unavailable, submitted


def _timed_answers(exercises: Sequence[Exercise]) -> list[Answer]:
    every = [a for each in exercises for a in (model_answer(each), *trial_answers(each))]
    return [answer for answer in every if answer.is_timed]


def _time(answer: Answer) -> list[str]:
    """The speed stage checks the output before it times anything."""
    speed = answer.exercise.speed
    assert speed is not None
    with submitted(answer.path.name, answer.path.read_text(encoding="utf-8")) as submission:
        job = Job(answer.exercise, submission, Limits(), TRIAL_SEED)
        run = OnGpu(job).run("speed", [speed.case])
    if run.wrong:
        raise CommandError(run.wrong.text)
    times = (f"{run.values[name]:.5g}" for name in ("submission_ms", "peer_ms"))
    return [*answer.key, *times, answer.code_hash]


def record_times(exercises: Sequence[Exercise]) -> list[str]:
    """Times each answer that has changed, and saves as it goes. Gives what went wrong."""
    gpu, before, answers = first_gpu(), Times(), _timed_answers(exercises)
    if gpu is None:
        raise CommandError("this records what a GPU does, and there is none here.", NO_GPU)
    is_same_gpu = before.table.facts.get("gpu") == gpu.name
    rows = {answer: before.row(answer) if is_same_gpu else None for answer in answers}
    facts = {"gpu": gpu.name, "date": datetime.date.today().isoformat()}
    headings, problems = ["exercise", "answer", "median_ms", "peer_ms", "code"], []

    def save() -> None:
        Table(facts, [headings, *filter(None, rows.values())]).write(TIMES)

    with ThreadPoolExecutor(max(core_count() - 2, 1)) as pool:
        work = {pool.submit(_time, answer): answer for answer in answers if not rows[answer]}
        for future in as_completed(work):
            try:
                rows[work[future]] = future.result()
            except (CommandError, DoesNotCompile, Unavailable) as error:
                problems.append(f"{' '.join(work[future].key)}: {error}")
                print(problems[-1], flush=True)
            save()
    save()
    return problems


def _cycles(grade: Grade) -> float | None:
    lesson = grade.stages.get("lesson")
    counts = {budget.name: count.value for budget, count in lesson.budgets} if lesson else {}
    return counts.get(CYCLES)


def _outcome(grade: Grade) -> str:
    if stage := grade.first(Status.FAILED):
        missed = [b.name for b, count in grade.stages[stage].budgets if not is_met(b, count)]
        return f"fails: {missed[0] if missed else stage}"
    return "passes" if grade.verdict == "pass" else "needs a GPU"


def verdicts(exercises: Sequence[Exercise]) -> Table:
    """Each trial answer's time and cycles, over the model answer's, and its verdict with no GPU."""

    def grade(answer: Answer) -> Grade:
        name, content = answer.path.name, answer.path.read_bytes()
        return grade_submission(answer.exercise, name, content, Limits(), TRIAL_SEED, False)

    times, answers = Times(), _timed_answers(exercises)
    with ThreadPoolExecutor(core_count()) as pool:
        grades = dict(zip(answers, pool.map(grade, answers)))
    rows = [["Exercise", "Answer", "Time", "Cycles", "With no GPU"]]
    for answer in answers:
        model = model_answer(answer.exercise)
        if (slowdown := times.slowdown(answer)) is None:
            raise CommandError(
                f"{answer.path} has no time. On a GPU, run 'scripts/record_grader times'."
            )
        own, models = _cycles(grades[answer]), _cycles(grades[model])
        cycles = f"{own / models:,.2f}" if own and models else ""
        if answer != model:
            rows.append([*answer.key, f"{slowdown:,.2f}", cycles, _outcome(grades[answer])])
    return Table(times.table.facts, rows)
