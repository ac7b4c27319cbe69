"""The emulator's compiled library, built once for each compiler that passes the probe."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import tempfile
from pathlib import Path

from ..course.project import DEFAULT_BUILD, ROOT
from .compiler import SOURCES, Compiler
from .outcome import Outcome
from .refusal import Refusal
from .running import Settings, run_program

CACHE = Path(os.environ.get("MEASURED_EMULATOR_CACHE") or DEFAULT_BUILD / "emulator")
PROBE = SOURCES / "compiler_probe.cu"


def fingerprint(compiler: Compiler) -> str:
    """Of all that decides what is compiled. The grader names its compiled checks by it too."""
    translator = Path(__file__).parent.glob("*.py")
    files = [*SOURCES.rglob("*"), ROOT / "common/access_cost.hpp", *translator]
    digest = hashlib.sha256(os.fsencode(compiler.name + compiler.run(["--version"])))
    for file in sorted(filter(Path.is_file, files)):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def probe_mistake(outcome: Outcome) -> str | None:
    """The first way in which a run of the probe differs from its comments."""
    if outcome.findings or outcome.exit_status != 0 or len(outcome.launches) != 1:
        return "a correct program does not run cleanly"
    counted = {place.line: tallies for place, tallies in outcome.launches[0].lines.items()}
    for number, line in enumerate(PROBE.read_text(encoding="utf-8").splitlines(), 1):
        code, _, comment = line.partition("//")
        wanted = {name: int(cost) for name, cost in re.findall(r"(\w+_\w+) (\d+)", comment)}
        found = {name: tally.cost for name, tally in counted.get(number, {}).items()}
        if found != wanted:
            return f"for '{code.strip()}' it gives {found}, and not {wanted}"
    return None


def _build_and_probe(compiler: Compiler, library: Path) -> None:
    try:
        probe = compiler.compile(PROBE, [], library.parent)  # First, since it fails sooner.
        compiler.build_library(library)
        outcome = run_program(compiler, compiler.link([probe], [library]), [], Settings())
        mistake = probe_mistake(outcome)
    except Refusal as refusal:
        mistake = refusal.reason
    if mistake is not None:
        raise Refusal(
            "not_built",
            f"{compiler.name} cannot be trusted to count accesses: {mistake}\n"
            "Name g++ 11 or later in CXX.",
        )


def emulator_library(compiler: Compiler, scratch: Path) -> Path:
    """The cached library. If it cannot be cached, one that lasts as long as `scratch`."""
    cached = CACHE / f"{fingerprint(compiler)}.so"
    if cached.exists():
        return cached.resolve()
    library = scratch / "library" / "emulator.so"
    library.parent.mkdir()
    _build_and_probe(compiler, library)
    try:
        CACHE.mkdir(parents=True, exist_ok=True)
        # Renamed into place, so that another run sees all of it or none.
        with tempfile.TemporaryDirectory(dir=CACHE) as draft:
            Path(shutil.copy(library, draft)).replace(cached)
    except OSError:
        pass  # The book may be installed where this user cannot write.
    return library
