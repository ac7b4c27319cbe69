"""Building and running a submission on a real GPU, plain and under compute-sanitizer."""

from __future__ import annotations

import ctypes
import functools
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ..course.exercise import Exercise
from ..course.trials import Case
from ..errors import BAD_USAGE, CommandError
from ..files.writing import locked
from ..setup.toolkit import find_cuda_tool
from .cache import HARNESS, cached_object
from .cases import Job, Run, run_cases
from .compiled import nvcc_command, run_nvcc
from .notes import Note
from .submission import Unavailable

_MAJOR, _MINOR = 75, 76  # CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_*
_SANITIZER_LINE = re.compile(r"^=========[ \t]*(\S.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Gpu:
    name: str
    capability: int
    identity: str
    memory_bytes: int


@functools.cache
def first_gpu() -> Gpu | None:
    """Asks the driver, so this is the card that a program would get, under a scheduler too."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    device, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    name, identity = ctypes.create_string_buffer(256), ctypes.create_string_buffer(16)
    memory = ctypes.c_size_t()
    failed = (
        driver.cuInit(0)
        or driver.cuDeviceGet(ctypes.byref(device), 0)
        or driver.cuDeviceGetAttribute(ctypes.byref(major), _MAJOR, device)
        or driver.cuDeviceGetAttribute(ctypes.byref(minor), _MINOR, device)
        or driver.cuDeviceGetName(name, len(name), device)
        or driver.cuDeviceGetUuid(identity, device)
        or driver.cuDeviceTotalMem_v2(ctypes.byref(memory), device)
    )
    if failed:
        return None
    return Gpu(
        name.value.decode(errors="replace"),
        10 * major.value + minor.value,
        identity.raw.hex(),
        memory.value,
    )


@functools.cache
def _asked(nvcc: str, option: str) -> str:
    return subprocess.run([nvcc, option], capture_output=True, text=True, check=False).stdout


def gpu_for(exercise: Exercise) -> tuple[Gpu, str]:
    """This machine's GPU if it will do, and the architecture to compile for."""
    gpu, needed = first_gpu(), exercise.oldest_gpu
    if gpu is None or not needed.is_met_by(gpu.capability):
        raise Unavailable(f"This needs {needed}{f', and here is the {gpu.name}' if gpu else ''}.")
    architecture = needed.architecture if needed.exact else f"sm_{gpu.capability}"
    known = _asked(nvcc_command(architecture)[0], "--list-gpu-code").split()
    if f"sm_{gpu.capability}" not in known:
        raise Unavailable(f"This nvcc is too old for the {gpu.name}. Install a later toolkit.")
    return gpu, architecture


def check_objects(exercise: Exercise, architecture: str, scratch: Path) -> list[Path]:
    """The check and the harness, compiled for a GPU."""
    nvcc = nvcc_command(architecture)
    recipe = f"{_asked(nvcc[0], '--version')} {[word for word in nvcc if word[:2] != '-I']}"

    def compiled(source: Path) -> Path:
        def build(folder: Path) -> Path:
            target = folder / "unit.o"
            command = [*nvcc, "-c", str(source), "-o", str(target)]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                raise CommandError(f"nvcc cannot compile {source}:\n{done.stderr}", BAD_USAGE)
            return target

        return cached_object(source, recipe, scratch, build)

    with ThreadPoolExecutor() as pool:
        sources = [exercise.file("check.cu"), HARNESS / "harness.cu", HARNESS / "race.cu"]
        return list(pool.map(compiled, sources))


def build_for_gpu(job: Job, architecture: str) -> Path:
    submission, exercise = job.submission, job.exercise
    nvcc = nvcc_command(architecture)
    program, unit = submission.folder / "on_gpu", "on_gpu.o"
    with ThreadPoolExecutor() as pool:
        objects = pool.submit(check_objects, exercise, architecture, submission.folder)
        built, said = run_nvcc(
            job, [*nvcc, f"-I{exercise.folder}", "-c", submission.unit.name, "-o", unit]
        )
    if built:
        libraries = [f"-l{name}" for name in exercise.libraries]
        link = ["--no-device-link", unit, *objects.result(), *libraries, "-o", program.name]
        built, said = run_nvcc(job, [*nvcc, *map(str, link)])
    if not built:
        raise submission.compiler_error(said)
    return program


class OnGpu:
    """A submission, linked with its check for the GPU of this machine."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.gpu, architecture = gpu_for(job.exercise)
        self._program = build_for_gpu(job, architecture)

    def run(self, stage: str, cases: Sequence[Case], prefix: Sequence[str] = ()) -> Run:
        # Gradings share the card, until one of them times something.
        lock = Path(tempfile.gettempdir(), f"measured-{os.getuid()}-{self.gpu.identity}.lock")
        with locked(lock, shared=stage != "speed" or not self._job.timed_alone):
            return run_cases(self._job, [*prefix, self._program], stage, cases, os.environ)

    def sanitize(self, tools: Sequence[str]) -> Run:
        """The first run that goes wrong under one of the tools, or else a clean one."""
        sanitizer = find_cuda_tool("compute-sanitizer")
        if sanitizer is None:
            raise Unavailable("This needs compute-sanitizer, from the CUDA Toolkit.")
        log = self._job.submission.folder / "sanitizer.log"
        for tool in tools:
            log.write_bytes(b"")
            options = ["--tool", tool, "--print-limit", "3", "--show-backtrace", "device"]
            run = self.run(
                "safe", self._job.exercise.cases, [sanitizer, *options, "--log-file", log.name]
            )
            said = log.read_text(encoding="utf-8", errors="replace")
            if re.search(r"not supported|Unable to find injection|Failed to initialize", said):
                raise Unavailable(f"compute-sanitizer does not work here: {said.strip()[:300]}")
            if re.search(r"SUMMARY: [1-9]", said):
                run.faults.append(_sanitizer_note(tool, said))
            if run.faults or run.wrong:
                return run
        return Run()


def _sanitizer_note(tool: str, said: str) -> Note:
    first_error = re.split(r"(?m)^=========\s*$", said)[0]
    lines = [line for line in _SANITIZER_LINE.findall(first_error) if line != "COMPUTE-SANITIZER"]
    place = re.search(r"submission\.cuh:(\d+)", first_error)
    text = re.sub(
        r"\+0x\w+ in \S*submission\.cuh:",
        ", line ",
        "; ".join(lines[: 2 if tool == "racecheck" else 4]),
    )
    return Note(f"From {tool}: {text}.", int(place[1]) if place else None)
