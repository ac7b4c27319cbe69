"""Build the chapters and measure them on this machine's GPU. Needs no Doxygen or gnuplot."""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..course.briefs import find_projects
from ..course.project import DEFAULT_BUILD, Chapter, find_chapters, shown
from ..errors import BAD_USAGE, FAILED, NO_GPU, CommandError
from ..files.stamps import Stamp, fingerprint
from ..files.writing import replacing_file
from ..setup import prerequisites, toolkit
from . import repeatability, sanitizing, torch_script
from .profiling import record_tool_output
from .reader import Results, claims_in_words, read_results


@dataclass(frozen=True)
class Settings:
    build: Path
    device: int = 0
    quick: bool = False
    profile: bool = False
    reuse: bool = False
    """Whether to keep results that the same program measured on the same GPU."""


def add_measuring_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--quick", action="store_true", help="smaller sizes and fewer repeats")
    parser.add_argument("--device", type=int, default=0, metavar="K", help="the GPU to measure")
    add_build_option(parser)


def add_build_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--build-dir",
        type=lambda text: Path(text).resolve(),
        default=DEFAULT_BUILD,
        metavar="DIR",
        help="where to build (default: build/ in the repository)",
    )
    prerequisites.add_install_option(parser)


def _run_program(chapter: Chapter, results_file: Path, settings: Settings) -> None:
    command = [str(settings.build / "bin" / chapter.slug), "--csv", str(results_file)]
    command += ["--device", str(settings.device), *(["--quick"] if settings.quick else [])]
    outcome = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if outcome.returncode != 0:
        cause = outcome.stderr.strip().removeprefix("error: ") or f"status {outcome.returncode}"
        code = outcome.returncode if outcome.returncode in (BAD_USAGE, NO_GPU) else FAILED
        raise CommandError(cause, code)


def _measure_one(chapter: Chapter, results_file: Path, settings: Settings) -> str:
    """Runs the chapter's program and any PyTorch script, and says in a few words how it went."""
    results_file.parent.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    if script := torch_script.script_of(chapter):
        with replacing_file(results_file) as draft:
            _run_program(chapter, draft, settings)
            torch_script.add_results(script, draft, settings.device, settings.quick)
    else:
        _run_program(chapter, results_file, settings)
    seconds = time.monotonic() - started
    return f"{claims_in_words([read_results(results_file)])} ({seconds:.1f} s)"


def _measure_if_changed(chapter: Chapter, results_file: Path, settings: Settings) -> str:
    def stamp() -> Stamp:
        gpu = toolkit.gpu_listing(), os.environ.get("CUDA_VISIBLE_DEVICES"), settings.device
        files = [settings.build / "bin" / chapter.slug, results_file]
        files += torch_script.installed_torch() if torch_script.script_of(chapter) else []
        return Stamp(results_file.with_suffix(".stamp"), fingerprint(files, gpu, settings.quick))

    if stamp().is_current():
        return "unchanged (--afresh measures it anyway)"
    outcome = _measure_one(chapter, results_file, settings)
    stamp().write()
    return outcome


def measure(
    chapters: Sequence[Chapter], results_file: Callable[[Chapter], Path], settings: Settings
) -> list[Chapter]:
    """Builds and runs the chapters, and gives those that this GPU could run."""
    toolkit.build_chapters(settings.build, [chapter.slug for chapter in chapters])
    return measure_built(chapters, results_file, settings)


def measure_built(
    chapters: Sequence[Chapter], results_file: Callable[[Chapter], Path], settings: Settings
) -> list[Chapter]:
    """As `measure`, for chapters that are built already."""
    errors = try_each(chapters, results_file, settings)
    if failed := [slug for slug, error in errors.items() if error.code != NO_GPU]:
        raise CommandError(f"{', '.join(failed)} failed, for the reasons above.")
    if len(errors) == len(chapters):
        raise next(iter(errors.values()))
    return [chapter for chapter in chapters if chapter.slug not in errors]


