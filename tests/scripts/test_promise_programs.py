"""The first promise: a program or a script that was written against a release keeps working.

tests/pages/released_links.test.mjs has the explorers' links.
"""

from __future__ import annotations

import argparse
import contextlib
import re
import runpy
import unittest
from collections.abc import Sequence
from typing import Any, NoReturn
from unittest import mock

from released import RELEASED, losses, read_json, results_file
from support import NVCC, ScratchTest, run

from measured.book.outline import BACK_PAGES, FRONT_PAGES
from measured.course.budgets import CHAIN_COUNT, CYCLES, L2_SECTORS
from measured.course.exercise import Exercise, find_exercises, parse_exercise
from measured.course.project import ROOT, find_chapters, with_headers
from measured.grader.grade import EXIT_STATUS
from measured.setup import toolkit

NAMES = read_json(RELEASED / "names.json")
HELPERS = RELEASED / "helpers.cu"


class Parsed(Exception):
    """The command has its options, and would now start its work."""


def start(command: str, words: Sequence[str]) -> None:
    """Runs a command as far as the end of its parsing, which raises Parsed or SystemExit."""

    def stopping(name: str) -> Any:
        parse = getattr(argparse.ArgumentParser, name)

        def parse_and_stop(parser: argparse.ArgumentParser, *arguments: Any) -> NoReturn:
            # With --help, the test only asks whether the command comes through here.
            if "--help" not in words:
                parse(parser, *arguments)
            raise Parsed

        return mock.patch.object(argparse.ArgumentParser, name, parse_and_stop)

    script = str(ROOT / "scripts" / command)
    with contextlib.ExitStack() as stack:
        for patch in (
            *map(stopping, ("parse_args", "parse_intermixed_args")),
            mock.patch("sys.argv", [script, *words]),
            mock.patch("signal.signal"),
        ):
            stack.enter_context(patch)
        runpy.run_path(script, run_name="__main__")


def without_parameter_names(code: str) -> str:
    return "".join(re.sub(r"(?<=[\s*&])\w+(?=[,)])", "", code).split())


def demands(exercise: Exercise) -> dict[str, Any]:
    """The required stages that have budgets."""
    trials = {"lesson": exercise.lesson, "speed": exercise.speed}
    return {stage: trial for stage, trial in trials.items() if stage in exercise.requires}


class Names(unittest.TestCase):
    def assert_kept(self, released: Sequence[str], today: Sequence[str]) -> None:
        self.assertEqual([name for name in released if name not in today], [], "these are gone")

    def test_every_command_line_is_accepted(self) -> None:
        for line in NAMES["commands"]:
            command, *words = line.split()
            with self.subTest(line):
                # A command that parsed in some other way would really run.
                self.assertRaises(Parsed, start, command, ["--help"])
                try:
                    self.assertRaises(Parsed, start, command, words)
                except SystemExit:
                    self.fail("it is refused")

    def test_cmake_has_every_target_option_and_preset(self) -> None:
        targets = []
        for chapter in find_chapters():
            text = (chapter.folder / "CMakeLists.txt").read_text("utf-8")
            targets += " ".join(re.findall(r"^add_chapter\(([^)]*)\)", text, re.MULTILINE)).split()
            self.assertTrue(chapter.file(".cu").is_file())
        self.assert_kept(NAMES["targets"], targets)
        top = (ROOT / "CMakeLists.txt").read_text("utf-8")
        self.assert_kept(NAMES["cmake_options"], re.findall(r"option\((\w+)", top))
        presets = read_json(ROOT / "CMakePresets.json")["configurePresets"]
        self.assert_kept(NAMES["presets"], [preset["name"] for preset in presets])

    def test_the_book_has_every_page(self) -> None:
        lessons = [chapter.slug for chapter in find_chapters()]
        self.assert_kept(NAMES["pages"], [*FRONT_PAGES, *lessons, *BACK_PAGES])

    def test_one_include_still_brings_in_the_helpers(self) -> None:
        included = [header.name for header in with_headers(ROOT / "common/chapter.cuh")]
        self.assert_kept(NAMES["chapter.cuh"], included)


