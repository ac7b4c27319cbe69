"""scripts/emulate SLUG: a chapter's own program, with no GPU."""

import json
import re
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from support import ScratchTest, run

from measured.course.project import ROOT, find_chapters
from measured.emulator.evidence import EMULATE
from measured.emulator.library import CACHE
from measured.setup.toolkit import core_count

PROGRAM = r"""
#include <cub/device/device_reduce.cuh>
#include "common/bench.cuh"
#include "common/cublas.cuh"
using namespace measured;

__global__ void copy(const int* in, int* out) {
    __shared__ int tile[64];
    const int at = threadIdx.x * 1;
    tile[at] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = tile[at];
}
__global__ void with_ptx(const int* in, int* out) {
    __syncthreads();
    if (threadIdx.x == 7) asm volatile("prefetch.global.L2 [%0];" ::"l"(in));
    __syncthreads();
    out[threadIdx.x] = in[threadIdx.x];
}
__global__ void after_ptx(int* out) { out[out[0] * 1000] = 0; }
__global__ void sum_wrong_on_purpose(int* out) { out[0] += threadIdx.x; }

int main(int argc, char** argv) try {
    Usage usage{"demo", "Why?", "ints"};
    usage.experiments = {{"others", "What is left out?"}, {"copy", "What is counted?"}};
    Bench bench(parse_options(argc, argv, usage));
    const DeviceBuffer<int> in = random_buffer<int>(32, 1);
    DeviceBuffer<int> out(32);
    if (bench.wants("others")) {
        const Cublas cublas;
        bench.check({
            {"ptx", [&] {
                with_ptx<<<1, 32>>>(in.data(), out.data());
                after_ptx<<<1, 1>>>(out.data());
            }},
            {"cub", cub_work([&](void* storage, size_t& bytes) {
                return cub::DeviceReduce::Sum(storage, bytes, in.data(), out.data(), 32);
            })},
            {"cublas", [&] { check_cublas(cublasSgemm(cublas.handle()), "cublasSgemm"); }},
        }, must_match(out, in));
        run_labelled("racing", [&] { sum_wrong_on_purpose<<<1, 32>>>(out.data()); });
    }
    if (bench.wants("copy")) {
        const Work launch = [&] { copy<<<1, 32>>>(in.data(), out.data()); };
        bench.check("tiled", launch, must_match(out, in));
    }
    bench.finish();
} catch (const std::exception& error) {
    return explain(error);
}
"""


class AChapter(ScratchTest):
    def setUp(self):
        super().setUp()
        for folder in ("common", "emulator", "scripts"):
            shutil.copytree(ROOT / folder, self.scratch / folder)
        self.write("chapters/01-demo/CMakeLists.txt", "")
        self.program = self.write("chapters/01-demo/demo.cu", PROGRAM)

    def emulate(self, *arguments):
        command = self.scratch / "scripts/emulate"
        return run(command, *arguments, cwd=self.scratch, MEASURED_EMULATOR_CACHE=str(CACHE))

    def row_of(self, outcome, step):
        return re.split(r"\s{2,}", re.search(rf"^{step} .*", outcome.stdout, re.MULTILINE)[0])

    def test_steps_are_counted_left_out_by_name_or_wrong_on_purpose(self):
        outcome = self.emulate("demo", "--json", "report.json")
        self.assert_ended(
            outcome, 0, "for want of inline PTX: ptx.", "wrong on purpose", "no faults"
        )
        self.assertEqual(
            self.row_of(outcome, "tiled"), ["tiled", "copy", "4 / 4", "4 / 4", "1 / 1", "1 / 1"]
        )
        self.assertNotIn("fill_random", outcome.stdout)
        report = json.loads((self.scratch / "report.json").read_text())
        self.assertEqual(
            [(step["label"], step["needs"]) for step in report["left_out"]],
            [("ptx", "inline PTX"), ("cub", "CUB"), ("cublas", "cuBLAS")],
        )
        self.assertEqual(report["errors"], [])
        self.assertEqual({error["kind"] for error in report["intended_errors"]}, {"race"})
        (tiled,) = (launch for launch in report["launches"] if launch["label"] == "tiled")
        self.assertEqual(tiled["shared_load_wavefronts"], 1)

    def test_an_edit_moves_the_count(self):
        self.edit(self.program, "threadIdx.x * 1", "threadIdx.x * 2")
        outcome = self.emulate("chapters/01-demo/demo.cu", "--only", "copy", "--lines")
        self.assert_ended(outcome, 0, "in the step tiled", "| tile[at] = in[threadIdx.x];")
        self.assertEqual(self.row_of(outcome, "tiled")[-2:], ["2 / 1", "2 / 1"])
        self.assertNotIn("Left out", outcome.stdout)

    def test_an_edit_that_breaks_a_kernel_fails(self):
        self.edit(self.program, "threadIdx.x * 1", "threadIdx.x / 2")
        self.assert_ended(self.emulate("demo"), 1, "tiled is wrong", "In copy, thread")

    def test_a_wrong_name_is_refused_with_the_right_ones(self):
        self.assert_ended(self.emulate("dmeo"), 2, "or a chapter: demo.")
        self.assert_ended(self.emulate("demo", "--only", "cpy"), 2, "What is counted?")

    def test_only_a_chapter_gets_the_stand_ins(self):
        self.assert_ended(self.emulate(self.write("own.cu", PROGRAM)), 2, "does not support CUB")
        self.assert_ended(self.emulate("own.cu", "--list"), 2, "are for a chapter")

    def test_a_change_to_the_translator_makes_what_was_compiled_stale(self):
        code = "from measured.emulator.library import *; print(fingerprint(Compiler()))"
        scripts = self.scratch / "scripts"
        before = run(sys.executable, "-c", code, cwd=scripts)
        self.edit(scripts / "measured/emulator/launch_syntax.py", "::Launch(", "::Other(")
        self.assertNotEqual(run(sys.executable, "-c", code, cwd=scripts).stdout, before.stdout)


class TheBooksChapters(ScratchTest):
    def test_each_runs_cleanly_if_it_says_so_and_is_refused_if_not(self):
        def emulate(chapter):
            with tempfile.NamedTemporaryFile("r", suffix=".json") as report:
                return run(EMULATE, chapter.slug, "--json", report.name), json.load(report)

        # The transcripts cover four more, and with --full the notebooks run them all.
        chapters = find_chapters(["scan", "tensor_cores", "hopper_gemm"])
        with ThreadPoolExecutor(core_count()) as pool:
            for chapter, (outcome, report) in zip(chapters, pool.map(emulate, chapters)):
                with self.subTest(chapter.slug):
                    if f"scripts/emulate {chapter.slug}" not in chapter.file(".cu").read_text():
                        self.assert_ended(outcome, 2, f"{chapter.slug} needs a GPU")
                        continue
                    self.assert_ended(outcome, 0, "none is wrong", "found no faults")
                    self.assertEqual(report["notes"], [])
                    self.assertTrue(any(launch["label"] for launch in report["launches"]))

    def test_none_is_written_twice_for_the_emulator(self):
        for chapter in find_chapters():
            for source in chapter.folder.glob("*.cu*"):
                self.assertNotRegex(source.read_text(), r"(?im)^\s*#\s*if.*emulat", source.name)
