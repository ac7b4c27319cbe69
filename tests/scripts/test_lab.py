"""What a notebook's cells do, with stand-ins for IPython and for a GPU."""

import contextlib
import io
import json
import os
import shutil
import sys
import unittest
import zipfile
from unittest import mock

from support import FULL, NVCC, ScratchTest, run

from measured.book import binding, own_results
from measured.course.exercise import exercises_of, find_exercises
from measured.course.project import ROOT, find_chapters
from measured.errors import CommandError
from measured.files.stamps import fingerprint
from measured.grader.on_gpu import Gpu
from measured.grader.roster import answer_in
from measured.lab import commands
from measured.lab.session import Lab
from measured.lab.work import Work
from measured.results.code_hash import code_hash

(CHAPTER,) = find_chapters(["coalescing"])
FILE, PIECE = "coalescing_kernels.cuh", "copy_strided"
T4 = Gpu("Fixture T4", 75, "0", 16 << 30)

# In place of the program, it leaves one that gives the recorded results as a fixture.
STAND_IN_NVCC = """#!{python}
import os, pathlib, re, subprocess, sys
with open({log!r}, "a") as log:
    print(*sys.argv[1:], file=log)
if os.environ.get("REAL_NVCC"):
    if subprocess.call([os.environ["REAL_NVCC"], *sys.argv[1:]]):
        sys.exit(1)
elif "mistake" in next(pathlib.Path().glob("chapters/*/*_kernels.cuh")).read_text():
    sys.exit("coalescing_kernels.cuh(18): error: a mistake")
program = pathlib.Path(sys.argv[sys.argv.index("-o") + 1])
code_hash = pathlib.Path("measured_build.h").read_text().split('"')[1]
assert not os.environ.get("REAL_NVCC") or code_hash.encode() in program.read_bytes()
results = re.sub("gpu: .*", "gpu: Fixture T4", pathlib.Path({recorded!r}).read_text())
pathlib.Path("fixture.csv").write_text(re.sub("code_hash: .*", "code_hash: " + code_hash, results))
program.write_text('''#!/bin/sh
[ -z "$STATUS" ] || exit "$STATUS"
echo "Ran with $1"
[ "$1" != --csv ] || cp fixture.csv "$2"
''')
program.chmod(0o755)
"""


class LabTest(ScratchTest):
    gpu = None

    def setUp(self):
        super().setUp()
        self.shell, self.folder = mock.Mock(), self.scratch / "my-labs"
        self.work = Work(CHAPTER, self.folder)
        self.books = self.work.original(FILE, PIECE)
        self.lab = self.open_lab()
        course = fingerprint([CHAPTER.folder, ROOT / "common"])
        self.addCleanup(
            lambda: self.assertEqual(fingerprint([CHAPTER.folder, ROOT / "common"]), course)
        )

    def open_lab(self, slug=CHAPTER.slug):
        card = mock.patch("measured.grader.on_gpu.first_gpu", return_value=self.gpu)
        with card, contextlib.redirect_stdout(io.StringIO()):
            lab = Lab(slug, self.shell, self.folder)
        self.addCleanup(lab._runner._scratch.cleanup)
        return lab

    def shown(self, cell, *arguments):
        self.shell.reset_mock()
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            cell(*arguments)
        outputs = (call.args[0] for call in self.shell.display_pub.publish.call_args_list)
        return printed.getvalue() + "".join(text for each in outputs for text in each.values())

    def save_kernel(self, old="", new=""):
        self.assertIn(old, self.books)
        return self.shown(self.lab.kernel, f"{FILE} {PIECE}", self.books.replace(old, new))


