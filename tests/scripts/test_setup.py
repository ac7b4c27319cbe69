import contextlib
import io
import os
import shlex
import sys
import unittest
from pathlib import Path
from unittest import mock

from fixture_project import make_project
from support import NVCC, ScratchTest, run

from measured.course.project import ROOT
from measured.errors import CommandError
from measured.maintenance import lint
from measured.maintenance.suites import tally_junit
from measured.setup import prerequisites, toolchains, toolkit


class Installing(ScratchTest):
    """Shell scripts stand in for the package managers, and log what they are asked."""

    def require(self, managers, user=0, no_install=False, answer=None):
        self.log = self.scratch / "log"
        for name in managers:
            self.write(
                f"bin/{name}", f'#!/bin/sh\necho {name} "$@" >> "{self.log}"', executable=True
            )
        need = prerequisites.Need("plotter", self.log.exists, apt="plot-nox", conda="plot")
        with contextlib.ExitStack() as stack:
            stack.enter_context(mock.patch.dict(os.environ, PATH=str(self.scratch / "bin")))
            stack.enter_context(mock.patch.object(prerequisites, "TOOLS", self.scratch / "tools"))
            stack.enter_context(mock.patch("os.geteuid", return_value=user))
            stack.enter_context(mock.patch("sys.stdin", isatty=lambda: answer is not None))
            stack.enter_context(mock.patch("builtins.input", return_value=answer))
            stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
            prerequisites.require([need], no_install)
        return self.log.read_text()

    def test_root_uses_apt(self):
        self.assertRegex(self.require(["apt-get", "micromamba"]), r"apt-get install .* plot-nox\n$")

    def test_a_user_without_sudo_uses_conda(self):
        self.assertRegex(
            self.require(["apt-get", "micromamba"], user=1000), r"^micromamba create .* plot\n$"
        )

    def test_with_no_manager_it_prints_the_command(self):
        with self.assertRaisesRegex(CommandError, "sudo apt-get install plot-nox"):
            self.require([])

    def test_at_a_terminal_it_asks_first(self):
        with self.assertRaisesRegex(CommandError, "nothing was installed"):
            self.require(["apt-get"], answer="n")
        self.assertFalse(self.log.exists())
        self.assertIn("plot-nox", self.require(["apt-get"], answer="y"))

    def test_no_install_only_lists(self):
        with self.assertRaisesRegex(CommandError, "missing: plotter"):
            self.require(["apt-get"], no_install=True)
        self.assertFalse(self.log.exists())

    def test_the_book_lists_what_a_bare_machine_lacks(self):
        project = make_project(self.scratch / "project")
        command = [sys.executable, project / "scripts/book", "--recorded", "--no-install"]
        outcome = run(*command, PATH="", XDG_CACHE_HOME=str(self.scratch))
        self.assert_ended(outcome, 1, "apt-get install doxygen gnuplot-nox")

    def test_a_toolchain_that_lacks_a_package_is_completed(self):
        nvcc = self.write("tools/old/bin/nvcc", "")
        for package in ("cuda-version-12.4-h3_3", "libcublas-dev-12.4.5-h0_2"):
            self.write(f"tools/old/conda-meta/{package}.json", "{}")
        packages = "cuda-version=12.4 libcublas-dev"
        with mock.patch.object(prerequisites, "TOOLS", self.scratch / "tools"):
            self.assertEqual(toolchains.Toolchain("old", packages, "nvcc").require(True), nvcc)
            with self.assertRaisesRegex(CommandError, " install .* libcusparse-dev"):
                toolchains.Toolchain("old", f"{packages} libcusparse-dev", "nvcc").require(True)

    def test_tools_stay_out_of_a_path_with_a_space(self):
        with mock.patch.dict(os.environ, XDG_CACHE_HOME="/cache"):
            folders = [prerequisites.tools_folder(Path(top)) for top in ("/book", "/my book")]
        self.assertEqual(folders, [Path("/book/tools"), Path("/cache/cuda-measured/tools")])


class Counting(ScratchTest):
    def test_a_skipped_test_is_not_passed_and_a_missing_one_fails(self):
        tally = tally_junit(
            '<testsuite><testcase name="a" status="run"/><testcase name="b" status="fail"/>'
            '<testcase name="c" status="notrun">'
            '<skipped message="SKIP_REGULAR_EXPRESSION_MATCHED"/></testcase>'
            '<testcase name="d" status="notrun">'
            '<skipped message="Unable to find executable"/></testcase>'
            "</testsuite>"
        )
        self.assertEqual((tally.passed, tally.failed, tally.skipped), (1, ["b", "d"], 1))

    def test_gpu_tests_with_no_gpu_exit_77(self):
        self.assert_ended(
            run(ROOT / "scripts/test", "--gpu", CUDA_VISIBLE_DEVICES=""), 77, "no GPU"
        )


