"""A chapter's PyTorch script, which adds to the results of its program where PyTorch works."""

from __future__ import annotations

import ast
import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

from ..course.project import ROOT, Chapter
from ..errors import NO_GPU, CommandError
from ..files.writing import write_whole
from ..setup import toolkit
from .reader import COLUMNS, read_results, read_text


def script_of(chapter: Chapter) -> Path | None:
    script = chapter.file("_torch.py")
    return script if script.is_file() else None


def installed_torch() -> list[Path]:
    """Its first file, which changes when PyTorch is installed again, or nothing."""
    found = importlib.util.find_spec("torch")
    return [Path(found.origin)] if found and found.origin else []


def claims_of(script: Path) -> list[str]:
    """The names in its calls of `claim`."""
    names = (
        node.args[1]
        for node in ast.walk(ast.parse(script.read_bytes(), script.name))
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "claim"
    )
    return list(dict.fromkeys(str(name.value) for name in names if isinstance(name, ast.Constant)))


def _python(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    paths = filter(None, [str(ROOT / "common"), os.environ.get("PYTHONPATH")])
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}
    environment["CUDACXX"] = toolkit.find_cuda_tool("nvcc") or "nvcc"
    return subprocess.run(
        [sys.executable, "-B", *arguments],
        env=environment,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )


def _last_line(outcome: subprocess.CompletedProcess[str]) -> str:
    lines = outcome.stderr.strip().splitlines() or [f"status {outcome.returncode}"]
    return lines[-1].removeprefix("error: ")


def _leave_out(script: Path, results_file: Path, reason: str) -> None:
    facts = [f"note: {script.name} was left out. {reason}"]
    facts += [f"left_out: {name}: {reason}" for name in claims_of(script)]
    header = ",".join(COLUMNS)
    lines = "".join(f"# {fact}\n" for fact in facts)
    write_whole(results_file, read_text(results_file).replace(header, lines + header, 1))


def _count_claims_again(results_file: Path) -> None:
    """With the script's claims counted too, a file that is cut among them is seen to be short."""
    stated = f"# claims: {len(read_results(results_file).claims)}"
    write_whole(results_file, re.sub(r"(?m)^# claims: \d+$", stated, read_text(results_file)))


def add_results(script: Path, results_file: Path, device: int, quick: bool) -> None:
    """Runs the script, or else says in the file which claims were left out, and why."""
    options = ["--device", str(device), *(["--quick"] if quick else [])]
    outcome = _python(script, "--add-to", results_file, *options)
    if outcome.returncode == 0:
        _count_claims_again(results_file)
        return
    if _python("-c", f"import torch; torch.ones(1, device='cuda:{device}').item()").returncode:
        reason = "It needs a PyTorch that can use this GPU, in the Python that runs the scripts."
    elif outcome.returncode == NO_GPU:
        reason = _last_line(outcome)
    else:
        raise CommandError(f"{script.name}: {outcome.stderr.strip() or _last_line(outcome)}")
    _leave_out(script, results_file, reason[:1].upper() + reason[1:])
