"""Check, time, report: bench.cuh for a chapter's script that sets our kernels beside PyTorch's.

A script makes one `Bench`, builds its kernels with `library`, checks them with `check`, times them
with `time`, and ends with `finish`. Run it at the top of the repository:

    PYTHONPATH=common python3 chapters/NN-slug/slug_torch.py
"""

from __future__ import annotations

import argparse
import csv
import ctypes
import hashlib
import io
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, NoReturn, TypeVar

import torch

ROOT = Path(__file__).resolve().parents[1]
FAILED, BAD_USAGE, NO_GPU = 1, 2, 77
_HEADER = "experiment,variant,x,metric,value\n"
_HEAD_START_CYCLES = 100_000_000  # 50 ms, at 2 GHz.
_MOST_RETAKES = 20  # Work that waits for the GPU can never get ahead of it.

T = TypeVar("T")
Work = Callable[[], object]
"""Puts work in PyTorch's current stream, and does not wait for it."""


def stop(message: str, code: int = FAILED) -> NoReturn:
    """Ends the script. After `NO_GPU`, scripts/record leaves its claims out, and goes on."""
    print(f"error: {message}", file=sys.stderr)
    sys.exit(code)


# ---- Calling our kernels ----


def library(source: Path, *flags: str, arch: str = "") -> ctypes.CDLL:
    """Builds the `extern "C"` functions of `source` for the current GPU, or for an `arch` like 90a.

    The library is kept in build/torch, and built again when the code or the command changes.
    """
    arch = arch or "{}{}".format(*torch.cuda.get_device_capability())
    command = [os.environ.get("CUDACXX", "nvcc"), "-std=c++17", "-O3", "-lineinfo", "-shared"]
    command += ["-Xcompiler=-fPIC", f"-gencode=arch=compute_{arch},code=sm_{arch}", f"-I{ROOT}"]
    command += [str(source.resolve()), *flags]
    code = [*sorted(source.parent.glob("*.cu*")), *sorted(ROOT.glob("common/*.[ch][up][hp]"))]
    digest = hashlib.sha256(repr([command, *(path.read_bytes() for path in code)]).encode())
    built = ROOT / "build/torch" / f"{source.stem}-{digest.hexdigest()[:16]}.so"
    if not built.exists():
        built.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=built.parent) as scratch:
            draft = Path(scratch, built.name)
            try:
                subprocess.run([*command, "-o", draft], check=True)
            except FileNotFoundError:
                stop(f"there is no {command[0]}. Put nvcc on the PATH, or name it in CUDACXX.")
            except subprocess.CalledProcessError:
                stop(f"{source.name} does not compile. The compiler's message is above.")
            draft.replace(built)
    return ctypes.CDLL(str(built))


def launch(function: Callable[..., int], *arguments: torch.Tensor | int | float) -> None:
    """Calls a function of a `library`, whose last parameter is a `cudaStream_t`.

    A tensor arrives as a pointer, an int as an `int64_t`, and a float as a `float`. The stream is
    PyTorch's current one. The function returns a `cudaError_t`.
    """

    def in_c(argument: torch.Tensor | int | float) -> object:
        if isinstance(argument, int):
            return ctypes.c_int64(argument)
        if isinstance(argument, float):
            return ctypes.c_float(argument)
        return ctypes.c_void_p(argument.data_ptr())

    # [launch]
    stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
    if status := function(*map(in_c, arguments), stream):
        raise torch.cuda.CudaError(status)
    # [launch]


def graphed(work: Work) -> Work:
    """The same kernels as one CUDA graph, so that no Python runs between them."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        work()  # Whatever is compiled or set up at the first call must not be captured.
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    # A graph holds only addresses. `work` holds the tensors that are there, so it must live on.
    return lambda: (graph.replay(), work)


# ---- Times, rows and claims ----


class Timing(NamedTuple):
    """The median of the runs, and the ends of their middle 80%."""

    median_ms: float
    low_ms: float
    high_ms: float


def summarize(samples_ms: Sequence[float]) -> Timing:
    tenths = statistics.quantiles(samples_ms, n=10, method="inclusive")
    return Timing(tenths[4], tenths[0], tenths[8])


class Times(dict[str, Timing]):
    """Each contender's time, by its name."""

    def ratio(self, slow: str, fast: str) -> float:
        """How many times as long `slow` takes as `fast`."""
        return self[slow].median_ms / self[fast].median_ms