def try_each(
    chapters: Sequence[Chapter], results_file: Callable[[Chapter], Path], settings: Settings
) -> dict[str, CommandError]:
    """Runs every chapter, and gives the error of each that failed or that this GPU cannot run."""
    measure_one = _measure_if_changed if settings.reuse else _measure_one
    errors: dict[str, CommandError] = {}
    for position, chapter in enumerate(chapters, 1):
        print(f"[{position}/{len(chapters)}] Measuring {chapter.slug}: ", end="", flush=True)
        try:
            print(measure_one(chapter, results_file(chapter), settings), flush=True)
        except CommandError as error:
            if error.code == BAD_USAGE:
                print("refused", flush=True)
                raise
            skipped = error.code == NO_GPU
            print(f"skipped: {str(error).splitlines()[0]}" if skipped else f"FAILED: {error}")
            errors[chapter.slug] = error
    if settings.profile:
        measured = {each: results_file(each) for each in chapters if each.slug not in errors}
        errors.update(record_tool_output(measured, settings.build, settings.device))
    return errors


def measure_projects(
    projects: Sequence[Chapter], results_file: Callable[[Chapter], Path], settings: Settings
) -> None:
    """Each whatever became of the others. The sanitizer is last, so that it costs no results."""
    failed = list(toolkit.build_what_builds(settings.build, [each.slug for each in projects]))
    built = [project for project in projects if project.slug not in failed]
    failed += try_each(built, results_file, settings)
    programs = [settings.build / "bin" / project.slug for project in built]
    failed += sanitizing.objections(
        programs, ("memcheck", "racecheck"), ["--check", "--device", str(settings.device)]
    )
    if failed:
        raise CommandError(f"{', '.join(failed)} failed, for the reasons above.")


def _measure_repeatability(chapters: Sequence[Chapter], settings: Settings) -> str:
    toolkit.build_chapters(settings.build, [chapter.slug for chapter in chapters])
    runs: dict[str, list[Results]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        results_file = Path(scratch, "run.csv")
        for chapter in chapters:
            for run in range(1, repeatability.RUNS + 1):
                print(
                    f"{chapter.slug}, run {run}: {_measure_one(chapter, results_file, settings)}",
                    flush=True,
                )
                runs.setdefault(chapter.slug, []).append(read_results(results_file))
    return repeatability.report(runs)


def _gpu_label(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9_]+", text):
        raise argparse.ArgumentTypeError("use small letters, digits and _, as in h100")
    return text


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/record", description=__doc__)
    parser.add_argument("slugs", nargs="*", metavar="SLUG", help="the chapters (default: all)")
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--out", type=Path, metavar="DIR", help="write DIR/SLUG.csv")
    where.add_argument(
        "--keep-as", type=_gpu_label, metavar="GPU", help="write each chapter's results/GPU.csv"
    )
    where.add_argument(
        "--repeatability",
        type=Path,
        metavar="FILE",
        help=f"run each chapter {repeatability.RUNS} times, and write how far its claims move",
    )
    parser.add_argument(
        "--profile",
        action="store_true",
        help="also record the compiler's and the profiler's output, in DIR/SLUG/",
    )
    parser.add_argument(
        "--projects",
        action="store_true",
        help="measure projects in place of chapters, then run them under compute-sanitizer",
    )
    add_measuring_options(parser)
    options = parser.parse_args()
    if options.projects and options.profile:
        parser.error("a project has no profile to record. Leave out --profile")
    chapters = (find_projects if options.projects else find_chapters)(options.slugs)
    toolkit.require_gpu(
        "Each chapter's recorded results are in its results/h100.csv, "
        "and 'scripts/book --recorded' builds the book from them."
    )

    def results_file(chapter: Chapter) -> Path:
        if options.keep_as:
            return chapter.recorded(options.keep_as)
        return Path(options.out, f"{chapter.slug}.csv").resolve()

    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
    prerequisites.require(prerequisites.BUILD, options.no_install)
    settings = Settings(options.build_dir, options.device, options.quick, options.profile)
    if options.repeatability:
        options.repeatability.parent.mkdir(parents=True, exist_ok=True)
        options.repeatability.write_text(
            _measure_repeatability(chapters, settings), encoding="utf-8"
        )
        return 0
    if options.projects:
        measure_projects(chapters, results_file, settings)
        return 0
    measure(chapters, results_file, settings)
    if options.out:
        print(f"To read them in the book: scripts/book --results {shown(options.out)}")
    return 0
