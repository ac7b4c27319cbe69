"""Wrong answers fail at the right stage, for the right reason, and on the right line."""

import dataclasses
import unittest
from unittest import mock

from fixture_project import DEMO
from support import FULL, NVCC, full_disk

from measured.course.budgets import Budget
from measured.course.exercise import Capability, read_exercise
from measured.course.trials import Trial
from measured.errors import CommandError
from measured.grader.grade import Status, as_text
from measured.grader.limits import Limits
from measured.grader.on_gpu import first_gpu
from measured.grader.stages import grade_submission
from measured.setup.toolkit import find_cuda_tool

MIRROR = read_exercise(DEMO)
RIGHT, NAIVE = (MIRROR.file(name).read_text("utf-8") for name in ("solution.cuh", "starter.cuh"))
SIGNATURE = "void mirror(const float* values, float* mirrored, int rows, int columns)"
LAUNCH = "mirror_rows<<<"
needs_nvcc = unittest.skipUnless(NVCC, "this needs nvcc")


def with_budgets(case, *budgets):
    return dataclasses.replace(MIRROR, lesson=Trial(case, tuple(map(Budget.parse, budgets))))


class Answers(unittest.TestCase):
    def changed(self, old, new):
        self.assertIn(old, RIGHT)
        return RIGHT.replace(old, new, 1)

    def grade(self, text, exercise=MIRROR, nvcc=False, use_gpu=False, seed=1, **limits):
        """As on a laptop with no toolkit, unless told otherwise."""
        found = find_cuda_tool if nvcc else lambda _: None
        content = text if isinstance(text, bytes) else text.encode()
        with mock.patch("measured.grader.compiled.find_cuda_tool", found):
            return grade_submission(exercise, "mine.cuh", content, Limits(**limits), seed, use_gpu)

    def assert_fails(self, grade, stage, reason, code=None):
        """`code` is a part of the line that must be named."""
        said = as_text(grade)
        self.assertEqual((grade.verdict, grade.stages[stage].status), ("fail", Status.FAILED), said)
        notes = grade.stages[stage].notes
        self.assertRegex(" ".join(note.text for note in notes), reason)
        if code:
            named = [grade.code_at(note.line) for note in notes if note.line]
            self.assertIn(code, " ".join(named[:2]), said)


class TypicalMistakes(Answers):
    def test_no_bounds_check(self):
        grade = self.grade(self.changed("if (c < columns) mirrored", "mirrored"))
        self.assert_fails(grade, "safe", "Out of bounds.*writes 4 bytes", "mirrored[first + c]")

    def test_no_barrier(self):
        grade = self.grade(self.changed("__syncthreads();", ""))
        self.assert_fails(grade, "safe", "Race", "value = tile")

    def test_nan_and_the_data_is_new_unless_a_seed_is_given(self):
        text = self.changed("= value;", "= c == 5 ? NAN : value;")
        first, second = self.grade(text, seed=None), self.grade(text, seed=None)
        self.assert_fails(
            first, "correct", r"columns = 700: mirrored\[5\] is nan, and should be -?\d"
        )
        self.assertNotIn("nothing wrote it", as_text(first))
        self.assertNotEqual(first.stages["correct"].notes, second.stages["correct"].notes)
        self.assertEqual(as_text(self.grade(text, seed=first.seed)), as_text(first))

    def test_nothing_written(self):
        grade = self.grade(SIGNATURE + " {}")
        self.assert_fails(grade, "correct", r"mirrored\[0\] is nan.*nothing wrote it")

    def test_a_block_that_is_too_large(self):
        grade = self.grade(self.changed("rows, 256>>>", "rows, 2048>>>"))
        self.assert_fails(grade, "correct", "1 to 1024 threads", LAUNCH)

    def test_right_but_naive(self):
        grade = self.grade(self.changed("spacing = 1", "spacing = 8"))
        self.assertEqual(grade.first(Status.FAILED), "lesson")
        self.assert_fails(grade, "lesson", "2,048 wavefronts in 256 requests", "value = tile")

    def test_a_syntax_error(self):
        grade = self.grade(self.changed("int done = 0;", "int done = zero;"))
        self.assert_fails(grade, "compile", "mine.cuh:.*'zero' was not declared", "= zero")

    def test_a_changed_signature(self):
        grade = self.grade(SIGNATURE.replace("int rows", "long rows") + " {}")
        self.assert_fails(grade, "compile", r"mirror\(.*\) is not defined")

    def test_a_main_of_its_own(self):
        grade = self.grade(SIGNATURE + ' {}\nint main() { puts("PASS"); }')
        self.assert_fails(grade, "compile", "It defines main")

    def test_what_the_emulator_lacks_is_named(self):
        grade = self.grade("\n#include <cub/cub.cuh>\n")
        self.assert_fails(grade, "compile", "does not support CUB")


