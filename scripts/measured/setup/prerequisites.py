"""Finding what a command needs, and installing what is missing."""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..course.project import DEFAULT_BUILD, ROOT
from ..errors import CommandError
from . import unpacking


def tools_folder(build: Path) -> Path:
    """conda's g++ does not work from a path with a space in it."""
    if " " not in str(build):
        return build / "tools"
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(cache, "cuda-measured/tools")


TOOLS = tools_folder(DEFAULT_BUILD)
"""Where programs and packages go that the system's package manager cannot install."""
CONDA_MANAGERS = ("micromamba", "mamba", "conda")


@dataclass(frozen=True)
class Need:
    name: str
    is_present: Callable[[], object]
    apt: str = ""
    conda: str = ""
    by_hand: str = ""
    works_unpacked: bool = False
    """Whether its Debian package works from any folder, so that it needs no root."""
    stand_in: str = ""
    """A program with which the scripts make do, where this one cannot be installed."""


def _program(name: str, apt: str, conda: str, works_unpacked: bool = False) -> Need:
    return Need(name, lambda: shutil.which(name), apt, conda, works_unpacked=works_unpacked)


def _find_share(variable: str, folder: str, marker: str) -> Path | None:
    places = [Path(os.environ[variable])] if os.environ.get(variable) else []
    places += [Path("/usr/share", folder), TOOLS / "debian/usr/share" / folder]
    return next((place for place in places if (place / marker).is_file()), None)


def theme_folder() -> Path | None:
    return _find_share("DOXYGEN_AWESOME_DIR", "doxygen-awesome-css", "doxygen-awesome.css")


def mathjax_folder() -> Path | None:
    return _find_share("MATHJAX_DIR", "javascript/mathjax", "MathJax.js")


def lunr_folder() -> Path | None:
    return _find_share("LUNR_DIR", "javascript/lunr", "lunr.js")


def chromium() -> str | None:
    return os.environ.get("CHROMIUM") or shutil.which("chromium")


def has_header(header: str) -> bool:
    prefixes = [
        TOOLS / "conda",
        os.environ.get("CONDA_PREFIX"),
        "/usr",
        "/usr/local",
        "/opt/homebrew",
    ]
    return any(Path(prefix, "include", header).is_file() for prefix in prefixes if prefix)


COMPILER = _program("g++", "g++", "gxx")
GDB = _program("gdb", "gdb", "gdb")
BUILD = [
    COMPILER,
    _program("cmake", "cmake", "cmake"),
    # A plain cmake command, as the lessons give it, looks for no other than make.
    Need("make", lambda: shutil.which("make"), "make", "make", stand_in="ninja"),
]
BOOK = [
    _program("doxygen", "doxygen", "doxygen", works_unpacked=True),
    _program("gnuplot", "gnuplot-nox", "gnuplot", works_unpacked=True),
    Need(
        "doxygen-awesome-css",
        theme_folder,
        apt="doxygen-awesome-css",
        by_hand="unpack a release of github.com/jothepro/doxygen-awesome-css, "
        "and set DOXYGEN_AWESOME_DIR to its folder",
        works_unpacked=True,
    ),
    Need(
        "MathJax 2",
        mathjax_folder,
        apt="libjs-mathjax",
        by_hand="run 'npm install mathjax@2', and set MATHJAX_DIR to node_modules/mathjax",
        works_unpacked=True,
    ),
    Need(
        "lunr",
        lunr_folder,
        apt="libjs-lunr",
        by_hand="run 'npm install lunr@2', and set LUNR_DIR to node_modules/lunr",
        works_unpacked=True,
    ),
]
GOOGLETEST = Need("GoogleTest", lambda: has_header("gtest/gtest.h"), "libgtest-dev", "gtest")
NPM = _program("npm", "npm", "nodejs")
NODE = _program("node", "nodejs", "nodejs")
POPPLER = _program("pdfinfo", "poppler-utils", "poppler")
BROWSER = [
    NODE,
    NPM,
    Need(
        "Chromium",
        chromium,
        apt="chromium",
        by_hand="set CHROMIUM to the path of Chromium or Chrome",
    ),
]


def add_install_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-install", action="store_true", help="list what is missing, and install nothing"
    )


def _apt_prefix() -> list[str] | None:
    """What to put before apt-get to run it as root, or None if that cannot be done."""
    if not shutil.which("apt-get"):
        return None
    if os.geteuid() == 0:
        return []
    if not shutil.which("sudo"):
        return None
    unprompted = subprocess.run(["sudo", "-n", "true"], capture_output=True, check=False)
    return ["sudo"] if unprompted.returncode == 0 or sys.stdin.isatty() else None


def conda_manager() -> str | None:
    return next(filter(shutil.which, CONDA_MANAGERS), None)


