"""The grader's parts that need no compiler."""

import contextlib
import dataclasses
import math
import os
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from fixture_project import DEMO
from support import ScratchTest, switching_threads

from measured.course.budgets import Budget
from measured.course.exercise import Capability, read_exercise
from measured.course.project import Chapter
from measured.errors import CommandError
from measured.grader import limits, ptx

EXERCISE = read_exercise(DEMO)

PTX = """
.visible .entry _Z1kPf(
	.param .u64 _Z1kPf_param_0
)
{
	.loc	1 2 0
	ld.param.u64 	%rd1, [_Z1kPf_param_0];
$L__BB0_1:
	.loc	2 90 3, function_name $L__info_string0, inlined_at 1 4 5
	ld.global.nc.v4.f32 	{%f1, %f2, %f3, %f4}, [%rd1];
	@%p1 bra 	$L__BB0_1;
	.loc	1 6 1
	// st.global in a comment
	{.reg .pred p; setp.ne.b32 p, %r1, 0; @p st.global.f32 [%rd1], %f1;}
	@!%p2 bra 	$L__BB0_2;
$L__BB0_2:
	ret;
}
	.file	1 "/some where/submission.cuh"
	.file	2 "/cuda/include/intrinsics.hpp"
"""


class Ptx(unittest.TestCase):
    def test_instructions_have_their_line_and_know_their_loops(self):
        kernel = ptx.functions(PTX, "submission.cuh")["_Z1kPf"]

        def found(pattern):
            return [(i.line, i.in_loop) for i in kernel.instructions if i.matches(pattern)]

        self.assertEqual(kernel.line, 2)
        self.assertEqual(found("ld.global.v4"), [(4, True)])
        self.assertEqual(found("st.global"), [(6, False)])
        self.assertEqual(found("global") + found("ld.shared"), [])


class Declarations(ScratchTest):
    def read(self, old="", new="", encoding="utf-8"):
        text = EXERCISE.file("exercise.ini").read_text(encoding="utf-8")
        self.assertIn(old, text)
        self.write("exercise/exercise.ini", text.replace(old, new).encode(encoding))
        exercise = read_exercise(Chapter(1, "demo", self.scratch))
        return dataclasses.replace(exercise, chapter=EXERCISE.chapter)

    def test_a_file_saved_on_windows_reads_the_same(self):
        self.assertEqual(self.read("\n", "\r\n", "utf-8-sig"), EXERCISE)

    def test_each_mistake_is_named(self):
        for old, new, message in [
            ("cases =", "sizes =", r"\[correct\] has \['sizes'\]"),
            ("[speed]", "[sped]", r"\[sped\] is none of"),
            ("3 31", "3", "the case '3' needs a whole number for each"),
            ("3 31", "3 4000000000", "does not fit in an int"),
            ("<= 1024", "< 1024", "should read NAME <= NUMBER"),
            ("<= 1024", "<= 1,024", "should read NAME <= NUMBER"),
            ("case = 32 256\n", "", r"\[lesson\] needs one case"),
            ("safe lesson", "lesson", "must name compile, correct and safe"),
            ("safe lesson", "safe lesson speed", "needs budgets"),
            ("fails = lesson", "fails = speed", "must name a required stage"),
            ("[correct]", "gpu = 8.0\n[correct]", "may not be emulated"),
            ("[correct]", "gpu = sm_80\n[correct]", "should be like 8.0"),
        ]:
            with (
                self.subTest(new),
                self.assertRaisesRegex(CommandError, f"exercise.ini.*{message}"),
            ):
                self.read(old, new)

    def test_capabilities_and_bounds(self):
        self.assertEqual([Capability(80).is_met_by(n) for n in (75, 80, 120)], [False, True, True])
        self.assertEqual([Capability(90, True).is_met_by(n) for n in (90, 100)], [True, False])
        for text in ("ratio >= 2", "ratio<=2"):
            self.assertTrue(Budget.parse(text).allows(2))
            self.assertFalse(Budget.parse(text).allows(math.nan))

    def test_gradings_side_by_side_each_get_their_own_bound(self):
        budget = Budget.parse("blocks <= " + "+".join(["rows"] * 40), {"rows": 1})
        with switching_threads(), ThreadPoolExecutor(4) as pool:
            bounds = list(pool.map(lambda rows: budget.at({"rows": rows}).bound, range(200)))
        self.assertEqual(bounds, [40 * rows for rows in range(200)])


class Limited(ScratchTest):
    def test_a_step_that_sleeps_is_stopped_with_its_children(self):
        command = ["sh", "-c", "sleep 600 & echo $! > child; wait"]
        hurried = mock.patch.object(limits, "WALL_SECONDS_PER_CPU_SECOND", 2)
        with hurried, self.assertRaisesRegex(limits.OverLimit, "had not ended after 2 s"):
            limits.run_limited(command, limits.Limits(cpu_seconds=1), self.scratch, os.environ)
        child = Path("/proc", (self.scratch / "child").read_text().strip(), "cmdline")

        def is_running():
            with contextlib.suppress(OSError):
                return bool(child.read_bytes())
            return False

        deadline = time.monotonic() + 30
        while is_running() and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertFalse(is_running())