class Exercises(unittest.TestCase):
    """An answer that passed must go on passing."""

    def test_each_has_the_functions_that_an_answer_defines_or_calls(self) -> None:
        for slug, functions in NAMES["exercise_functions"].items():
            (exercise,) = find_exercises([slug])
            files = with_headers(exercise.file("check.cu"))
            code = without_parameter_names("".join(file.read_text("utf-8") for file in files))
            gone = [each for each in functions if without_parameter_names(each) not in code]
            self.assertEqual(gone, [], slug)

    def test_none_asks_for_more_than_it_did(self) -> None:
        for now in find_exercises(list(NAMES["exercise_functions"])):
            text = (RELEASED / f"exercises/{now.slug}.ini").read_text("utf-8")
            then = parse_exercise(now.chapter, text)
            with self.subTest(now.slug):
                self.assertLessEqual(set(now.requires), set(then.requires))
                self.assertIn(now.gpu, (then.gpu, None))
                self.assertLessEqual(set(then.libraries), set(now.libraries))
                for stage, trial in demands(now).items():
                    self.assert_no_tighter(trial, demands(then)[stage])

    def assert_no_tighter(self, trial, earlier) -> None:
        """The counts of laziness are new, and correct verdicts that a GPU had shown to be wrong."""
        for budget in trial.budgets:
            if budget.name in (CYCLES, L2_SECTORS, CHAIN_COUNT):
                continue
            implied = any(
                (old.name, old.is_ceiling) == (budget.name, budget.is_ceiling)
                and budget.at(earlier.case).allows(old.bound)
                for old in earlier.budgets
            )
            self.assertTrue(implied, f"{budget} is new or tighter")


class Programs(ScratchTest):
    @unittest.skipUnless(NVCC, "no CUDA Toolkit")
    def test_the_helpers_build_with_one_nvcc_line_and_keep_their_flags_and_results(self) -> None:
        program, written = self.scratch / "helpers", self.scratch / "helpers.csv"
        flags = ["-std=c++17", "-arch=sm_75", "-DWITH_TOOLKIT", f"-I{ROOT}"]
        # A toolkit from conda keeps cuBLAS where the loader does not look.
        flags += ["-Xlinker", f"-rpath={toolkit.header_folder(str(NVCC)).parent / 'lib'}"]
        self.assert_ended(run(NVCC, *flags, HELPERS, "-lcublas", "-o", program), 0)

        options = ["--size", "100", "--quick", "--device", "0", "--csv", written]
        self.assert_ended(run(program, *options, CUDA_VISIBLE_DEVICES=""), 77)
        stored = results_file(RELEASED / "results/helpers.csv")
        self.assertEqual(list(losses(stored, results_file(written))), [])
        for words, code in (("--help", 0), ("-h", 0), ("--fast", 2), ("--size=4097", 2)):
            self.assert_ended(run(program, words), code)
        if toolkit.has_gpu():
            self.assert_ended(run(program), 0, "Every helper works.")

    def test_the_helpers_work_on_the_emulator(self) -> None:
        outcome = run(ROOT / "scripts/emulate", "--no-counts", HELPERS, "--", "--quick")
        self.assert_ended(outcome, 0, "Every helper works.")

    def test_the_emulator_reports_a_fault_with_the_same_keys_and_counts(self) -> None:
        report = self.scratch / "fault.json"
        outcome = run(ROOT / "scripts/emulate", "fault.cu", "--json", report, cwd=RELEASED)
        self.assert_ended(outcome, 1)
        self.assertEqual(list(losses(read_json(RELEASED / "fault.json"), read_json(report))), [])

    def test_the_commands_keep_their_exit_codes(self) -> None:
        self.assertEqual(EXIT_STATUS, {"pass": 0, "fail": 1, "incomplete": 77})
        for command in sorted({line.split()[0] for line in NAMES["commands"]}):
            self.assert_ended(run(ROOT / "scripts" / command, "--no-such-option"), 2)
        self.assert_ended(run(ROOT / "scripts/emulate", self.scratch / "absent.cu"), 2)
        self.assert_ended(run(ROOT / "scripts/grade", "no_such_chapter"), 2)
        record = [ROOT / "scripts/record", "--no-install", "--out", self.scratch / "out"]
        if NVCC:
            outcome = run(*record, "--build-dir", self.scratch / "build", CUDA_VISIBLE_DEVICES="")
            self.assert_ended(outcome, 77)
