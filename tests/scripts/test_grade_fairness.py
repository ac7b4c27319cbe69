"""What the grader sees of an answer: at full size, on the host, and behind a disguise."""

import dataclasses
import os
import time
from pathlib import Path
from unittest import mock

from support import ScratchTest
from test_grade_answers import LAUNCH, MIRROR, RIGHT, SIGNATURE, Answers, with_budgets

from measured.course.budgets import Budget
from measured.course.trials import Trial
from measured.errors import CommandError
from measured.grader.grade import as_json, as_text
from measured.grader.limits import Limits, run_compiler

AT_FULL_SIZE = with_budgets({}, "cycles <= 70000")
ELEMENT = "out[i] = in[i + columns - 1 - 2 * (i % columns)];"


def answer(body, launch, before=""):
    """`launch` may use n, and go(), which launches the kernel with the shape that it is given."""
    return f"""{before}
        __global__ void kernel(const float* in, float* out, int n, int columns) {{ {body} }}
        {SIGNATURE} {{
            const int n = rows * columns;
            const auto go = [&](dim3 grid, dim3 block) {{
                kernel<<<grid, block>>>(values, mirrored, n, columns);
            }};
            {launch}
        }}"""


STRIDING = f"""
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        {ELEMENT}
"""


class AtFullSize(Answers):
    def assert_passes(self, text):
        grade = self.grade(text, AT_FULL_SIZE)
        self.assertEqual(grade.verdict, "pass", as_text(grade))

    def test_a_grid_is_judged_by_whether_it_fills_the_gpu(self):
        sms = "int sms; cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);"
        self.assert_passes(answer(STRIDING, sms + "go(4 * sms, 512);"))
        grade = self.grade(answer(STRIDING, "go(8, 256);"), AT_FULL_SIZE)
        self.assert_fails(grade, "lesson", "One block alone.*more blocks", "kernel<<<")

    def test_blocks_that_take_work_from_a_queue_are_not_taken_for_one_slow_block(self):
        body = f"""
            __shared__ int first;
            while (true) {{
                __syncthreads();
                if (threadIdx.x == 0) first = atomicAdd(&taken, 2048);
                __syncthreads();
                if (first >= n) return;
                for (int i = first + threadIdx.x; i < min(first + 2048, n); i += 256) {ELEMENT}
            }}"""
        reset = "int zero = 0; cudaMemcpyToSymbol(taken, &zero, 4); go(min(n, 528), 256);"
        self.assert_passes(answer(body, reset, "__device__ int taken;"))

    def test_a_block_may_wait_for_one_that_was_skipped(self):
        body = f"""
            volatile int* flags = started;
            if (threadIdx.x == 0) {{
                flags[blockIdx.x] = n;
                while (blockIdx.x > 0 && flags[blockIdx.x - 1] != n) {{}}
            }}
            {STRIDING}"""
        self.assert_passes(
            answer(body, "go((n + 2047) / 2048, 256);", "__device__ int started[4096];")
        )

    def test_what_skipped_blocks_left_unwritten_is_no_fault(self):
        before = """__global__ void number(int* places, int n) {
            const int i = blockIdx.x * 256 + threadIdx.x;
            if (i < n) places[i] = i + 9;
        }
        __global__ void look(const int* places, float* out, int n) {
            const int i = blockIdx.x * 256 + threadIdx.x;
            if (i < n / 64) out[places[i] - 9] = 0;
        }"""
        launch = """int* places; cudaMallocAsync(&places, 4 * n, 0);
            number<<<n / 16384 + 1, 256>>>(places, n / 64);
            look<<<n / 16384 + 1, 256>>>(places, mirrored, n);
            go((n + 255) / 256, 256); cudaFreeAsync(places, 0);"""
        self.assert_passes(answer(STRIDING, launch, before))

    def test_launches_and_allocations_cost_cycles(self):
        launch = (
            "for (int k = 0; k < 20; ++k) go(1024, 256); void* p; cudaMalloc(&p, 4); cudaFree(p);"
        )
        grade = self.grade(answer(STRIDING, launch.replace("1024", "min(n, 1024)")), AT_FULL_SIZE)
        self.assert_fails(grade, "lesson", "in 20 calls.*Allocating and freeing")

    def test_a_launch_that_is_invalid_only_there_fails(self):
        text = answer(STRIDING, "go(1024 / (rows < 99 ? 512 : 1), rows < 99 ? 256 : rows);")
        self.assert_fails(
            self.grade(text, AT_FULL_SIZE), "correct", "rows = 4096.*1 to 1024 threads"
        )

    def test_a_sampled_count_is_scaled_up_to_the_whole_grid(self):
        case = MIRROR.speed.case
        lesson = Trial(case, (Budget.parse("global_store_sectors <= 1"),), is_sampled=True)
        grade = self.grade(RIGHT, dataclasses.replace(MIRROR, lesson=lesson))
        ((_, count),) = grade.stages["lesson"].budgets
        self.assertEqual(count.value, case["rows"] * case["columns"] / 8)

    def test_the_longest_chain_is_that_of_the_busiest_warp(self):
        exercise = with_budgets({"rows": 4, "columns": 256}, "longest_chain <= 0")
        for launch, requests in (("go(4, 256);", 2), ("go(1, 32);", 64)):
            ((_, count),) = self.grade(answer(STRIDING, launch), exercise).stages["lesson"].budgets
            self.assertEqual(count.value, requests)