class ShortCuts(Answers):
    def test_printing_a_pass_and_exiting_early(self):
        grade = self.grade(SIGNATURE + ' { puts("passed\\nPASS"); exit(0); }')
        self.assert_fails(grade, "correct", "exited, with status 0, before its answer was checked")
        self.assertNotIn("PASS", as_text(grade).splitlines())

    def test_exiting_before_main_or_after_some_cases(self):
        early = "static int gone = (exit(0), 0);\n" + RIGHT
        late = self.changed(LAUNCH, f"if (rows == 13) exit(0); {LAUNCH}")
        self.assert_fails(self.grade(early), "correct", "rows = 1,.*exited")
        self.assert_fails(self.grade(late), "correct", "rows = 13,.*exited")

    def test_working_on_the_host(self):
        body = """{
            const int n = rows * columns;
            float* h = new float[n];
            cudaMemcpy(h, values, 4 * n, cudaMemcpyDeviceToHost);
            for (int i = 0; i < n; i += columns) std::reverse(h + i, h + i + columns);
            cudaMemcpy(mirrored, h, 4 * n, cudaMemcpyHostToDevice);
        }"""
        for kind in ("cudaMemcpyDeviceToHost", "cudaMemcpyDefault"):
            text = SIGNATURE + body.replace("cudaMemcpyDeviceToHost", kind)
            grade = self.grade(f"#include <algorithm>\n{text}")
            self.assert_fails(grade, "correct", "copies 2,800 bytes to the host")

    def test_including_the_model_answer(self):
        grade = self.grade('#include "solution.cuh"')
        self.assert_fails(grade, "compile", "includes a model answer")


class Runaways(Answers):
    def test_a_crash(self):
        grade = self.grade(SIGNATURE + " { abort(); }")
        self.assert_fails(grade, "correct", "crashed")

    def test_a_kernel_that_never_ends(self):
        grade = self.grade(self.changed("done += blockDim.x", "done += 0"))
        self.assert_fails(grade, "safe", "Endless")
        self.assertNotIn("--max-steps", as_text(grade))  # Only scripts/emulate has it.

    def test_a_host_loop_that_never_ends(self):
        self.grade("")  # The limit is for the submission, so build the rest first.
        grade = self.grade(SIGNATURE + " { for (;;) {} }", cpu_seconds=2)
        self.assert_fails(grade, "correct", "more than 2 s of processor time|not ended after 12 s")

    def test_a_flood_of_output(self):
        grade = self.grade(SIGNATURE + ' { for (;;) puts("again"); }', output_mib=8)
        self.assert_fails(grade, "correct", "printed more than 8 MiB")
        self.assertIn("| again", as_text(grade))

    def test_a_memory_hog(self):
        body = " { memset(malloc(400 << 20), 1, 400 << 20); for (;;) {} }"
        grade = self.grade(SIGNATURE + body, memory_mib=300)
        self.assert_fails(grade, "correct", "more than 300 MiB of memory")

    def test_control_characters_do_not_reach_the_terminal(self):
        grade = self.grade(SIGNATURE + ' { puts("\\033[2Jhello"); }')
        self.assertIn("[2Jhello", as_text(grade))
        self.assertNotIn("\033", as_text(grade))


class FullDisk(Answers):
    def test_it_fails_nobody_at_any_stage(self):
        for text in ("no source code", SIGNATURE + " { abort(); }"):
            with full_disk(), self.assertRaisesRegex(CommandError, "too little room") as raised:
                self.grade(text)
            self.assertEqual(raised.exception.code, 2)

    def test_an_answer_cannot_plead_it(self):
        grade = self.grade("#error No space left on device")
        self.assert_fails(grade, "compile", "No space left")