class WithNoGpu(LabTest):
    @unittest.skipUnless(FULL, "only scripts/test --full has the time for this")
    def test_the_emulator_runs_the_edited_kernel_after_a_restart_and_names_the_cells_line(self):
        self.save_kernel("if (i < n) ", "")
        said = self.shown(self.open_lab().run, "--only stride --no-counts")
        line = len(self.books.splitlines())
        for phrase in ("There is no GPU", f"cell '{PIECE}', line {line}", "The run failed"):
            self.assertIn(phrase, said)

    def test_a_figure_says_that_it_is_the_recorded_one(self):
        said = self.shown(self.lab.figure, "stride")
        self.assertIn("not from your run", said)
        self.assertIn("Recorded on the NVIDIA H100", said)
        self.assertNotIn("Your GPU", said)

    def test_a_cell_as_windows_pastes_it_is_no_change(self):
        self.assertEqual(self.save_kernel("\n", "\r\n"), "")

    def test_a_saved_file_that_has_lost_one_mark_is_named_and_left_as_it_is(self):
        self.save_kernel("= in", "=  in")
        mine = self.work.mine(CHAPTER.folder / FILE)
        self.edit(mine, f"//! [{PIECE}]\n", "")
        damaged = mine.read_bytes()
        self.assertIn("has lost its lines", self.save_kernel("i < n", "n > i"))
        self.assertEqual(mine.read_bytes(), damaged)

    def test_bad_input_is_explained_and_raises_nothing(self):
        for phrase, cell, *arguments in [
            ("should read like", self.lab.kernel, "", "x"),
            ("has no piece", self.lab.kernel, f"{FILE} absent", "x"),
            ("has no piece", self.lab.kernel, f"../{CHAPTER.folder.name}/{FILE} {PIECE}", "x"),
            ("there is no exercise", self.lab.exercise, "coalescing/absent", "x"),
            ("belongs in the lab of aliasing", self.lab.exercise, "aliasing", "x"),
            ("a plain name", self.lab.program, "../mine.cu", "x"),
            ("Choose from: stride", self.lab.figure, "absent"),
            ("is not closed", self.lab.run, "--only 'copy"),
            ("nothing to keep", self.lab.download),
        ]:
            self.assertIn(phrase, self.shown(cell, *arguments))
        self.assertFalse(self.folder.exists())
        with self.assertRaisesRegex(CommandError, "the course's own files"):
            Lab(CHAPTER.slug, self.shell, ROOT)

    def test_the_class_grader_finds_the_answer_in_the_download(self):
        (exercise,) = find_exercises(["coalescing/warm_up"])
        self.save_kernel("= in", "=  in")
        self.work.save_program("mine.cu", "int main() {}")
        self.work.save_answer(*find_exercises(["coalescing"]), "// Another exercise's.\nint a;")
        said = self.shown(self.lab.exercise, exercise.slug, "// Line 2.\nmistake;\n")
        self.assertIn("FAIL, at the stage 'compile'", said)
        self.assertRegex(said, r"starter.cuh[:(]3")
        self.assertIn('download="coalescing-lab.zip"', self.shown(self.lab.download))

        archive = self.folder / "coalescing-lab.zip"
        place = f"my-labs/{exercise.folder.relative_to(ROOT)}"
        with zipfile.ZipFile(archive) as packed:
            report = packed.read(place.replace("/exercises", "/grades/exercises") + "/grade.json")
        self.assertEqual(json.loads(report)["verdict"], "fail")
        handed_in = self.write("class/student/lab.zip", archive.read_bytes()).parent
        grades = self.scratch / "grades"
        self.assert_ended(
            run(ROOT / "scripts/grade_class", exercise.slug, handed_in.parent, "--out", grades), 0
        )
        self.assertIn(f"{place}/starter.cuh", (grades / "gradebook.csv").read_text("utf-8-sig"))

    def test_for_an_exercise_that_was_not_tried_the_class_grader_finds_its_starter(self):
        self.save_kernel("= in", "=  in")
        self.work.save_program("mine.cu", "__global__ void mine() {}")
        exercises = exercises_of(CHAPTER)
        self.work.save_reports(exercises[0], json.dumps({"feedback": "__global__ void quoted("}))
        archive, _ = self.work.pack()
        for exercise in exercises:
            place = exercise.file("starter.cuh").relative_to(ROOT)
            self.assertTrue(answer_in(archive, exercise).match(str(place)), place)

    def test_the_untouched_starter_does_not_wipe_out_an_answer(self):
        (exercise,) = find_exercises(["coalescing"])
        self.work.save_answer(exercise, "solved")
        for _ in range(2):
            self.shown(self.work.save_answer, exercise, exercise.file("starter.cuh").read_text())
        self.assertEqual((self.folder / "earlier/coalescing.cuh").read_text(), "solved")

    def test_colab_is_asked_to_download(self):
        self.save_kernel("= in", "=  in")
        files = mock.Mock()
        with mock.patch.dict(
            sys.modules, {"google.colab": mock.Mock(), "google.colab.files": files}
        ):
            self.shown(self.lab.download)
        files.download.assert_called_once_with(str(self.folder / "coalescing-lab.zip"))

    def test_a_flood_is_cut_short_and_an_endless_run_is_stopped(self):
        said = self.shown(commands.run, ["seq", "100000"], self.scratch)
        self.assertRegex(said, r"(?s)^1\n.*lines are left out.*\n100000\n$")
        with mock.patch.object(commands, "MOST_SECONDS", 0.01):
            said = self.shown(commands.run, ["sh", "-c", "tail -f /dev/null; :"], self.scratch)
        self.assertIn("It was stopped", said)


