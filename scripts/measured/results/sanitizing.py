"""Programs under compute-sanitizer."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from ..errors import CommandError
from ..setup import toolkit


def objections(
    programs: Sequence[Path], tools: Sequence[str], arguments: Sequence[str] = ()
) -> list[str]:
    """Prints each run's verdict, and names those that failed."""
    sanitizer = toolkit.find_cuda_tool("compute-sanitizer")
    if sanitizer is None:
        raise CommandError("there is no compute-sanitizer. It comes with the CUDA Toolkit.")

    def objection(run: tuple[Path, str]) -> str:
        program, tool = run
        command = [sanitizer, "--error-exitcode", "1", "--tool", tool, str(program), *arguments]
        outcome = subprocess.run(
            command, capture_output=True, text=True, errors="replace", check=False
        )
        name, failed = f"{program.name} under {tool}", outcome.returncode != 0
        verdict = f"FAILED\n{outcome.stdout}{outcome.stderr}" if failed else "clean"
        print(f"{name}: {verdict}\n", end="", flush=True)
        return name if failed else ""

    with ThreadPoolExecutor(min(toolkit.core_count(), 8)) as pool:
        return list(filter(None, pool.map(objection, product(programs, tools))))
