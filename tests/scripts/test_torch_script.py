"""A chapter's PyTorch script. Only the last two classes need PyTorch, and they skip without it."""

import os
import shutil
import sys
import unittest
from unittest import mock

from support import SAMPLE_RESULTS, ScratchTest, needs_torch, run

from measured.course.project import ROOT, Chapter
from measured.errors import CommandError
from measured.results import record
from measured.results.code_hash import code_hash
from measured.results.reader import Claim, Key, read_results

# What torch_bench asks of PyTorch, on a made-up GPU whose clock the work itself moves on.
STAND_IN = """
from unittest.mock import MagicMock
__version__, now, caught_up = "0.0", 0, False
ones = empty = uint8 = manual_seed = MagicMock()
cuda = MagicMock(device_count=lambda: 1, get_device_name=lambda: "Test GPU")
class Event:
    def __init__(self, enable_timing): pass
    def record(self): self.at = now
    def elapsed_time(self, end): return end.at - self.at
    def query(self): return caught_up
cuda.Event, cuda._sleep = Event, lambda cycles: globals().update(caught_up=False)
"""
SCRIPT = """
import torch
from torch_bench import *
bench = Bench("Which is faster?")
def taking(*times):
    times = iter(times)
    def work(): torch.now += next(times)
    return work
times = bench.time({"ours": taking(99, 99, *range(1, 12)), "theirs": taking(*[12] * 13)}, runs=11)
bench.row("peers", "ours", 32).time(times["ours"]).rate("gb_per_s", 0.06)
bench.claim("Ours, too, is fast", "vs_torch", times.ratio("theirs", "ours"), at_least=1.5)
bench.claim("It is small", "size", 3, at_most=2)
#MORE
bench.finish()
"""


class Recording(ScratchTest):
    def setUp(self):
        super().setUp()
        self.write("sample.csv", SAMPLE_RESULTS)
        self.write("bin/demo", f'#!/bin/sh\ncp "{self.scratch}/sample.csv" "$2"\n', executable=True)
        self.file = self.write("out/demo.csv", "earlier")

    def measure(self, torch=STAND_IN, more=""):
        self.write("site/torch.py", torch)
        self.write("demo_torch.py", SCRIPT.replace("#MORE", more))
        with mock.patch.dict(os.environ, PYTHONPATH=str(self.scratch / "site")):
            record._measure_one(
                Chapter(1, "demo", self.scratch), self.file, record.Settings(self.scratch)
            )
        return read_results(self.file)

    def by_hand(self, *options):
        self.write("site/torch.py", STAND_IN)
        script = self.write("demo_torch.py", SCRIPT)
        paths = f"{ROOT / 'common'}:{self.scratch / 'site'}"
        return run(sys.executable, "-B", script, *options, PYTHONPATH=paths)

    def test_its_rows_and_claims_join_the_programs(self):
        results = self.measure(more="bench.leave_out('vs_triton', 'No\\nTriton.')")
        self.assertEqual(results.facts["pytorch"], "0.0")
        row = {k.metric: v for k, v in results.values.items() if k[:3] == ("peers", "ours", "32")}
        self.assertEqual(list(row.values()), [6, 2, 10, 10, 6, 30])
        self.assertEqual(results.values[Key("filter", "plain", "32", "median_ms")], 2.125)
        self.assertEqual(
            results.claims[1:],
            [
                Claim("Ours, too, is fast", ">= 1.5", "vs_torch", True),
                Claim("It is small", "<= 2", "size", False),
            ],
        )
        self.assertEqual(results.left_out, [("vs_triton", "No Triton.")])

    def test_a_file_that_is_cut_among_its_claims_is_refused(self):
        self.write("sample.csv", "# claims: 1\n" + SAMPLE_RESULTS)
        self.assertEqual(self.measure().facts["claims"], "3")
        self.file.write_text("".join(self.file.read_text().splitlines(keepends=True)[:-1]))
        with self.assertRaisesRegex(CommandError, "has 2 of its 3 claims"):
            read_results(self.file)

    def test_a_round_in_which_the_gpu_waited_for_python_is_taken_again(self):
        more = """
def stalling(stalls):
    stalls = iter(stalls)
    def work():
        torch.caught_up |= next(stalls, False)
        torch.now += 50 if torch.caught_up else 1
    return work
for name, stalls, with_python in [("once", 1, False), ("kept", 1, True), ("always", 99, False)]:
    torch.caught_up = False
    work = stalling([False] * 3 + [True] * stalls)
    bench.summary(name, bench.time({name: work}, with_python=with_python)[name].median_ms)
"""
        results = self.measure(more=more)
        self.assertEqual([*map(results.summary, ("once", "kept", "always"))], [1, 50, 50])
        self.assertEqual(
            [note for note in results.notes if "Python" in note],
            ["The times of always may include waits for Python."],
        )

    def test_where_it_cannot_run_its_claims_are_left_out_by_name(self):
        for torch, more, reason in [
            ("raise ImportError", "", "It needs a PyTorch"),
            ("def ones(*_, **__): raise RuntimeError", "", "It needs a PyTorch"),
            (STAND_IN, "stop('this GPU has no bf16.', NO_GPU)", "This GPU has no bf16."),
        ]:
            results = self.measure(torch, more)
            self.assertEqual([each.summary for each in results.left_out], ["vs_torch", "size"])
            self.assertIn(reason, results.left_out[0].reason)
            self.assertIn("demo_torch.py was left out", results.notes[-1])
            self.assertEqual(results.summary("speedup"), 3.4)

    def test_a_failure_keeps_the_earlier_results(self):
        for more, cause in [
            ("stop('ours is wrong.')", "ours is wrong"),
            ("bench.summary('lost', float('nan'))", "not a finite number"),
            ("bench.summary('speedup', 1)", "summary///speedup too"),
        ]:
            with self.assertRaisesRegex(CommandError, f"demo_torch.py: .*{cause}"):
                self.measure(more=more)
            self.assertEqual(self.file.read_text(), "earlier")

    def test_it_adds_once_to_a_file_that_an_editor_saved(self):
        saved = self.write("saved.csv", "\ufeff" + SAMPLE_RESULTS.strip().replace("\n", "\r\n"))
        self.assert_ended(self.by_hand("--add-to", saved), 0, "DOES NOT HOLD  It is small")
        self.assert_ended(self.by_hand("--add-to", saved), 2, "already")
        self.assertEqual(len(read_results(saved).claims), 3)

    def test_bad_usage_is_refused_with_the_fix(self):
        other = self.write("other.csv", SAMPLE_RESULTS.replace("Test GPU", "Another"))
        for file in (other, self.file, self.scratch / "absent.csv"):
            self.assert_ended(self.by_hand("--add-to", file), 2, "with --csv first")
        self.assert_ended(self.by_hand("--device", 1), 2, "from 0 to 0")
        self.assert_ended(self.by_hand("--check"), 0, "Nothing was timed")


