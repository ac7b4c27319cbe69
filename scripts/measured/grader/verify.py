"""Show that each exercise's solution passes, and that its starter fails where it is meant to.

What this machine cannot grade is skipped, and named.
"""

from __future__ import annotations

import argparse
import contextlib
import re
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ..course.exercise import Exercise, add_private_option, find_exercises
from ..errors import FAILED, CommandError
from ..setup.toolkit import core_count
from .answers import TRIAL_SEED, Answer, Times, trial_answers
from .cases import Job
from .grade import Status, as_text
from .limits import Limits, interrupted
from .on_gpu import build_for_gpu, check_objects, first_gpu, gpu_for
from .stages import grade_submission
from .submission import DoesNotCompile, Unavailable, submitted

FILES = ("solution.cuh", "starter.cuh")
MOST_AT_ONCE = 16
SPEED_CASE_BYTES = 4 << 30
_STUDENTS_COPY = "This is a student's copy, with no solutions."


@dataclass(frozen=True)
class Finding:
    name: str
    result: str  # passed, failed or skipped
    details: str


def verify(
    exercise: Exercise, file: str, may_share_gpu: bool = False, seed: int | None = None
) -> Finding:
    name, path = f"{exercise.slug} {file}", exercise.file(file)
    if not exercise.file("solution.cuh").exists():
        return Finding(name, "skipped", _STUDENTS_COPY)
    try:
        alone = not may_share_gpu or bool(exercise.speed and exercise.speed.budgets)
        grade = grade_submission(
            exercise, file, path.read_bytes(), Limits(), seed, timed_alone=alone
        )
    except CommandError as error:
        return Finding(name, "failed", str(error))
    failed = [stage for stage, result in grade.stages.items() if result.status is Status.FAILED]
    if file == "solution.cuh":
        is_wrong, can_tell = bool(failed), grade.verdict == "pass"
    else:
        meant = exercise.starter_fails
        can_tell = grade.stages[meant].status is not Status.UNAVAILABLE
        earlier = failed and exercise.stages.index(failed[0]) < exercise.stages.index(meant)
        is_wrong = bool(earlier) or (can_tell and meant not in failed)
    result = "failed" if is_wrong else "passed" if can_tell else "skipped"
    return Finding(name, result, as_text(grade))


def verify_answer(answer: Answer) -> Finding:
    """With no GPU, which is where a verdict could part from what a GPU does."""
    name, due = " ".join(answer.key), Times().due_verdict(answer)
    if due is None:
        return Finding(
            name, "skipped", "Its time calls for neither verdict, or it is a known miss."
        )
    text = answer.path.read_text(encoding="utf-8")
    grade = grade_submission(
        answer.exercise, answer.path.name, text.encode(), Limits(), TRIAL_SEED, False
    )
    if grade.verdict == "incomplete":
        return Finding(name, "skipped", as_text(grade))
    said = " ".join(as_text(grade).split())
    says = all(words in said for words in re.findall(r"(?m)^// says: (.*)", text))
    return Finding(name, "passed" if grade.verdict == due and says else "failed", as_text(grade))


def links_for_gpu(exercise: Exercise) -> Finding:
    """Builds what a GPU would run, which needs only nvcc."""
    name = f"{exercise.slug} builds for a GPU"
    if not exercise.file("solution.cuh").exists():
        return Finding(name, "skipped", _STUDENTS_COPY)
    text = exercise.file("solution.cuh").read_text(encoding="utf-8")
    try:
        with submitted("solution.cuh", text) as submission:
            build_for_gpu(Job(exercise, submission, Limits(), 0), exercise.oldest_gpu.architecture)
    except Unavailable as lack:
        return Finding(name, "skipped", str(lack))
    except (DoesNotCompile, CommandError) as error:
        return Finding(name, "failed", str(error))
    return Finding(name, "passed", "")


def _compile_check(exercise: Exercise) -> None:
    """Work for the cores that would wait for the emulator's build. Grading reports any fault."""
    with contextlib.suppress(Unavailable, CommandError), tempfile.TemporaryDirectory() as scratch:
        check_objects(exercise, gpu_for(exercise)[1], Path(scratch))


def verify_all(exercises: Sequence[Exercise], verbose: bool = False) -> list[Finding]:
    findings = []
    gpu, workers = first_gpu(), min(core_count(), MOST_AT_ONCE)
    # A time that is neither judged nor shown needs no turn of its own, if the card has the room.
    share = not verbose and gpu is not None and gpu.memory_bytes >= workers * SPEED_CASE_BYTES
    with ThreadPoolExecutor(workers) as pool, ThreadPoolExecutor(workers) as ahead:
        try:
            for exercise in exercises:
                ahead.submit(_compile_check, exercise)
            work = [pool.submit(verify, e, file, share) for file in FILES for e in exercises]
            for future in work:
                findings.append(future.result())
                show(findings[-1], verbose)
        except KeyboardInterrupt:
            interrupted.set()
            ahead.shutdown(wait=False, cancel_futures=True)
            pool.shutdown(cancel_futures=True)
            raise
    return findings


def show(finding: Finding, verbose: bool) -> None:
    print(f"{finding.name}: {finding.result.replace('failed', 'FAILED')}", flush=True)
    if finding.details and (verbose or finding.result == "failed"):
        print(f"{finding.details}\n", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/test_exercises", description=__doc__)
    parser.add_argument("slugs", nargs="*", metavar="SLUG", help="default: every exercise")
    parser.add_argument("--verbose", action="store_true", help="show every grade")
    parser.add_argument("--link", action="store_true", help="also build what a GPU would run")
    parser.add_argument("--answers", action="store_true", help="also grade those in answers/")
    add_private_option(parser)
    options = parser.parse_args()
    start = time.monotonic()
    exercises = find_exercises(options.slugs, options.exercises)
    findings = verify_all(exercises, options.verbose)
    answers = [answer for each in exercises for answer in trial_answers(each) if options.answers]
    with ThreadPoolExecutor(core_count()) as pool:
        for finding in pool.map(verify_answer, answers):
            findings.append(finding)
            show(finding, options.verbose)
    for exercise in exercises if options.link else ():
        findings.append(links_for_gpu(exercise))
        show(findings[-1], options.verbose)
    results = [finding.result for finding in findings]
    counts = ", ".join(f"{results.count(word)} {word}" for word in ("passed", "failed", "skipped"))
    print(f"{counts}, in {time.monotonic() - start:.0f} s")
    return FAILED if "failed" in results else 0
