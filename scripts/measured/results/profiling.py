"""Recording the tool output that a chapter's profile.ini asks for."""

from __future__ import annotations

import configparser
import csv
import io
import re
import shlex
import subprocess
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..course.project import ROOT, Chapter
from ..errors import CommandError
from ..files.writing import replacing_folder
from ..setup.toolkit import cached_setting, core_count, find_cuda_tool
from . import kernel_reports
from .reader import read_results

COUNTERS_REFUSED = (
    "this user may not read the GPU's performance counters (ERR_NVGPUCTRPERM). Ask the "
    "administrator to load the driver with NVreg_RestrictProfilingToAdminUsers=0, or leave out "
    "--profile: no chapter's program needs counters."
)


def _tool(name: str) -> str:
    path = find_cuda_tool(name)
    if path is None:
        raise CommandError(f"--profile needs {name}, from the CUDA Toolkit. Put it on the PATH.")
    return path


def _run(command: list[str], status: int = 0) -> str:
    outcome = subprocess.run(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    if "ERR_NVGPUCTRPERM" in outcome.stdout:
        raise CommandError(COUNTERS_REFUSED)
    if outcome.returncode != status:
        raise CommandError(
            f"{shlex.join(command)} ended with {outcome.returncode}, not {status}:\n"
            + outcome.stdout[-2000:]
        )
    return outcome.stdout


def counters_by_label(ncu_csv: str) -> str:
    """Nsight Compute's CSV as label,kernel,metric,value."""
    lines = [line for line in ncu_csv.splitlines() if line.startswith('"')]
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(["label", "kernel", "metric", "value"])
    for row in csv.DictReader(lines):
        label = re.search(r"label=(\w+)", " ".join(row.values()))
        if label:
            kernel = kernel_reports.short_name(row["Kernel Name"])
            value = row["Metric Value"].replace(",", "")
            writer.writerow([label[1], kernel, row["Metric Name"], value])
    if table.getvalue().count("\n") == 1:
        raise CommandError("ncu saw no launch of run_labelled that matches profile.ini's labels.")
    return table.getvalue()


def _counters(program: Path, recipe: configparser.SectionProxy, device: int) -> str:
    labels = "|".join(recipe.get("labels", ".*").split())
    with tempfile.NamedTemporaryFile("r", suffix=".csv") as log:
        ncu = [_tool("ncu"), "--clock-control", "none", "--csv", "--print-units", "base"]
        ncu += ["--nvtx", "--nvtx-include", f"regex:label=({labels})$/", "--log-file", log.name]
        ncu += ["--metrics", ",".join(recipe["metrics"].split())]
        arguments = [*shlex.split(recipe.get("arguments", "")), "--device", str(device)]
        try:
            _run([*ncu, str(program), *arguments])
        except CommandError as error:
            said = log.read()
            refused = "ERR_NVGPUCTRPERM" in said
            raise CommandError(
                COUNTERS_REFUSED if refused else f"{error}\n{said[-1000:]}"
            ) from None
        return counters_by_label(log.read())


def _command_output(recipe: configparser.SectionProxy, build: Path) -> str:
    """The command and what it printed, as if the build were in build/ of the current folder."""
    words = shlex.split(recipe["command"])
    command = [re.sub(r"^build/", lambda _: f"{build}/", word) for word in words]
    if "/" not in command[0]:
        command[0] = find_cuda_tool(command[0]) or command[0]
    printed = _run(command, recipe.getint("exit", 0))
    printed = printed.replace(f"{build}/", "build/").replace(f"{ROOT}/", "")
    return f"$ {shlex.join(words)}\n{printed}"


def _recipe(chapter: Chapter) -> configparser.ConfigParser:
    recipe = configparser.ConfigParser(interpolation=None)
    try:
        recipe.read(chapter.folder / "profile.ini", encoding="utf-8-sig")
    except configparser.Error as error:
        raise CommandError(str(error)) from None
    return recipe


def _compiler_reports(chapter: Chapter, build: Path, results_file: Path) -> dict[str, str]:
    facts = read_results(results_file).facts
    architecture = facts["compute_capability"].replace(".", "")
    if facts.get("flags", "").endswith((f"arch={architecture}a", f",{architecture}a")):
        architecture += "a"  # The chapter uses instructions that this architecture alone has.
    nvcc = [cached_setting(build, "CMAKE_CUDA_COMPILER") or _tool("nvcc")]
    if host_compiler := cached_setting(build, "CMAKE_CUDA_HOST_COMPILER"):
        nvcc.append(f"-ccbin={host_compiler}")
    texts = {"about.txt": "".join(f"{key}: {facts[key]}\n" for key in ("gpu", "nvcc", "code_hash"))}
    with tempfile.TemporaryDirectory() as scratch:
        cubin = Path(scratch, "chapter.cubin")
        source = chapter.file(".cu")
        texts["ptxas.txt"] = kernel_reports.compile_with_report(nvcc, source, architecture, cubin)
        if kernels := _recipe(chapter).get("machine_code", "kernels", fallback="").split():
            texts["machine_code.txt"] = kernel_reports.machine_code(
                _tool("cuobjdump"), cubin, kernels
            )
    return texts


def _gpu_reports(chapter: Chapter, build: Path, device: int) -> dict[str, str]:
    recipe, texts = _recipe(chapter), {}
    if recipe.has_section("counters"):
        texts["counters.csv"] = _counters(build / "bin" / chapter.slug, recipe["counters"], device)
    for section in recipe.sections():
        if name := re.fullmatch(r"output (\w+)", section):
            texts[f"output_{name[1]}.txt"] = _command_output(recipe[section], build)
    return texts


def record_tool_output(
    results_files: Mapping[Chapter, Path], build: Path, device: int
) -> dict[str, CommandError]:
    """Fills the folder that has the name of each results file, whole or not at all.

    The GPU takes one chapter at a time, while half of the cores compile ahead of it.
    """
    errors: dict[str, CommandError] = {}
    pool = ThreadPoolExecutor(max(core_count() // 2, 1))
    compiled = [pool.submit(_compiler_reports, c, build, file) for c, file in results_files.items()]
    try:
        for (chapter, results_file), reports in zip(results_files.items(), compiled):
            print(f"Profiling {chapter.slug}: ", end="", flush=True)
            try:
                texts = {**_gpu_reports(chapter, build, device), **reports.result()}
            except CommandError as error:
                print(f"FAILED: {error}", flush=True)
                errors[chapter.slug] = error
                continue
            with replacing_folder(results_file.with_suffix("")) as folder:
                for file_name, text in texts.items():
                    (folder / file_name).write_text(text, encoding="utf-8")
            print("done", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    return errors
