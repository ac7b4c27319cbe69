"""What an autograder's setup.sh runs: it gets nvcc, builds what every grading shares, and fails
unless each required stage can run.
"""

from __future__ import annotations

import argparse
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from ..course.exercise import Exercise, find_exercises
from ..errors import CommandError, run_command
from ..setup import toolchains
from ..setup.toolkit import find_cuda_tool
from .compiled import nvcc_command
from .grade import Grade, Status, as_text
from .limits import Limits
from .on_gpu import check_objects, gpu_for
from .stages import grade_submission
from .submission import Unavailable


def _toolkit_settings(exercise: Exercise, gpu: bool) -> dict[str, str]:
    """The variables that choose the image's own toolkit if it will do, or else conda-forge's."""
    nvcc = find_cuda_tool("nvcc")
    if nvcc and toolchains.is_new_enough(nvcc) and (not gpu or find_cuda_tool("compute-sanitizer")):
        return {"CUDACXX": nvcc}
    toolchain = toolchains.cuda_for_grading(gpu, exercise.libraries)
    installed = toolchain.require(no_install=False)
    # The linker writes this path into a program, which then finds cuBLAS and its like.
    return {"CUDACXX": str(installed), "LD_RUN_PATH": str(installed.parents[1] / "lib")}


def _try_nvcc(exercise: Exercise, scratch: Path) -> None:
    """Grading the starter may not show that nvcc is broken, as the emulator stands in for it."""
    (scratch / "empty.cu").touch()
    command = [*nvcc_command(exercise.oldest_gpu.architecture), "-cubin", "empty.cu"]
    done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise Unavailable(f"{command[0]} does not work here:\n{done.stderr}")


def _try_starter(grade: Grade) -> None:
    meant = grade.exercise.starter_fails
    if stage := grade.first(Status.UNAVAILABLE):
        raise Unavailable(f"The stage '{stage}' cannot run here, as the report above says.")
    if grade.first(Status.FAILED) != meant:
        raise Unavailable(
            f"The starter should fail first at '{meant}', and the report above differs. "
            "Try the exercise with scripts/test_exercises."
        )


def prepare(exercise: Exercise, gpu: bool) -> dict[str, str]:
    """Gives the variables that a grading needs."""
    settings = {}
    if exercise.needs or gpu:
        settings = _toolkit_settings(exercise, gpu)
        os.environ.update(settings)
        with tempfile.TemporaryDirectory() as scratch:
            _try_nvcc(exercise, Path(scratch))
            if gpu:
                check_objects(exercise, gpu_for(exercise)[1], Path(scratch))
    print(
        "Grading the starter, which builds the emulator and the check. It should fail.", flush=True
    )
    starter = exercise.file("starter.cuh").read_bytes()
    grade = grade_submission(exercise, "starter.cuh", starter, Limits(), use_gpu=gpu)
    print(as_text(grade))
    _try_starter(grade)
    return settings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slug")
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--settings", type=Path, required=True, help="the shell file to write")
    options = parser.parse_args()
    (exercise,) = find_exercises([options.slug])
    try:
        settings = prepare(exercise, options.gpu)
    except Unavailable as lack:
        raise CommandError(f"this machine cannot grade {exercise.slug}. {lack}") from None
    lines = [f"export {name}={shlex.quote(value)}\n" for name, value in settings.items()]
    options.settings.write_text("".join(lines), encoding="utf-8")
    print(f"Ready to grade {exercise.slug}.")
    return 0


if __name__ == "__main__":
    run_command(main)