class Hashing(ScratchTest):
    CODE = 'def f(n):\n    if n:\n        raise Stop("no")\n        n = 0\n    return f"{n:3}"\n'

    def hash_with(self, script, helper="runs = 30"):
        self.write("common/measuring_core.txt", "")
        self.write("common/torch_bench.py", helper)
        chapter = self.write("chapters/01-demo/demo.cu", "int main() {}").parent
        if script:
            self.write("chapters/01-demo/demo_torch.py", script)
        return code_hash(chapter)

    def test_the_helper_counts_only_for_a_chapter_with_a_script(self):
        self.assertEqual(self.hash_with(""), self.hash_with("", "runs = 3"))
        self.assertNotEqual(self.hash_with(self.CODE), self.hash_with(self.CODE, "runs = 3"))

    def test_code_and_indentation_count(self):
        for old, new in [("= 0", "= None"), ("        n =", "    n ="), (":3", ":4"), ("):", ")")]:
            changed = self.CODE.replace(old, new)
            self.assertNotEqual(self.hash_with(changed), self.hash_with(self.CODE), new)

    def test_words_and_layout_do_not(self):
        reworded = '\ufeff"""Why."""\n' + self.CODE.replace('"no")', "'never')  # Why not.\n")
        self.assertEqual(self.hash_with(reworded.replace("\n", "\r\n")), self.hash_with(self.CODE))

    def test_every_python_gives_the_same_hash(self):
        helper = (ROOT / "common/torch_bench.py").read_text(encoding="utf-8")
        wanted, header = self.hash_with(self.CODE, helper), self.scratch / "hash.h"
        hasher = ROOT / "scripts/measured/results/code_hash.py"
        for python in filter(None, (shutil.which(f"python3.{minor}") for minor in range(9, 15))):
            if run(python, "-V").returncode == 0:
                run(python, hasher, self.scratch / "chapters/01-demo", header, "")
                self.assertIn(wanted, header.read_text(), python)
                header.unlink()


@needs_torch(gpu=False)
class Checking(ScratchTest):
    def test_only_output_within_the_tolerance_passes(self):
        script = """
import sys, torch
from torch_bench import Bench
bench = Bench.__new__(Bench)
bench._checks, want = 0, torch.tensor([0.0, 1.0, -1.0])
bench.check("zeros", want * 0, want * 0, 0)
for got in (want + 1e-4, want + 1e-2, want / want * want, want[:2]):
    try: print(bench.check("ours", got, want, 1e-3) > 0)
    except SystemExit: print("refused")
"""
        outcome = run(sys.executable, "-B", "-c", script, PYTHONPATH=str(ROOT / "common"))
        self.assertEqual(outcome.stdout.split(), ["True", *["refused"] * 3], outcome.stderr)


@needs_torch(gpu=True)
class EachChaptersScript(ScratchTest):
    def test_it_finds_nothing_wrong(self):
        for script in sorted(ROOT.glob("chapters/*/*_torch.py")):
            with self.subTest(script.name):
                outcome = run(sys.executable, script, "--check", PYTHONPATH=str(ROOT / "common"))
                if outcome.returncode == 77:
                    raise unittest.SkipTest(outcome.stderr.strip())
                self.assert_ended(outcome, 0, "none is wrong")
