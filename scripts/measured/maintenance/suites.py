"""Each kind of test, run and counted. A test that did not run is counted as skipped."""

from __future__ import annotations

import io
import multiprocessing
import re
import subprocess
import sys
import unittest
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from ..course.exercise import find_exercises
from ..course.project import ROOT
from ..grader.verify import verify_all
from ..results import sanitizing
from ..setup.toolkit import core_count, find_cuda_tool

SANITIZERS = ("memcheck", "racecheck", "synccheck")
PAGE_TESTS = sorted(ROOT.glob("tests/pages/*.test.mjs"))


@dataclass
class Tally:
    passed: int = 0
    failed: list[str] = field(default_factory=list)
    skipped: int = 0

    def __add__(self, other: Tally) -> Tally:
        return Tally(
            self.passed + other.passed, self.failed + other.failed, self.skipped + other.skipped
        )

    def __str__(self) -> str:
        return f"{self.passed} passed, {len(self.failed)} failed, {self.skipped} skipped"


def one_command(name: str, command: Sequence[str | Path]) -> Tally:
    """A test that is a whole command. Its output is shown only if it fails."""
    outcome = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if outcome.returncode != 0:
        print(f"{name}: FAILED\n{outcome.stdout}{outcome.stderr}", flush=True)
        return Tally(failed=[name])
    print(f"{name}: passed", flush=True)
    return Tally(passed=1)


def tally_junit(report: str) -> Tally:
    tally = Tally()
    for case in ElementTree.fromstring(report).iter("testcase"):
        skipped = case.find("skipped")
        # CTest also files a program that it could not find under "skipped".
        if skipped is not None and skipped.get("message", "").startswith("SKIP_"):
            tally.skipped += 1
        elif case.get("status") == "run":
            tally.passed += 1
        else:
            tally.failed.append(case.get("name", ""))
    return tally


def googletest(build: Path, label: str = "") -> Tally:
    report = build / "ctest.xml"
    report.unlink(missing_ok=True)
    command = ["ctest", "--test-dir", str(build), "--output-on-failure", "--no-tests=error"]
    command += [
        "-j",
        str(core_count()),
        "--output-junit",
        str(report),
        *(["-L", label] if label else []),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, errors="replace") as ctest:
        for line in ctest.stdout or ():
            # CTest's own total counts a skipped test as passed.
            if not re.search(r"^\s+Start +\d+:|% tests passed|\*Skipped|\(Skipped\)$", line):
                print(line, end="", flush=True)
    tally = tally_junit(report.read_text(encoding="utf-8")) if report.exists() else Tally()
    if ctest.returncode != 0 and not tally.failed:
        tally.failed.append("ctest")
    return tally


def count_gpu_tests() -> int:
    """How many tests are skipped when their programs are not even built."""
    sources = [*ROOT.glob("tests/common/*_test.cu"), *ROOT.glob("tests/chapters/*_test.cu")]
    return sum(
        len(re.findall(r"^(?:TYPED_)?TEST(?:_[FP])?\(", file.read_text("utf-8"), re.MULTILINE))
        for file in sources
    )


def sanitizers(build: Path, can_run: bool) -> Tally:
    """Every GPU test program, under each of compute-sanitizer's tools."""
    programs = sorted(build.glob("tests/gpu/*_test"))
    runs = len(programs) * len(SANITIZERS)
    if find_cuda_tool("compute-sanitizer") is None or not can_run:
        print("Skipped: this needs a GPU and compute-sanitizer.")
        return Tally(skipped=runs)
    failed = sanitizing.objections(programs, SANITIZERS)
    return Tally(runs - len(failed), failed)


def exercises() -> Tally:
    """Every solution and every starter, graded."""
    findings = verify_all(find_exercises())
    results = [finding.result for finding in findings]
    failed = [finding.name for finding in findings if finding.result == "failed"]
    return Tally(results.count("passed"), failed, results.count("skipped"))


def _python_file(path: Path) -> Tally:
    sys.path.insert(0, str(path.parent))
    log = io.StringIO()
    tests = unittest.defaultTestLoader.loadTestsFromName(path.stem)
    result = unittest.TextTestRunner(log, buffer=True).run(tests)
    failed = {test.id().split(" ")[0] for test, _ in result.failures + result.errors}
    passed = max(result.testsRun - len(failed) - len(result.skipped), 0)
    tally = Tally(passed, sorted(failed), len(result.skipped))
    reasons = "".join(
        f"\n  skipped: {reason}" for reason in {reason for _, reason in result.skipped}
    )
    print(f"{path.name}: {tally}{reasons}", log.getvalue() if failed else "", flush=True)
    return tally


def python_tests() -> Tally:
    files = sorted(ROOT.glob("tests/scripts/test_*.py"))
    # By far the longest. Begun late, it would leave the other cores idle.
    files.sort(key=lambda file: file.stem != "test_grade_exercises")
    with ProcessPoolExecutor(core_count(), multiprocessing.get_context("spawn")) as pool:
        return sum(pool.map(_python_file, files), Tally())


def page_tests(scratch: Path) -> Tally:
    report = scratch / "pages.tap"
    report.unlink(missing_ok=True)
    command = ["node", "--test", "--test-reporter=spec", "--test-reporter-destination=stdout"]
    # By default Node leaves one core free, which on two is half of them.
    command += [f"--test-concurrency={min(core_count(), 8)}"]
    command += ["--test-reporter=tap", f"--test-reporter-destination={report}"]
    status = subprocess.call([*command, *PAGE_TESTS], cwd=ROOT)
    text = report.read_text(encoding="utf-8") if report.exists() else ""
    counts = {
        name: int(count)
        for name, count in re.findall(r"^# (pass|skipped) (\d+)$", text, re.MULTILINE)
    }
    failed = re.findall(r"^\s*not ok \d+ - (.*)$", text, re.MULTILINE) or (
        ["node --test"] if status else []
    )
    return Tally(counts.get("pass", 0), failed, counts.get("skipped", 0))
