"""What the tests of the scripts share."""

from __future__ import annotations

import functools
import gc
import importlib.util
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from unittest import mock

from measured.course.project import DEFAULT_BUILD
from measured.setup.toolkit import find_cuda_tool, has_gpu

BUILD = Path(os.environ.get("MEASURED_BUILD", DEFAULT_BUILD))
FULL = bool(os.environ.get("MEASURED_FULL"))
# A test that passes an exercise must not mark it as passed for whoever runs the tests.
os.environ["XDG_STATE_HOME"] = str(BUILD / "state")
NVCC = find_cuda_tool("nvcc")
if not shutil.which("make"):
    os.environ.setdefault("CMAKE_GENERATOR", "Ninja")

# Invented numbers, for tests of reading.
SAMPLE_RESULTS = """\
# schema: 1
# chapter: demo
# gpu: Test GPU
# note: Strides 8, 16 were left out.
experiment,variant,x,metric,value
filter,plain,32,median_ms,2.125
filter,restrict,32,median_ms,0.625
summary,,,speedup,3.4
claim,"Promising, truly, helps",>= 1.3,speedup,1
"""


def run(
    *command: object, cwd: Path | None = None, **environment: str
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )


def needs_torch(gpu: bool):
    """Skips a test where PyTorch is not installed, or with `gpu`, where there is no GPU either."""
    is_here = importlib.util.find_spec("torch") and (not gpu or has_gpu())
    return unittest.skipUnless(is_here, "needs PyTorch" + (" and a GPU" if gpu else ""))


def full_disk() -> AbstractContextManager[object]:
    """While it lasts, the check for scratch space writes to a device that is always full."""
    files = mock.Mock(wraps=tempfile, TemporaryFile=functools.partial(open, "/dev/full", "wb"))
    return mock.patch("measured.files.writing.tempfile", files)


@contextmanager
def switching_threads() -> Iterator[None]:
    """Garbage is collected often, and each time another thread may run, as in a finalizer."""

    def pause(*_: object) -> None:
        time.sleep(1e-4)

    thresholds = gc.get_threshold()
    gc.set_threshold(50)
    gc.callbacks.append(pause)
    try:
        yield
    finally:
        gc.callbacks.remove(pause)
        gc.set_threshold(*thresholds)


class ScratchTest(unittest.TestCase):
    """Has a folder of its own, with a space in its name."""

    def setUp(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="measured test ")).resolve()
        self.addCleanup(shutil.rmtree, self.scratch)

    def write(self, name: str, content: str | bytes, executable: bool = False) -> Path:
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if executable:
            path.chmod(0o755)
        return path

    def edit(self, path: Path, old: str, new: str) -> None:
        text = path.read_text(encoding="utf-8")
        self.assertIn(old, text)
        path.write_text(text.replace(old, new, 1), encoding="utf-8")

    def assert_ended(
        self, outcome: subprocess.CompletedProcess[str], code: int, *phrases: str
    ) -> None:
        said = outcome.stdout + outcome.stderr
        self.assertEqual(outcome.returncode, code, said)
        self.assertNotIn("Traceback", said)
        for phrase in phrases:
            self.assertIn(phrase, said)
