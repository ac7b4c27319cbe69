"""Grading one submission, stage by stage.

The emulator goes first wherever it can run the exercise, so that a laptop and a cluster find the
same faults. A GPU then repeats the cases, and times the submission.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable, Sequence
from typing import TypeVar

from ..course.budgets import Budget, Source
from ..course.exercise import Exercise
from ..course.trials import Case, Trial, describe
from ..emulator.outcome import Outcome
from ..errors import BAD_USAGE, CommandError
from ..files.text import decoded
from ..files.writing import require_scratch_space
from .cases import FULL_SIZE, Job, Run
from .compiled import Compiled
from .counting import Counting
from .emulated import Emulated, NotEmulated
from .grade import Grade, Stage, Status
from .judging import judge
from .limits import Limits, OverLimit
from .notes import Count, Note
from .on_gpu import OnGpu
from .submission import DoesNotCompile, Unavailable, submitted

Tool = TypeVar("Tool")


def _attempt(make: Callable[[Job], Tool], job: Job) -> Tool | Unavailable:
    try:
        return make(job)
    except Unavailable as lack:
        return lack
    except OverLimit as limit:
        raise DoesNotCompile(Note(f"The compiler {limit}, and was stopped.")) from None


class _Grader:
    def __init__(self, job: Job, grade: Grade, use_gpu: bool) -> None:
        self.job, self.exercise, self.grade, self.use_gpu = job, job.exercise, grade, use_gpu
        not_built = Unavailable("")
        self.compiled: Compiled | Unavailable = not_built
        self.emulated: Emulated | Unavailable = not_built
        self.on_gpu: OnGpu | Unavailable = not_built
        self.was_sanitized = False

    def set(self, name: str, status: Status, *notes: Note) -> None:
        self.grade.stages[name] = Stage(status, list(notes))

    def has_failed(self) -> bool:
        return self.grade.verdict == "fail"

    def run(self) -> None:
        self.compile()
        if isinstance(self.emulated, Emulated):
            self.emulate(self.emulated)
            self.count()
            if not self.has_failed():
                self.run_on_gpu()
        else:
            self.run_on_gpu()
            self.count()
        if self.exercise.speed and not self.has_failed():
            self.time(self.exercise.speed)
        self.grade.not_checked += self.unchecked()

    def unchecked(self) -> list[str]:
        has_gpu, is_emulated = isinstance(self.on_gpu, OnGpu), isinstance(self.emulated, Emulated)
        was_done = {
            "Whether nvcc accepts it.": isinstance(self.compiled, Compiled),
            "Races in global memory and missing waits, which only the emulator sees.": is_emulated,
            "Whether it is right on a real GPU.": has_gpu,
            "What compute-sanitizer says of it.": self.was_sanitized,
            "Its speed.": has_gpu or not self.exercise.speed,
        }
        return [what for what, done in was_done.items() if not done]

    def compile(self) -> None:
        self.compiled = _attempt(Compiled, self.job)
        if self.exercise.is_emulated:
            self.emulated = self.build_for_emulator()
        tools = {"nvcc": self.compiled, "the emulator": self.emulated}
        built = [name for name, tool in tools.items() if not isinstance(tool, Unavailable)]
        if built:
            self.set("compile", Status.PASSED, Note(f"With {' and with '.join(built)}."))
        else:
            lacks = [Note(str(lack)) for lack in tools.values() if str(lack)]
            self.set("compile", Status.UNAVAILABLE, *lacks)

    def build_for_emulator(self) -> Emulated | Unavailable:
        try:
            return _attempt(Emulated, self.job)
        except DoesNotCompile as error:
            may_suit_gpu = isinstance(error, NotEmulated) or isinstance(self.compiled, Compiled)
            if self.exercise.gpu and may_suit_gpu:
                return Unavailable(f"The emulator cannot run this answer. {error.note.text}")
            raise

    def is_clean(self, run: Run) -> bool:
        """Any run can show the submission to be wrong or unsafe, whichever stage it was for."""
        self.grade.output = self.grade.output or run.output
        if run.faults:
            self.set("safe", Status.FAILED, *run.faults)
        if run.wrong and run.faults and run.ended_early:
            self.set("correct", Status.NOT_REACHED, Note("A fault stopped the program."))
        elif run.wrong:
            self.set("correct", Status.FAILED, run.wrong)
        return not (run.wrong or run.faults)

    def emulate(self, emulated: Emulated) -> None:
        run, _ = emulated.run("correct", self.exercise.cases)
        self.set("correct", Status.PASSED, Note(f"{self.exercise.cases_in_words} on the emulator."))
        if self.is_clean(run):
            self.set("safe", Status.PASSED, Note("The emulator found no fault."))

    def run_on_gpu(self) -> None:
        emulated = isinstance(self.emulated, Emulated)
        try:
            if not self.use_gpu:
                raise Unavailable(f"This needs {self.exercise.oldest_gpu}.")
            self.on_gpu = _attempt(OnGpu, self.job)
            if isinstance(self.on_gpu, Unavailable):
                raise self.on_gpu
            run = self.on_gpu.run("correct", self.exercise.cases)
        except Unavailable as lack:
            self.on_gpu = lack
            if not emulated:
                notes = [Note(str(reason)) for reason in (self.emulated, lack) if str(reason)]
                self.set("correct", Status.UNAVAILABLE, *notes)
                self.set("safe", Status.UNAVAILABLE)
            return
        self.grade.gpu = self.on_gpu.gpu.name
        said = Note(f"{self.exercise.cases_in_words} on the {self.grade.gpu}.")
        self.set("correct", Status.PASSED, *self.grade.stages["correct"].notes, said)
        self.is_clean(run)
        self.sanitize(self.on_gpu, emulated)

    def sanitize(self, on_gpu: OnGpu, emulated: bool) -> None:
        # The emulator has looked for races and bad barriers, and sees more kinds of them.
        tools = ["memcheck"] if emulated else ["memcheck", "racecheck", "synccheck"]
        was_right = not self.has_failed()
        try:
            checked = on_gpu.sanitize(tools)
        except Unavailable as lack:
            if not emulated:
                self.set("safe", Status.UNAVAILABLE, Note(str(lack)))
            return
        self.was_sanitized = True
        if checked.faults:
            self.set("safe", Status.FAILED, *checked.faults)
        elif checked.wrong and was_right:
            self.set(
                "correct", Status.FAILED, Note(f"Under compute-sanitizer. {checked.wrong.text}")
            )
        elif was_right:
            said = Note(f"compute-sanitizer found no fault: {', '.join(tools)}.")
            self.set("safe", Status.PASSED, *self.grade.stages["safe"].notes, said)

    def count(self) -> None:
        if self.exercise.lesson is None or self.has_failed():
            return
        lesson = self.exercise.lesson.drawn(self.job.seed)
        run: Run | None = None
        outcome = Outcome(0)
        case = {} if lesson.is_sampled else lesson.case
        if case and isinstance(self.emulated, Emulated):
            run, outcome = self.emulated.run("lesson", [case])
        elif case and isinstance(self.on_gpu, OnGpu):
            run = self.on_gpu.run("lesson", [case])
        if run and not self.is_clean(run):
            return

        def counted(budget: Budget) -> Count | Unavailable:
            if budget.source is Source.NVCC:
                tool = self.compiled
                return tool if isinstance(tool, Unavailable) else tool.count(budget.name)
            if budget.source is Source.CHECK:
                return self.measured(run, budget) if run else Unavailable(str(self.on_gpu))
            if isinstance(self.emulated, Unavailable):
                return self.emulated
            return Counting(self.job.submission, outcome).count(budget.name)

        stage = self.grade.stages["lesson"] = Stage(Status.PASSED)
        sampled = [budget for budget in lesson.budgets if lesson.samples(budget)]
        others = [budget for budget in lesson.budgets if budget not in sampled]
        judge(stage, f"With {describe(case)}:" if case else "", others, counted)
        if sampled and self.exercise.speed and stage.status is not Status.FAILED:
            full_size = lesson if lesson.is_sampled else self.exercise.speed
            self.rehearse(stage, full_size.case, sampled)

    def rehearse(self, stage: Stage, case: Case, budgets: Sequence[Budget]) -> None:
        """Runs a sample of the blocks at the size that a GPU would be given."""
        if not isinstance(self.emulated, Emulated):
            if self.exercise.gpu is None:
                stage.status = Status.UNAVAILABLE
            self.grade.not_checked.append("Its cycles, since the emulator cannot run it.")
            return
        run, outcome = self.emulated.run(FULL_SIZE, [case])
        if run.met_limit or any(each.sample and not each.sample.taken for each in outcome.launches):
            self.grade.not_checked.append(
                "Some of its work at full size, which could not be sampled."
            )
        if run.met_limit or outcome.has_skipped_blocks:
            run.wrong = None
        if run.faults:
            run.faults.insert(0, Note(f"At full size, with {describe(case)}:"))
        if not self.is_clean(run):
            stage.status = Status.NOT_REACHED
            return
        counting = Counting(self.job.submission, outcome)
        heading = f"With {describe(case)}, from a sample of the blocks:"
        judge(stage, heading, budgets, lambda budget: counting.count(budget.name))

    def measured(self, run: Run, budget: Budget) -> Count:
        if budget.name not in run.values:
            raise CommandError(
                f"the exercise {self.exercise.slug} has a budget for '{budget.name}', which is "
                "neither one of the grader's counts nor a value that its check measures.",
                BAD_USAGE,
            )
        return Count(run.values[budget.name])

    def time(self, speed: Trial) -> None:
        if isinstance(self.on_gpu, Unavailable):
            self.set("speed", Status.UNAVAILABLE, Note(str(self.on_gpu)))
            return
        run = self.on_gpu.run("speed", [speed.case])
        if not self.is_clean(run):
            return
        stage = self.grade.stages["speed"] = Stage(Status.PASSED)
        heading = f"With {describe(speed.case)}:"
        judge(stage, heading, speed.budgets, lambda budget: self.measured(run, budget))
        values = stage.values = run.values
        if {"ratio", "submission_ms", "peer_ms"} <= set(values):
            text = (
                f"{values['submission_ms']:.3g} ms, which is {values['ratio']:.2f} times the speed "
                f"of {speed.peer or 'the peer'} ({values['peer_ms']:.3g} ms)."
            )
            stage.notes.insert(1, Note(text))


def grade_submission(
    exercise: Exercise,
    name: str,
    content: bytes,
    limits: Limits,
    seed: int | None = None,
    use_gpu: bool = True,
    timed_alone: bool = True,
) -> Grade:
    """`name` is what the feedback calls the file."""
    seed = secrets.randbits(32) if seed is None else seed
    stages = {stage: Stage() for stage in exercise.stages}
    grade = Grade(exercise, name, decoded(content), seed, stages)
    try:
        with submitted(name, grade.source) as submission:
            _Grader(Job(exercise, submission, limits, seed, timed_alone), grade, use_gpu).run()
    except DoesNotCompile as error:
        grade.stages = {stage: Stage() for stage in exercise.stages}
        grade.stages["compile"] = Stage(Status.FAILED, [error.note])
    if grade.verdict != "pass":
        require_scratch_space()
    return grade