class WithAStandInGpu(LabTest):
    gpu = T4

    def setUp(self):
        self.environment = mock.patch.dict(os.environ)
        self.environment.start()
        self.addCleanup(self.environment.stop)
        super().setUp()
        self.log = self.write("nvcc.log", "")
        text = STAND_IN_NVCC.format(
            python=sys.executable, log=str(self.log), recorded=str(CHAPTER.recorded())
        )
        os.environ["CUDACXX"] = str(self.write("bin/nvcc", text, executable=True))
        self.lab = self.open_lab()

    def test_a_run_gives_own_figures_and_a_download_that_the_book_takes(self):
        self.assertIn("no results yet", self.shown(self.lab.figure, "stride"))
        self.assertIn("Ran with --only", self.shown(self.lab.run, "--only copy"))
        self.assertFalse(self.work.results(False).exists())
        self.shown(self.lab.run)
        self.assertEqual(self.log.read_text().count("-arch=native"), 1)
        said = self.shown(self.lab.figure, "stride")
        self.assertIn("Your GPU: Fixture T4", said)
        self.assertEqual(said.count("<img"), 2)

        self.shown(self.lab.download)
        shutil.unpack_archive(self.folder / "coalescing-lab.zip", self.scratch / "home")
        own = own_results.in_folder(self.scratch / "home/my-labs/results")
        evidence = binding.read_book(own).evidence[CHAPTER.slug]
        self.assertEqual(evidence.own.facts["code_hash"], code_hash(CHAPTER.folder))

    def test_changed_kernels_keep_their_results_apart_and_never_show_older_ones(self):
        self.save_kernel("i < n", "n > i")
        self.shown(self.lab.run)
        self.assertFalse(self.work.results(False).exists())
        self.assertIn("With your changes, on the Fixture T4", self.shown(self.lab.figure, "stride"))

        self.save_kernel("i < n", "mistake")
        said = self.shown(self.lab.run)
        self.assertIn(f"cell '{PIECE}', line 2: error", said)
        self.assertIn("It does not compile", said)
        self.assertIn("changed kernels have no results", self.shown(self.lab.figure, "stride"))

        self.save_kernel()
        self.assertIn("Ran with --csv", self.shown(self.lab.run))
        self.assertNotIn("change", self.shown(self.lab.figure, "stride"))

    def test_a_run_that_fails_says_so_and_keeps_the_earlier_results(self):
        self.shown(self.lab.run)
        for status, phrase in (("1", "The run failed"), ("77", "This GPU cannot run")):
            os.environ["STATUS"] = status
            self.assertIn(phrase, self.shown(self.lab.run))
        self.assertTrue(self.work.results(False).exists())

    def test_every_chapters_nvcc_line_names_its_program_in_the_copy(self):
        for chapter in find_chapters():
            runner = self.open_lab(chapter.slug)._runner
            program = runner.work.assemble(runner.top) / f"{chapter.slug}.cu"
            self.assertTrue(program.is_file())
            self.assertIn(f" {program.relative_to(runner.top)} -o {chapter.slug}", runner.nvcc_line)

    def test_a_chapter_for_another_card_says_so_and_compiles_nothing(self):
        said = self.shown(self.open_lab("hopper_gemm").run)
        self.assertIn("compute capability 9.0, and here is the Fixture T4", said)
        self.assertEqual(self.log.read_text(), "")

    @unittest.skipUnless(FULL and NVCC, "only scripts/test --full compiles this, with nvcc")
    def test_nvcc_builds_the_edited_chapter_with_its_hash_and_names_the_cell_of_an_error(self):
        os.environ["REAL_NVCC"] = NVCC
        self.save_kernel("i < n", "mistake")
        self.assertIn(
            f"cell '{PIECE}', line {len(self.books.splitlines())}", self.shown(self.lab.run)
        )
        self.save_kernel("i < n", "n > i")
        self.assertIn("Ran with --csv", self.shown(self.lab.run))
