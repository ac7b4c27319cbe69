"""Writing on a disk that may be full: nothing is replaced until its successor is complete."""

from __future__ import annotations

import errno
import fcntl
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..errors import BAD_USAGE, CommandError

SCRATCH_MIB = 32


def require_scratch_space() -> None:
    """Call it before blaming a program: on a full disk, a compiler may fail without a word."""
    try:
        # Only a write finds out about a quota.
        with tempfile.TemporaryFile() as probe:
            probe.write(bytes(SCRATCH_MIB << 20))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise CommandError(
                f"there is too little room in {tempfile.gettempdir()} to compile. Free "
                f"{SCRATCH_MIB} MiB there, or name a folder on another disk in TMPDIR.",
                BAD_USAGE,
            ) from None


def copy_writable(source: Path, copy: Path) -> None:
    """The copy has the rights of any new file, and is executable if the source is."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.touch(0o777 if source.stat().st_mode & stat.S_IXUSR else 0o666)
    shutil.copyfile(source, copy)


@contextmanager
def replacing_file(target: Path) -> Iterator[Path]:
    """Gives a path to write. That file takes the place of `target` if the block ends well."""
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as scratch:
        draft = Path(scratch, "new")
        yield draft
        draft.replace(target)


def write_whole(target: Path, text: str) -> None:
    """A reader sees the old text or the new, and never a part."""
    with replacing_file(target) as draft:
        draft.write_bytes(text.encode())


@contextmanager
def locked(path: Path, shared: bool = False) -> Iterator[None]:
    """Where no lock can be had, as in a folder that is read-only, the block runs without one."""
    with ExitStack() as stack:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            fcntl.flock(
                stack.enter_context(path.open("a+")), fcntl.LOCK_SH if shared else fcntl.LOCK_EX
            )
        yield


def remove_abandoned_drafts(folder: Path) -> None:
    """A run holds its draft's lock for as long as it lives, so a free lock means it was killed."""
    for scratch in folder.glob(".draft-*"):
        with suppress(OSError):
            held = [entry for entry in scratch.iterdir() if entry.name != "lock"]
            # A run that died in mid-swap left both, and then "old" is the only copy.
            if held in ([scratch / "new"], [scratch / "old"]) and held[0].is_dir():
                with (scratch / "lock").open("a") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(scratch)


@contextmanager
def replacing_folder(target: Path) -> Iterator[Path]:
    """Gives an empty folder to fill. It takes the place of `target` if the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    remove_abandoned_drafts(target.parent)
    scratch = Path(tempfile.mkdtemp(prefix=".draft-", dir=target.parent))
    draft, old = scratch / "new", scratch / "old"
    try:
        with locked(scratch / "lock"):  # On a disk with no locks, no draft is taken for abandoned.
            draft.mkdir()
            yield draft
            if target.exists():
                target.rename(old)
            draft.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        shutil.rmtree(scratch, ignore_errors=True)  # Another run may be removing it too.