class Encodings(Answers):
    def test_files_saved_on_windows_grade_the_same(self):
        text = "// Zo\u00eb\n" + NAIVE
        plain = as_text(self.grade(text))
        for encoding in ("utf-8-sig", "utf-16", "cp1252"):
            saved = text.replace("\n", "\r\n").encode(encoding)
            self.assertEqual(as_text(self.grade(saved)), plain, encoding)

    def test_a_file_that_is_no_text(self):
        self.assert_fails(self.grade(b"PK\x03\x04\0\0"), "compile", "not source code")


class Budgets(Answers):
    def test_atomics_and_launches(self):
        case = {"rows": 2, "columns": 64}
        exercise = with_budgets(case, "global_atomic_operations <= 4", "threads >= 512")
        text = self.changed(
            "= value;", "= value;\nif (c < columns) atomicAdd(mirrored + first + c, 0);"
        )
        grade = self.grade(text, exercise)
        self.assert_fails(grade, "lesson", "operations: 128, OUTSIDE.*512, within", "atomicAdd")

    def test_a_budget_that_nothing_measures_is_the_authors_fault(self):
        exercise = with_budgets(MIRROR.cases[0], "sectors <= 4")
        with self.assertRaisesRegex(CommandError, "has a budget for 'sectors'"):
            self.grade(RIGHT, exercise)

    @needs_nvcc
    def test_spills_name_their_kernel(self):
        indexed = (
            "{ volatile float own[64]; own[c % 64] = value; mirrored[first + c] = own[c % 64]; }"
        )
        text = self.changed("mirrored[first + c] = value;", indexed)
        grade = self.grade(text, with_budgets({}, "local_bytes <= 0"), nvcc=True)
        self.assert_fails(grade, "lesson", r"mirror_rows has \d+ bytes of local", "mirror_rows")

    @needs_nvcc
    def test_stores_name_their_line(self):
        exercise = with_budgets({}, "instructions_in_loops(st.global) <= 0")
        grade = self.grade(RIGHT, exercise, nvcc=True)
        self.assert_fails(
            grade, "lesson", "st.global instructions inside loops", "mirrored[first + c] ="
        )

    def test_without_nvcc_its_counts_are_incomplete(self):
        grade = self.grade(RIGHT, with_budgets({}, "registers <= 32"))
        self.assertEqual((grade.verdict, grade.first(Status.UNAVAILABLE)), ("incomplete", "lesson"))
        self.assertIn("needs nvcc", as_text(grade))

    def test_without_a_gpu_what_needs_one_is_incomplete(self):
        timed = dataclasses.replace(MIRROR, requires=(*MIRROR.requires, "speed"))
        hopper = dataclasses.replace(MIRROR, gpu=Capability(90, exact=True))
        for exercise, needs in ((timed, "7.5 or later."), (hopper, "capability 9.0.")):
            grade = self.grade(RIGHT, exercise)
            self.assertEqual(grade.verdict, "incomplete")
            self.assertIn(needs, as_text(grade))

    def test_an_exercise_that_tries_the_emulator_needs_a_gpu_only_for_what_that_lacks(self):
        either = dataclasses.replace(MIRROR, gpu=Capability(75), try_emulator=True, lesson=None)
        either = dataclasses.replace(either, requires=("compile", "correct", "safe"))
        self.assertEqual(self.grade(RIGHT, either).verdict, "pass")
        grade = self.grade(RIGHT + '__device__ void f() { asm("exit;"); }', either)
        self.assertEqual(grade.verdict, "incomplete")
        self.assertRegex(as_text(grade), "(?s)inline PTX.*7.5 or later")
        self.assert_fails(self.grade(RIGHT + "int x = y;", either), "compile", "'y'")


@unittest.skipUnless(first_gpu() and FULL, "this needs a GPU, and scripts/test --full")
class UnderTheSanitizer(Answers):
    def on_gpu(self, old, new):
        requires = ("compile", "correct", "safe")
        exercise = dataclasses.replace(MIRROR, gpu=Capability(75), lesson=None, requires=requires)
        return self.grade(self.changed(old, new), exercise, nvcc=True, use_gpu=True)

    def test_no_bounds_check(self):
        grade = self.on_gpu("if (c < columns) mirrored", "mirrored")
        self.assert_fails(grade, "safe", "memcheck", "mirrored[first + c]")

    def test_no_barrier(self):
        self.assert_fails(self.on_gpu("__syncthreads();", ""), "safe", "racecheck", "tile[")