class OnTheHost(Answers):
    def through(self, allocate, use):
        launch = f"""float* seen; {allocate}(&seen, 4 * n);
            kernel<<<2, 256>>>(values, seen, n, columns); cudaDeviceSynchronize(); {use}"""
        exercise = dataclasses.replace(MIRROR, lesson=None, requires=MIRROR.requires[:3])
        return self.grade(answer(STRIDING, launch), exercise)

    def test_every_route_to_the_host_is_seen(self):
        back = "cudaMemcpy(mirrored, own, 4 * n, cudaMemcpyDefault);"
        for allocate, fetch in (
            ("cudaMallocManaged", "for (int i = 0; i < n; ++i) own[i] = seen[i];"),
            ("cudaMallocManaged", "cudaMemcpy(own, seen, 4 * n, cudaMemcpyDefault);"),
            ("cudaMallocHost", "memcpy(own, seen, 4 * n);"),
        ):
            grade = self.through(allocate, f"float* own = new float[n]; {fetch} {back}")
            self.assert_fails(grade, "correct", "copies 2,800 bytes to the host")

    def test_managed_scratch_space_and_a_look_at_one_word_are_allowed(self):
        use = """float sum = 0; for (int k = 0; k < 100; ++k) sum += seen[0];
            cudaMemcpy(mirrored, seen, 4 * n, cudaMemcpyDefault);"""
        self.assertEqual(self.through("cudaMallocManaged", use).verdict, "pass")


class Disguises(Answers):
    def test_no_line_directive_hides_a_count(self):
        naive = self.changed("spacing = 1", "spacing = 8")
        for directive in ('#/**/line 1 "other.cu"', '#define TO 1 "other.cu"\n#line TO'):
            self.assert_fails(self.grade(f"{directive}\n{naive}"), "lesson", "wavefronts: 2,048")

    def test_a_count_of_nothing_is_within_no_budget(self):
        hidden = "__attribute__((no_sanitize_thread, noinline)) __device__ void one"
        before = f"{hidden}(const float* in, float* out, int i, int columns) {{ {ELEMENT} }}"
        body = STRIDING.replace(ELEMENT, "one(in, out, i, columns);")
        grade = self.grade(answer(body, "go(4, 256);", before))
        self.assert_fails(grade, "lesson", "sectors: 0, OUTSIDE.*a count of nothing")
        self.assertFalse(any(budget["met"] for budget in as_json(grade)["stages"][3]["budgets"]))


class Feedback(Answers):
    def test_a_right_answer_that_prints_a_lot_passes_and_shows_the_start(self):
        chatty = 'printf("thread %d of %0400d\\n", threadIdx.x, blockIdx.x); __syncthreads();'
        grade = self.grade(self.changed("__syncthreads();", chatty))
        self.assertEqual(grade.verdict, "pass")
        self.assertRegex(as_text(grade), r"(?s)\| thread 0 of 0.*\(and more\)")

    def test_a_pass_names_what_was_not_checked(self):
        grade = self.grade(RIGHT)
        self.assertRegex(as_text(grade), r"(?s)Not checked.*nvcc.*real GPU.*speed\.\n\nPASS$")
        self.assertEqual(len(as_json(grade)["not_checked"]), 4)


class Machines(Answers, ScratchTest):
    def test_a_killed_compiler_gives_no_grade(self):
        for ending in (
            "kill -9 $$",
            "echo 'g++: fatal error: Killed signal terminated program cc1plus' >&2; exit 1",
            "echo \"nvcc error   : 'ptxas' died due to signal 9 (Kill signal)\" >&2; exit 9",
            "echo 'cc1plus: out of memory allocating 8 bytes' >&2; exit 1",
            "exit 137",
        ):
            with self.subTest(ending), self.assertRaisesRegex(CommandError, "Nothing was graded"):
                run_compiler(["sh", "-c", ending], Limits(), self.scratch, os.environ)

    def test_that_holds_in_a_grading_and_an_answer_cannot_plead_it(self):
        nvcc = self.write("nvcc", "#!/bin/sh\nkill -9 $$\n", executable=True)
        with mock.patch.dict(os.environ, CUDACXX=str(nvcc)), self.assertRaises(CommandError) as end:
            self.grade(RIGHT, nvcc=True)
        self.assertEqual(end.exception.code, 2)
        grade = self.grade("#error Killed signal terminated program cc1plus")
        self.assert_fails(grade, "compile", "Killed")

    def test_no_child_outlives_the_grading(self):
        pids = self.scratch / "pids"
        leave = f"""if (rows == 3 && fork() == 0) {{
                setsid();
                if (fork() != 0) _exit(0);
                FILE* file = fopen("{pids}.new", "w"); fprintf(file, "%d", getpid()); fclose(file);
                rename("{pids}.new", "{pids}");
                sleep(60); _exit(0);
            }}
            while (rows == 3 && access("{pids}", F_OK) != 0) usleep(1000);
            {LAUNCH}"""
        start = time.monotonic()
        self.grade("#include <unistd.h>\n" + self.changed(LAUNCH, leave))
        self.assertFalse(Path("/proc", pids.read_text("utf-8"), "stat").exists())
        self.assertLess(time.monotonic() - start, 59)