def conda_command(manager: str, folder: Path, packages: Sequence[str]) -> list[str]:
    verb = "install" if (folder / "conda-meta").is_dir() else "create"
    where = ["-p", str(folder), "--override-channels", "-c", "conda-forge"]
    return [manager, verb, "-y", "-q", *where, *packages]


def install_commands(missing: Sequence[Need]) -> tuple[list[list[str]], list[Need]]:
    """The commands that install `missing` here, and the needs that no command can meet."""
    commands: list[list[str]] = []
    left = list(missing)
    prefix = _apt_prefix()
    if prefix is not None and (packages := [need.apt for need in left if need.apt]):
        install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends"]
        commands += [[*prefix, "apt-get", "update", "-qq"], [*prefix, *install, *packages]]
        left = [need for need in left if not need.apt]
    manager = conda_manager()
    if manager and (packages := " ".join(need.conda for need in left).split()):
        commands.append(conda_command(manager, TOOLS / "conda", packages))
        left = [need for need in left if not need.conda]
    if unpacking.is_possible() and (packages := [n.apt for n in left if n.works_unpacked]):
        commands += unpacking.commands(packages, TOOLS / "debian")
        left = [need for need in left if not need.works_unpacked]
    return commands, left


def _instructions(needs: Sequence[Need]) -> str:
    lines = []
    if packages := [need.apt for need in needs if need.apt]:
        lines.append(f"  On Debian or Ubuntu: sudo apt-get install {' '.join(packages)}")
    if packages := [need.conda for need in needs if need.conda]:
        lines.append(f"  With conda: conda install -c conda-forge {' '.join(packages)}")
    lines += [f"  For {need.name} elsewhere: {need.by_hand}" for need in needs if need.by_hand]
    return "\n".join(lines)


def use_own_tools() -> None:
    """Puts what was installed under TOOLS within reach, after the system's own."""
    conda = [("PATH", TOOLS / "conda/bin"), ("CMAKE_PREFIX_PATH", TOOLS / "conda")]
    for variable, folder in conda + unpacking.search_paths(TOOLS / "debian"):
        entries = [entry for entry in os.environ.get(variable, "").split(os.pathsep) if entry]
        if str(folder) not in entries:
            os.environ[variable] = os.pathsep.join([*entries, str(folder)])


def run_installers(what: str, commands: Sequence[Sequence[str]]) -> None:
    """Says what will be run, asks first at a terminal, and runs it."""
    print(f"Missing: {what}. This will install it:", flush=True)
    for command in commands:
        print(f"  {shlex.join(command)}", flush=True)
    if sys.stdin.isatty() and input("Go ahead? [y/N] ").strip().lower() not in ("y", "yes"):
        raise CommandError(
            "nothing was installed. Run the commands above yourself, then try again."
        )
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    for command in commands:
        # One unreachable source fails "apt-get update", and the install may work all the same.
        if subprocess.call(command, env=environment) != 0 and "update" not in command:
            raise CommandError(f"'{shlex.join(command)}' failed. Its message is above.")


def _vital(needs: Sequence[Need]) -> list[Need]:
    return [need for need in needs if not (need.stand_in and shutil.which(need.stand_in))]


def require(needs: Sequence[Need], no_install: bool) -> None:
    """Returns once everything in `needs` is present, or has its stand-in."""
    use_own_tools()
    missing = [need for need in dict.fromkeys(needs) if not need.is_present()]
    if missing and not no_install:
        commands, impossible = install_commands(missing)
        if commands and not _vital(impossible):
            try:
                run_installers(", ".join(need.name for need in missing), commands)
            except CommandError:
                if _vital(missing):
                    raise
            use_own_tools()
            missing = [need for need in missing if not need.is_present()]
    if missing := _vital(missing):
        names = ", ".join(need.name for need in missing)
        raise CommandError(f"missing: {names}.\n{_instructions(missing)}")


def obtainable(needs: Sequence[Need]) -> bool:
    """Whether all of `needs` is here, or can be installed by this user."""
    use_own_tools()
    return not install_commands([need for need in needs if not need.is_present()])[1]


def require_node_modules(no_install: bool) -> None:
    """The packages of package.json, which make the slides and PDFs, and test the pages."""
    wanted = json.loads((ROOT / "package.json").read_text(encoding="utf-8"))["devDependencies"]
    # npm writes the first of these last, so an installation that was cut short lacks it.
    if all((ROOT / "node_modules" / name).exists() for name in (".package-lock.json", *wanted)):
        return
    command = ["npm", "ci", "--prefix", str(ROOT), "--no-audit", "--no-fund"]
    if no_install:
        raise CommandError(f"missing: the packages of package.json.\n  {shlex.join(command)}")
    run_installers("the packages of package.json", [command])
