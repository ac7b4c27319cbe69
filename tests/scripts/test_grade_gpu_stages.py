"""How the grader turns a GPU's runs into a verdict. The card and its times are made up."""

import dataclasses
import unittest
from unittest import mock

from fixture_project import DEMO

from measured.course.budgets import Budget
from measured.course.exercise import Capability, read_exercise
from measured.course.trials import Trial
from measured.grader import stages
from measured.grader.cases import Run
from measured.grader.grade import Status, as_text, stage_text
from measured.grader.limits import Limits
from measured.grader.notes import Note
from measured.grader.on_gpu import Gpu
from measured.grader.submission import Unavailable

EMULATED = read_exercise(DEMO)
GPU_ONLY = dataclasses.replace(
    EMULATED,
    gpu=Capability(80),
    lesson=None,
    requires=("compile", "correct", "safe", "speed"),
    speed=Trial(EMULATED.speed.case, (Budget.parse("ratio >= 0.8"),), "cudaMemcpy"),
)


def timed(ratio):
    return Run(values={"ratio": ratio, "submission_ms": 1 / ratio, "peer_ms": 1})


class OnAMadeUpCard(unittest.TestCase):
    def grade(self, exercise=GPU_ONLY, **runs):
        """`runs` gives what a stage's run returns or raises. The others go well."""
        self.asked = asked = []
        runs = {"speed": timed(0.9), **runs}

        class Card:
            gpu = Gpu("Test GPU", 90, "", 1 << 32)

            def __init__(self, job):
                assert job.submission.unit.is_file()

            def run(self, stage, cases):
                asked.append(stage)
                if isinstance(outcome := runs.get(stage, Run()), Exception):
                    raise outcome
                return outcome

            def sanitize(self, tools):
                asked.extend(tools)
                return self.run("safe", exercise.cases)

        answer = EMULATED.file("solution.cuh").read_bytes()
        with (
            mock.patch.object(stages, "OnGpu", Card),
            mock.patch.object(stages.Compiled, "__init__", return_value=None),
        ):
            return stages.grade_submission(exercise, "mine.cuh", answer, Limits(), seed=1)

    def assert_fails(self, grade, stage, reason):
        self.assertEqual(grade.first(Status.FAILED), stage, as_text(grade))
        self.assertIn(reason, stage_text(grade, stage))

    def test_a_right_and_fast_answer_passes_all_three_sanitizers(self):
        grade = self.grade()
        self.assertEqual((grade.verdict, grade.gpu), ("pass", "Test GPU"), as_text(grade))
        tools = ["memcheck", "racecheck", "synccheck"]
        self.assertEqual(self.asked, ["correct", *tools, "safe", "speed"])
        self.assertEqual(stage_text(grade, "correct"), "4 cases on the Test GPU.")
        self.assertIn("0.90 times the speed of cudaMemcpy", stage_text(grade, "speed"))

    def test_the_gpu_adds_to_what_the_emulator_found(self):
        grade = self.grade(EMULATED)
        self.assertEqual((grade.verdict, grade.not_checked), ("pass", []), as_text(grade))
        self.assertEqual(self.asked, ["correct", "memcheck", "safe", "speed"])
        self.assertEqual(
            stage_text(grade, "correct"), "4 cases on the emulator.\n4 cases on the Test GPU."
        )

    def test_an_answer_that_is_wrong_only_on_the_gpu_fails_and_is_not_timed(self):
        for exercise in (EMULATED, GPU_ONLY):
            grade = self.grade(exercise, correct=Run(wrong=Note("mirrored[5] is nan")))
            self.assert_fails(grade, "correct", "mirrored[5] is nan")
            self.assertNotIn("speed", self.asked)

    def test_what_goes_wrong_only_under_the_sanitizer_fails(self):
        self.assert_fails(self.grade(safe=Run(faults=[Note("A race")])), "safe", "A race")
        grade = self.grade(safe=Run(wrong=Note("It is nan")))
        self.assert_fails(grade, "correct", "Under compute-sanitizer. It is nan")

    def test_a_slow_answer_fails_on_speed_and_one_that_is_wrong_at_full_size_on_correct(self):
        self.assert_fails(self.grade(speed=timed(0.5)), "speed", "OUTSIDE the budget")
        self.assert_fails(self.grade(speed=Run(wrong=Note("It is nan"))), "correct", "It is nan")

    def test_a_machine_that_cannot_check_gives_no_zero(self):
        for stage in ("correct", "safe"):
            with self.subTest(stage):
                lack = {stage: Unavailable("It is busy.")}
                grade = self.grade(**lack)
                self.assertEqual(grade.verdict, "incomplete", as_text(grade))
                self.assertIn("It is busy.", stage_text(grade, stage))
                self.assertEqual(self.grade(EMULATED, **lack).verdict, "pass")