@unittest.skipUnless(NVCC, "no CUDA Toolkit")
class FindingTheToolkit(ScratchTest):
    def test_the_linter_finds_the_headers_behind_a_script_that_calls_nvcc(self):
        script = f'#!/bin/sh\nexec {shlex.quote(NVCC)} "$@"'
        wrapper = self.write("bin/nvcc", script, executable=True)
        (self.scratch / "include").mkdir()
        with mock.patch.dict(os.environ, CUDACXX=str(wrapper)):
            folder = lint.cuda_folder(no_install=True)
        self.assertTrue((folder / "include/cuda.h").is_file(), folder)

    def test_a_broken_nvcc_is_named_with_its_complaint(self):
        broken = self.write("nvcc", "#!/bin/sh\necho no gcc >&2; exit 1", executable=True)
        with self.assertRaisesRegex(CommandError, "(?s)its own headers.*no gcc.*CUDACXX"):
            toolkit.header_folder(broken)


class BareSystem(ScratchTest):
    def test_with_no_python_it_says_how_to_get_it(self):
        for name in ("book", "test"):
            outcome = run(ROOT / "scripts" / name, "--no-install", PATH=str(self.scratch))
            self.assert_ended(outcome, 1, "missing: Python", "apt-get install -y python3")

    def test_what_is_installed_serves_a_plain_cmake_command(self):
        with mock.patch("os.geteuid", return_value=0), mock.patch("shutil.which", bool):
            commands, _ = prerequisites.install_commands(prerequisites.BUILD)
        self.assertIn("make", commands[-1])

    def test_with_ninja_alone_make_is_offered_and_never_demanded(self):
        with (
            mock.patch("os.geteuid", return_value=0),
            mock.patch("shutil.which", lambda name: name != "make"),
            mock.patch.object(prerequisites, "use_own_tools"),
            mock.patch.object(
                prerequisites, "run_installers", side_effect=prerequisites.CommandError("offline")
            ) as installers,
        ):
            prerequisites.require(prerequisites.BUILD, no_install=True)
            installers.assert_not_called()
            prerequisites.require(prerequisites.BUILD, no_install=False)
            self.assertEqual(installers.call_args.args[0], "make")

    def test_a_user_with_no_manager_of_their_own_unpacks_the_books_packages(self):
        with (
            mock.patch("os.geteuid", return_value=1000),
            mock.patch("shutil.which", lambda name: name in ("apt-get", "dpkg")),
        ):
            commands, left = prerequisites.install_commands(
                [*prerequisites.BOOK, prerequisites.COMPILER]
            )
        self.assertEqual(left, [prerequisites.COMPILER])
        (download,) = (command for command in commands if "install" in command)
        wanted = {"--download-only", "doxygen", "libjs-mathjax", "libjs-lunr"}
        self.assertLessEqual(wanted, set(download))

    def test_a_user_with_conda_unpacks_what_conda_forge_lacks(self):
        with (
            mock.patch("os.geteuid", return_value=1000),
            mock.patch("shutil.which", lambda name: name in ("apt-get", "dpkg", "conda")),
        ):
            commands, left = prerequisites.install_commands(prerequisites.BOOK)
        self.assertEqual(left, [])
        self.assertEqual(commands[0][-2:], ["doxygen", "gnuplot"])
        (download,) = (command for command in commands if "--download-only" in command)
        self.assertEqual(download[-3:], ["doxygen-awesome-css", "libjs-mathjax", "libjs-lunr"])

    def test_lunr_is_taken_from_the_folder_that_is_named(self):
        library = self.write("node_modules/lunr/lunr.js", "")
        with mock.patch.dict(os.environ, LUNR_DIR=str(library.parent)):
            self.assertEqual(prerequisites.lunr_folder(), library.parent)

    def test_a_package_that_is_new_in_package_json_is_missed(self):
        self.write("package.json", '{"devDependencies": {"@types/new": "1.0.0"}}')
        self.write("node_modules/.package-lock.json", "{}")
        with mock.patch.object(prerequisites, "ROOT", self.scratch):
            with self.assertRaisesRegex(CommandError, "npm ci"):
                prerequisites.require_node_modules(no_install=True)
            self.write("node_modules/@types/new/index.d.ts", "")
            prerequisites.require_node_modules(no_install=True)
