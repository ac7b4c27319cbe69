"""scripts/book on a made-up course, with shell scripts in place of the GPU and the programs."""

import os
import re
import shutil
from html import escape

from support import ScratchTest, run

from measured.book.outline import BACK_PAGES, FRONT_PAGES
from measured.course.project import ROOT
from measured.setup import prerequisites

SLUGS = ("first", "second", "third")
RESULTS = """\
# schema: 1
# gpu: Recorded GPU
experiment,variant,x,metric,value
device,,,peak_gb_per_s,3000
copy,plain,1,gb_per_s,100
copy,plain,2,gb_per_s,200
summary,,,speedup,3.4
claim,Promising helps,>= 1.3,speedup,1
"""
OWN_RESULTS = RESULTS.replace("Recorded GPU", "Own GPU").replace("3.4", "2.7")
REASON = "It is <b>at the limit</b> (vs_copy = 0.97, and the claim needs <= 0.8)."
LEFT_OUT = f"# left_out: speedup: {REASON}\n" + OWN_RESULTS.split("summary")[0]
LESSON = """\
# A lesson {#SLUG}

::: chapter
part: Memory
question: How fast?
finding: Fast.
:::

The peak is {{device///peak_gb_per_s:.0f}} GB/s.

::: figure speed
alt: The speed.
It rises.
:::

{{claims}}

{{program}}
"""
FIGURE = """\
set output "speed.svg"
top = 1.1 * peak_gb_per_s
set yrange [0:top]
plot sweep("copy", "plain") using "x":"gb_per_s" with lines, peak_gb_per_s linestyle limit
"""
GLANCE = """\
::: compare GB/s
Peak = first.device///peak_gb_per_s:.0f
:::

{{all_claims}}
"""
PROGRAM = "// Read in this order:\n//   SLUG.cu   <main>\n//   a.cuh     kernels\n//\n"
CMAKE_LISTS = f"""\
cmake_minimum_required(VERSION 3.22)
project(MadeUp NONE)
file(MAKE_DIRECTORY ${{PROJECT_BINARY_DIR}}/bin)
foreach(slug {" ".join(SLUGS)})
  add_custom_target(${{slug}} sh compile_${{slug}} WORKING_DIRECTORY ${{PROJECT_SOURCE_DIR}})
endforeach()
"""


class MadeUpCourse(ScratchTest):
    def setUp(self):
        super().setUp()
        prerequisites.use_own_tools()
        for folder in ("scripts", "docs/theme"):
            shutil.copytree(ROOT / folder, self.scratch / folder)
        shutil.copy(ROOT / "docs/Doxyfile", self.scratch / "docs")
        (self.scratch / "docs/examples").mkdir()
        (self.scratch / "projects").mkdir()
        self.write("common/measuring_core.txt", "")
        for name in (*FRONT_PAGES, *BACK_PAGES):
            anchor = "mainpage" if name == "index" else name
            text = GLANCE if name == "at_a_glance" else "Text.\n"
            self.write(f"docs/{name}.md", f"# Page {{#{anchor}}}\n\n{text}")
        self.write("CMakeLists.txt", CMAKE_LISTS)
        self.write("own.csv", OWN_RESULTS)
        self.write("tools/nvcc", "#!/bin/sh\n", executable=True)
        self.write("tools/nvidia-smi", "#!/bin/sh\necho 'GPU 0: Own GPU'\n", executable=True)
        for number, slug in enumerate(SLUGS, 1):
            folder = f"chapters/0{number}-{slug}"
            self.write(f"{folder}/CMakeLists.txt", "")
            self.write(f"{folder}/{slug}.md", LESSON.replace("SLUG", slug))
            self.write(f"{folder}/{slug}.gp", FIGURE)
            self.write(f"{folder}/{slug}.cu", PROGRAM.replace("SLUG", slug))
            self.write(f"{folder}/a.cuh", "int a;\n")
            self.write(f"{folder}/results/h100.csv", RESULTS)
            self.write(f"compile_{slug}", f"cp run_{slug} build/bin/{slug}\n")
            self.program(slug, 'cp own.csv "$2"')

    def program(self, slug, body):
        self.write(f"run_{slug}", f"#!/bin/sh\n{body}\n", executable=True)

    def book(self, *options, gpu=True, **environment):
        return run(
            self.scratch / "scripts/book",
            "--no-install",
            *options,
            cwd=self.scratch,
            PATH=os.pathsep.join([str(self.scratch / "tools"), os.environ["PATH"]]),
            CUDA_VISIBLE_DEVICES="0" if gpu else "",
            DOXYGEN_AWESOME_DIR=str(prerequisites.theme_folder()),
            MATHJAX_DIR=str(prerequisites.mathjax_folder()),
            LUNR_DIR=str(prerequisites.lunr_folder()),
            **environment,
        )

    def page(self, name):
        return (self.scratch / f"build/book/{name}.html").read_text(encoding="utf-8")

    def assert_measured(self, slug):
        self.assertIn("from your GPU, the Own GPU", self.page(slug))
        self.assertNotIn("failed to", self.page(slug))

    def assert_fell_back(self, slug, step, error):
        self.assertIn(f"failed to {step} on your machine", self.page(slug))
        self.assertIn(error, self.page(slug))
        self.assertIn("recorded on the Recorded GPU", self.page(slug))
        self.assertNotIn("Own GPU", self.page(slug))