@dataclass
class Row:
    """The measurements of one variant at one point of a sweep. The methods chain."""

    metrics: dict[str, float] = field(default_factory=dict)

    def add(self, metric: str, value: float) -> Row:
        if not math.isfinite(value):
            stop(f"measuring error: {metric} is not a finite number.")
        if metric in self.metrics:
            stop(f"{metric} is reported twice.")
        self.metrics[metric] = float(value)
        return self

    def time(self, timing: Timing) -> Row:
        for ending, ms in zip(("", "_low", "_high"), timing):
            self.add(f"median_ms{ending}", ms)
        return self

    def rate(self, metric: str, amount: float) -> Row:
        """After `time`: adds `amount` for each second, such as `rate("gb_per_s", bytes / 1e9)`."""
        for ending, of_time in (("", ""), ("_low", "_high"), ("_high", "_low")):
            self.add(metric + ending, 1e3 * amount / self.metrics[f"median_ms{of_time}"])
        return self


def _number(value: float) -> str:
    return f"{value:.15g}" if value == int(value) else f"{value:.6g}"


class Bench:
    """A script's command line, GPU, timer and report. Nothing is written before `finish`."""

    def __init__(self, question: str) -> None:
        parser = argparse.ArgumentParser(description=question)
        parser.add_argument("--quick", action="store_true", help="smaller sizes and fewer repeats")
        parser.add_argument("--device", type=int, default=0, metavar="K", help="the GPU to use")
        either = parser.add_mutually_exclusive_group()
        either.add_argument("--check", action="store_true", help="check, and time nothing")
        either.add_argument(
            "--add-to", type=Path, metavar="FILE", help="the file that the program's --csv wrote"
        )
        self.options = parser.parse_args()
        if not torch.cuda.is_available():
            stop(f"PyTorch {torch.__version__} sees no GPU. It needs a build for CUDA.", NO_GPU)
        if self.options.device not in range(count := torch.cuda.device_count()):
            parser.error(f"there is no such --device. Choose from 0 to {count - 1}")
        torch.cuda.set_device(self.options.device)
        torch.manual_seed(1)
        self.gpu: str = torch.cuda.get_device_name()
        self._facts = [f"pytorch: {torch.__version__}"]
        self._rows: dict[tuple[str, str, str], Row] = {}
        self._claims: list[list[str]] = []
        self._checks = 0
        if self.options.add_to:
            self._programs_results()
        print(f"PyTorch {torch.__version__} on device {self.options.device}: {self.gpu}")

    def pick(self, usual: T, for_quick: T, for_check: T) -> T:
        return for_check if self.options.check else for_quick if self.options.quick else usual

    def check(self, label: str, got: torch.Tensor, want: torch.Tensor, tolerance: float) -> float:
        """Stops unless every element is within `tolerance` times (its own size + a typical size).

        Gives the worst such error. NaN fails. `want` should come from a higher precision.
        """
        if got.shape != want.shape:
            stop(f"{label} is wrong: its shape is {tuple(got.shape)}, not {tuple(want.shape)}.")
        got, want = got.detach().double(), want.detach().double()
        size = (want.abs() + want.square().mean().sqrt()).clamp_min(sys.float_info.min)
        error = float(((got - want).abs() / size).max()) if want.numel() else 0.0
        if not error <= tolerance:
            stop(f"{label} is wrong: its error is {error:.3g}, and {tolerance:.3g} is allowed.")
        self._checks += 1
        return error

    def time(
        self,
        contenders: Mapping[str, Work],
        runs: int = 30,
        cold_l2: bool = False,
        with_python: bool = False,
    ) -> Times:
        """Times the contenders in turn, round after round, with events. Check them first.

        A round counts only if each run was wholly queued before the GPU began it, so no time holds
        a wait for Python. With `with_python`, every round counts, and the waits are in the times.
        """
        if self.options.check:
            return Times(dict.fromkeys(contenders, Timing(1, 1, 1)))
        l2_bytes = torch.cuda.get_device_properties(self.options.device).L2_cache_size
        eviction = torch.empty(2 * l2_bytes if cold_l2 else 0, dtype=torch.uint8, device="cuda")

        warmups, runs = 2, min(runs, 7) if self.options.quick else runs
        rounds: list[list[tuple[torch.cuda.Event, torch.cuda.Event]]] = []
        retakes = 0
        while len(rounds) < warmups + runs:
            events, caught_up = [], False
            for work in contenders.values():
                start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
                eviction.zero_()
                start.record()
                work()
                end.record()
                caught_up |= start.query()
                events.append((start, end))
            if caught_up and not with_python and retakes < _MOST_RETAKES:
                torch.cuda._sleep(_HEAD_START_CYCLES)  # A kernel that spins, while Python queues.
                retakes += 1
            else:
                rounds.append(events)
        if retakes == _MOST_RETAKES:
            self.note(f"The times of {', '.join(contenders)} may include waits for Python.")
        torch.cuda.synchronize()
        samples = ([a.elapsed_time(b) for a, b in events] for events in zip(*rounds[warmups:]))
        return Times(zip(contenders, map(summarize, samples)))

    def row(self, experiment: str, variant: str, x: float | None = None) -> Row:
        return self._rows.setdefault((experiment, variant, "" if x is None else _number(x)), Row())

    def summary(self, name: str, value: float) -> None:
        self.row("summary", "").add(name, value)

    def claim(
        self,
        sentence: str,
        name: str,
        value: float,
        at_least: float = -math.inf,
        at_most: float = math.inf,
    ) -> None:
        """Write `name` as a plain string, by which scripts/record knows it without PyTorch."""
        self.summary(name, value)
        if math.isinf(at_least) or math.isinf(at_most):
            bound = f">= {_number(at_least)}" if math.isinf(at_most) else f"<= {_number(at_most)}"
        else:
            bound = f"{_number(at_least)} to {_number(at_most)}"
        holds = at_least <= value <= at_most
        self._claims.append(["claim", sentence, bound, name, str(int(holds))])

    def leave_out(self, name: str, reason: str) -> None:
        """In place of a claim that cannot be tested here."""
        self._facts.append(f"left_out: {name}: {reason}")

    def note(self, text: str) -> None:
        self._facts.append(f"note: {text}")

    def finish(self) -> None:
        """Prints the rows and the claims, and adds them to the file of `--add-to`."""
        if self.options.check:
            print(f"Checked {self._checks} results, and none is wrong. Nothing was timed.")
            return
        for key, row in self._rows.items():
            shown = (m for m in row.metrics if not m.endswith(("_low", "_high")))
            print(*filter(None, key), *(f" {m} = {row.metrics[m]:.4g}" for m in shown))
        for _, sentence, bound, name, holds in self._claims:
            verdict = "holds" if holds == "1" else "DOES NOT HOLD"
            print(f"  {verdict:15}{sentence} ({name} needs {bound})")
        print(*self._facts[1:], sep="\n")
        if self.options.add_to:
            self._add_to(self.options.add_to)

    def _programs_results(self) -> tuple[str, str]:
        """The lines of the file above its header, and below."""
        path, fix = self.options.add_to, "Run the chapter's program with --csv first."
        try:
            text = path.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            stop(f"{path}: {error.strerror}. {fix}", BAD_USAGE)
        facts, header, rows = text.partition(_HEADER)
        if not header or f"# gpu: {self.gpu}\n" not in facts:
            stop(f"{path} is not a program's results file from the {self.gpu}. {fix}", BAD_USAGE)
        if "# pytorch: " in facts:
            stop(f"{path} has a script's results already. {fix}", BAD_USAGE)
        return facts, rows.rstrip("\n") + "\n"

    def _add_to(self, path: Path) -> None:
        facts, rows = self._programs_results()
        facts += "".join(f"# {' '.join(fact.split())}\n" for fact in self._facts)
        taken = {tuple(cells[:4]) for cells in csv.reader(rows.splitlines())}
        added = io.StringIO()
        writer = csv.writer(added, lineterminator="\n")
        for key, row in self._rows.items():
            for metric, value in row.metrics.items():
                if (*key, metric) in taken:
                    stop(f"the program reports {'/'.join((*key, metric))} too. Rename one.")
                writer.writerow([*key, metric, _number(value)])
        writer.writerows(self._claims)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, path.name)
            draft.write_text(facts + _HEADER + rows + added.getvalue(), encoding="utf-8")
            draft.replace(path)
