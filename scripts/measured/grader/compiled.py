"""What nvcc makes of a submission: its registers, spills and instructions. This needs no GPU."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..course.budgets import INSTRUCTION_COUNT, KERNEL_COUNTS
from ..course.project import include_flags
from ..results.kernel_reports import PTXAS_HEADING, split_by_kernel, with_short_names
from ..setup.toolkit import find_cuda_tool
from . import ptx
from .cases import Job
from .limits import run_compiler
from .notes import Count, Note
from .submission import Unavailable

_PTXAS_FIGURES = {
    "registers": r"Used (\d+) registers",
    "spill_bytes": r"(\d+) bytes spill stores",
    "local_bytes": r"(\d+) bytes (?:stack frame|cumulative stack size)",
    "shared_bytes": r"(\d+) bytes smem",
}
_ADVICE = {
    "registers": "Keep fewer values alive at once.",
    "spill_bytes": "Keep fewer values alive at once.",
    "local_bytes": "Index a thread's arrays only with constants, and keep fewer values alive.",
    "shared_bytes": "Use smaller tiles.",
}


def nvcc_command(architecture: str) -> list[str]:
    nvcc = find_cuda_tool("nvcc")
    if nvcc is None:
        raise Unavailable("This needs nvcc, from the CUDA Toolkit, which installs without a GPU.")
    code = f"arch={architecture.replace('sm', 'compute')},code={architecture}"
    includes = include_flags()
    return [os.path.abspath(nvcc), "-std=c++17", "-O3", "-lineinfo", "-gencode", code, *includes]  # noqa: PTH100


def run_nvcc(job: Job, command: Sequence[str | Path]) -> tuple[bool, str]:
    """Whether it succeeded, and what it said."""
    done = run_compiler(command, job.limits, job.submission.folder, {**os.environ, "LC_ALL": "C"})
    return done.status == 0, (done.stdout + done.stderr).decode(errors="replace")


class Compiled:
    """Always for the oldest GPU that the exercise allows, so that every machine counts the same."""

    def __init__(self, job: Job) -> None:
        submission = job.submission
        nvcc = nvcc_command(job.exercise.oldest_gpu.architecture)
        options = [f"-I{job.exercise.folder}", "-cubin", "--keep", "-Xptxas", "-v"]
        built, said = run_nvcc(job, [*nvcc, *options, submission.unit.name])
        if not built:
            (submission.folder / "empty.cu").touch()
            works, complaint = run_nvcc(job, [*nvcc, "-cubin", "empty.cu"])
            if not works:
                raise Unavailable(f"nvcc does not work here: {complaint.strip()[:300]}")
            raise submission.compiler_error(re.sub(r"(?m)^ptxas info.*", "", said))
        code = submission.unit.with_suffix(".ptx").read_text(encoding="utf-8", errors="replace")
        preprocessed = submission.unit.with_suffix(".cpp1.ii").read_bytes()
        included = re.findall(rb'^# 1 "(.*)"', preprocessed, re.MULTILINE)
        submission.refuse_solutions(Path(os.fsdecode(name)) for name in included)
        self._functions = ptx.functions(code, submission.path.name)
        self._kernels = split_by_kernel(said, PTXAS_HEADING)

    def count(self, name: str) -> Count:
        if found := INSTRUCTION_COUNT.fullmatch(name):
            return self._instructions(found["opcodes"].split("|"), bool(found["in_loops"]))
        amounts = {
            kernel: max(map(int, re.findall(_PTXAS_FIGURES[name], report)), default=0)
            for kernel, report in self._kernels.items()
        }
        causes = [
            Note(
                f"{with_short_names(kernel)} has {amount:,} {KERNEL_COUNTS[name]}.",
                self._functions.get(kernel, ptx.Function()).line,
            )
            for kernel, amount in sorted(amounts.items(), key=lambda entry: -entry[1])
            if amount
        ]
        return Count(max(amounts.values(), default=0), causes, _ADVICE[name])

    def _instructions(self, patterns: Sequence[str], only_in_loops: bool) -> Count:
        by_line = Counter(
            instruction.line
            for function in self._functions.values()
            for instruction in function.instructions
            if any(map(instruction.matches, patterns))
            and (instruction.in_loop or not only_in_loops)
        )
        causes = [
            Note(f"This line makes {n:,} of them.", line)
            for line, n in by_line.most_common()
            if line
        ]
        advice = "Reword those lines so that nvcc need not make them."
        lack = "nvcc made too few of them. Use the lesson's technique where the work is done."
        return Count(sum(by_line.values()), causes, advice, lack)