class WithNoGpu(MadeUpCourse):
    def test_the_book_is_written_and_named_before_anything_is_compiled(self):
        self.write("compile_first", "test -f build/book/index.html && echo COMPILING\n")
        outcome = self.book(gpu=False)
        self.assert_ended(outcome, 0)
        self.assertRegex(outcome.stdout, r"(?s)The book is at build/book/index.html.*COMPILING")
        self.assertIn("recorded on the Recorded GPU", self.page("first"))

    def test_a_failed_build_shows_in_the_status_and_leaves_the_book(self):
        self.write("compile_first", "exit 1\n")
        self.assert_ended(self.book(gpu=False), 1, "the build failed", "The book is at")
        self.assertIn("recorded on the Recorded GPU", self.page("first"))


class WithAGpu(MadeUpCourse):
    def test_a_build_folder_that_cannot_be_written_is_named_before_anything_is_built(self):
        self.write("build", "")  # Unlike a read-only folder, this stops root too.
        outcome = self.book()
        self.assert_ended(outcome, 2, "cannot write in", "--build-dir DIR")
        self.assertNotIn("Configuring", outcome.stdout)

    def test_a_chapter_that_fails_falls_back_and_the_rest_are_measured(self):
        for generator, tool in (("Ninja", "ninja"), ("Unix Makefiles", "make")):
            if not shutil.which(tool):
                continue
            with self.subTest(generator):
                shutil.rmtree(self.scratch / "build", ignore_errors=True)
                self.write("compile_first", 'echo "$PWD/first.cu: no <type>" >&2; exit 1\n')
                self.program("second", "echo 'error: plain is wrong' >&2; exit 1")
                outcome = self.book(CMAKE_GENERATOR=generator)
                self.assert_ended(outcome, 1, "The book is at")
                self.assertRegex(outcome.stdout, r"failed to build, .*: first\.")
                self.assertRegex(outcome.stdout, r"failed to run, .*: second\.")
                self.assert_fell_back("first", "build", "first.cu: no &lt;type&gt;")
                self.assertNotIn(f"{self.scratch}/first.cu", self.page("first"))
                self.assert_fell_back("second", "run", "plain is wrong")
                self.assert_measured("third")

    def test_an_earlier_program_and_its_results_do_not_hide_a_failure(self):
        self.assert_ended(self.book(), 0)
        self.assert_measured("first")
        self.write("compile_first", "echo broken; exit 1\n")
        self.program("second", "kill -SEGV $$")
        for _ in range(2):
            self.assert_ended(self.book(), 1)
            self.assert_fell_back("first", "build", "broken")
            self.assert_fell_back("second", "run", "status -11")
        self.write("compile_first", "")
        self.program("second", 'cp own.csv "$2"')
        self.assert_ended(self.book(), 0)
        self.assert_measured("first")
        self.assert_measured("second")

    def test_a_build_that_cannot_be_configured_still_gives_a_book(self):
        self.write("CMakeLists.txt", CMAKE_LISTS + 'message(FATAL_ERROR "nvcc is too old")\n')
        self.assert_ended(self.book(), 1, "nvcc is too old", "The book is at")
        self.assert_fell_back("third", "build", "nvcc is too old")

    def test_a_chapter_for_another_gpu_is_no_failure(self):
        self.program("first", "exit 77")
        self.assert_ended(self.book(), 0)
        self.assertIn("Your GPU has no results for this chapter", self.page("first"))
        for slug in SLUGS:
            self.program(slug, "exit 77")
        self.assert_ended(self.book(), 0, "No chapter can run on this GPU")

    def test_a_wrong_option_stops_the_command(self):
        self.program("first", "echo 'error: there is no device 9' >&2; exit 2")
        self.assert_ended(self.book("--device", "9"), 2, "no device 9")
        self.assertFalse((self.scratch / "build/book").exists())


