import contextlib
import io
import os
from unittest import mock

from fixture_project import make_project
from support import SAMPLE_RESULTS, ScratchTest, run

from measured.course.project import ROOT, Chapter
from measured.errors import CommandError
from measured.files.writing import replacing_folder
from measured.results import kernel_reports, profiling, record, repeatability
from measured.results.reader import read_results


class Measuring(ScratchTest):
    """Shell scripts stand in for the chapters' programs."""

    def measure(self, **programs):
        self.write("sample.csv", SAMPLE_RESULTS)
        for slug, body in programs.items():
            self.write(f"bin/{slug}", f'#!/bin/sh\ncd "{self.scratch}"\n{body}\n', executable=True)
        chapters = [Chapter(1, slug, self.scratch) for slug in programs]
        with (
            mock.patch("measured.setup.toolkit.build_chapters"),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            measured = record.measure(
                chapters,
                lambda c: self.scratch / f"out/{c.slug}.csv",
                record.Settings(self.scratch),
            )
        return [chapter.slug for chapter in measured]

    def test_a_chapter_that_this_gpu_cannot_run_is_skipped(self):
        self.assertEqual(self.measure(newer="exit 77", good='cp sample.csv "$2"'), ["good"])

    def test_a_failure_keeps_its_earlier_results_and_the_rest_are_measured(self):
        earlier = self.write("out/bad.csv", "earlier")
        with self.assertRaisesRegex(CommandError, "^bad failed") as caught:
            self.measure(bad="kill -SEGV $$", good='cp sample.csv "$2"')
        self.assertEqual(caught.exception.code, 1)
        self.assertEqual(earlier.read_text(), "earlier")
        self.assertEqual(read_results(self.scratch / "out/good.csv").gpu, "Test GPU")

    def test_if_no_chapter_can_run_the_cause_is_passed_on(self):
        with self.assertRaisesRegex(CommandError, "^driver too old") as caught:
            self.measure(only="echo 'error: driver too old' >&2; exit 77")
        self.assertEqual(caught.exception.code, 77)

    def test_a_second_run_measures_only_what_changed(self):
        self.write("sample.csv", SAMPLE_RESULTS)
        body = f'#!/bin/sh\ncd "{self.scratch}"\necho run >> runs\ncp sample.csv "$2"\n'
        self.write("bin/demo", body, executable=True)

        def runs_after(**settings):
            chapter, file = Chapter(1, "demo", self.scratch), self.scratch / "demo.csv"
            with mock.patch("measured.setup.toolkit.build_chapters"), mock.patch("builtins.print"):
                record.measure([chapter], lambda _: file, record.Settings(self.scratch, **settings))
            return (self.scratch / "runs").read_text().count("run")

        self.assertEqual([runs_after(reuse=True), runs_after(reuse=True)], [1, 1])
        self.assertEqual(runs_after(reuse=True, quick=True), 2)
        self.write("bin/demo", body + "# rebuilt\n")
        self.assertEqual(runs_after(reuse=True, quick=True), 3)
        with mock.patch("measured.setup.toolkit.gpu_listing", return_value="GPU 0: another"):
            self.assertEqual(runs_after(reuse=True, quick=True), 4)
        self.assertEqual(runs_after(quick=True), 5)

    def test_a_profile_that_fails_costs_no_results_and_no_other_profile(self):
        self.write("sample.csv", SAMPLE_RESULTS)
        chapters = [Chapter(1, slug, self.scratch / slug) for slug in ("bad", "unfit", "good")]
        for slug, ending in (("bad", "exit 3"), ("unfit", ""), ("good", "echo hello")):
            body = f'cp "{self.scratch}/sample.csv" "$2"' if ending else "exit 77"
            self.write(f"bin/{slug}", f"#!/bin/sh\n{body}\n", executable=True)
            self.write(f"{slug}/profile.ini", f"[output run]\ncommand = sh -c '{ending}'\n")
        out = self.scratch / "out"
        with (
            mock.patch.object(profiling, "_compiler_reports", return_value={"ptxas.txt": "report"}),
            mock.patch("builtins.print"),
        ):
            errors = record.try_each(
                chapters,
                lambda c: out / f"{c.slug}.csv",
                record.Settings(self.scratch, profile=True),
            )
        self.assertEqual({slug: e.code for slug, e in errors.items()}, {"bad": 1, "unfit": 77})
        self.assertEqual(sorted(p.name for p in out.iterdir()), ["bad.csv", "good", "good.csv"])
        self.assertEqual((out / "good/ptxas.txt").read_text(), "report")
        self.assertEqual((out / "good/output_run.txt").read_text(), "$ sh -c 'echo hello'\nhello\n")

    def test_an_interrupted_profile_leaves_the_earlier_one_whole(self):
        earlier = self.write("out/demo/ptxas.txt", "earlier")
        with self.assertRaises(KeyboardInterrupt), replacing_folder(earlier.parent) as draft:
            (draft / "ptxas.txt").write_text("half")
            raise KeyboardInterrupt
        self.assertEqual(earlier.read_text(), "earlier")
        self.assertEqual(os.listdir(self.scratch / "out"), ["demo"])  # noqa: PTH208

    def test_repeatability_is_the_range_over_the_median(self):
        texts = [SAMPLE_RESULTS.replace("3.4", value) for value in ("2.04", "1.98", "2")]
        runs = [
            read_results(self.write("a.csv", "# nvcc: 1\n# date: 1\n" + text)) for text in texts
        ]
        self.assertIn("demo,speedup,1.98,2.04,3.0,3 of 3\n", repeatability.report({"demo": runs}))

    def test_repeatability_counts_only_the_runs_that_tested_a_claim(self):
        whole = "# nvcc: 1\n# date: 1\n" + SAMPLE_RESULTS
        left_out = "# left_out: speedup: At the limit.\n" + whole.split("summary")[0]

        def last_row(*texts):
            runs = [read_results(self.write("a.csv", text)) for text in texts]
            return repeatability.report({"demo": runs}).splitlines()[-1]

        self.assertEqual(last_row(left_out, left_out), "demo,speedup,,,,left out")
        self.assertEqual(
            last_row(left_out, whole, whole), "demo,speedup,3.4,3.4,0.0,2 of 2; left out of 1"
        )


class CommandLine(ScratchTest):
    def test_every_command_has_help_from_any_folder(self):
        for script in (
            path for path in (ROOT / "scripts").iterdir() if path.is_file() and not path.suffix
        ):
            with self.subTest(script.name):
                self.assert_ended(
                    run(script, "--help", cwd=self.scratch), 0, f"usage: scripts/{script.name}"
                )
                self.assert_ended(run(script, "--no-such-flag", cwd=self.scratch), 2)

    def test_with_no_gpu_it_points_to_the_recorded_results(self):
        outcome = run(ROOT / "scripts/record", "--out", self.scratch, CUDA_VISIBLE_DEVICES="")
        self.assert_ended(outcome, 77, "results/h100.csv")

    def test_an_unknown_chapter_is_refused_with_the_known_ones(self):
        project = make_project(self.scratch / "project")
        outcome = run(project / "scripts/record", "--out", self.scratch, "dem")
        self.assert_ended(outcome, 2, "no chapter 'dem'", "demo")


class ToolOutput(ScratchTest):
    def test_kernels_get_short_names(self):
        for signature, name in [
            ("void a::copy<32, true>(float const*, unsigned long)", "copy<32,true>"),
            ("void (anonymous namespace)::sum<8u, (a::Sum)1>(a::Args)", "sum<8,1>"),
            ("plain(float*)", "plain"),
        ]:
            self.assertEqual(kernel_reports.short_name(signature), name)

    def test_counters_are_filed_under_their_labels(self):
        printed = (
            "==PROF== Connected\n"
            '"Ranges","Kernel Name","Metric Name","Metric Value"\n'
            '"7 ""<d>:profile:none"" ""<d>:label=row_4:none""","void f<4>(int *)","m.sum","1,024"\n'
        )
        self.assertEqual(
            profiling.counters_by_label(printed).splitlines()[1], "row_4,f<4>,m.sum,1024"
        )

    def test_refused_counters_come_with_what_to_ask_for(self):
        ncu = self.write(
            "ncu", "#!/bin/sh\necho '==ERROR== ERR_NVGPUCTRPERM'; exit 1", executable=True
        )
        with self.assertRaisesRegex(CommandError, "NVreg_RestrictProfilingToAdminUsers=0"):
            profiling._run([str(ncu)])