class WhatThePagesShow(MadeUpCourse):
    def claim_cells(self, page):
        row = re.search(r'book-table claims">.*?<tbody><tr>(.*?)</tr>', self.page(page), re.DOTALL)
        return re.findall(r"<t[hd][^>]*>(.*?)</t[hd]>", row[1])

    def test_a_claim_that_was_left_out_shows_its_reason_and_no_verdict(self):
        self.write("own.csv", LEFT_OUT)
        self.assert_ended(self.book(), 0, "every claim is left out")
        for page in ("first", "at_a_glance"):
            sentence, own, recorded = self.claim_cells(page)
            self.assertIn("Promising helps", sentence)
            self.assertEqual(re.sub("<[^>]*>", "", own), f"left out {escape(REASON)}")
            self.assertIn("verdict holds", recorded)

    def test_the_reference_run_must_leave_no_claim_out(self):
        self.write("chapters/01-first/results/h100.csv", LEFT_OUT)
        self.assert_ended(self.book("--recorded", "--strict"), 1, "on 'speedup' was left out: It")
        self.assert_ended(self.book("--recorded"), 0)
        self.assertEqual(self.claim_cells("first")[0], "The claim on <code>speedup</code>")
        self.write("chapters/01-first/results/h200.csv", RESULTS)
        self.assert_ended(self.book("--recorded"), 0)
        sentence, reference, other = self.claim_cells("at_a_glance")
        self.assertIn("Promising helps", sentence)
        self.assertIn("left out", reference)
        self.assertIn("verdict holds", other)

    def test_a_run_of_some_experiments_is_refused(self):
        self.write("mine/first.csv", "# only: copy,fill\n" + OWN_RESULTS.split("summary")[0])
        outcome = self.book("--results", "mine")
        self.assert_ended(outcome, 1, "mine/first.csv", "copy,fill", "again without --only")

    def test_a_peak_of_zero_is_unknown_and_the_figure_is_still_drawn(self):
        self.write("mine/first.csv", OWN_RESULTS.replace(",3000", ",0"))
        self.assert_ended(self.book("--results", "mine"), 0)
        self.assertIn('The peak is <span class="own">unknown<', self.page("first"))
        self.assertIn("first-speed-own.svg", self.page("first"))
        self.assertIn("<td>unknown</td><td>3000</td>", self.page("at_a_glance"))

    def test_the_whole_program_follows_the_map(self):
        self.assert_ended(self.book("--recorded"), 0)
        listed = re.findall(r'01-first/(\S+) <span class="description">(.*?)<', self.page("first"))
        self.assertEqual(listed, [("first.cu", "&lt;main&gt;"), ("a.cuh", "kernels")])
