"""What `cmake --install` and CPack deliver, used from outside the checkout."""

import re
import shutil
import tarfile
import unittest

from fixture_project import make_project, track
from support import BUILD, FULL, NVCC, ScratchTest, run

from measured.course.project import ROOT, find_chapters
from measured.setup import toolkit

EXAMPLE = ROOT / "docs/examples/own_project"


class Installing(ScratchTest):
    def cmake(self, *arguments):
        outcome = run("cmake", *arguments)
        self.assert_ended(outcome, 0)
        return outcome

    def assert_own_project_builds(self, *settings):
        source = shutil.copytree(EXAMPLE, self.scratch / "own")
        build = self.scratch / "own build"
        page = (ROOT / "docs/installing.md").read_text(encoding="utf-8")
        compiler = [f"-DCMAKE_CUDA_COMPILER={NVCC}", re.search(r"-D\w+ARCHITECTURES=\w+", page)[0]]
        self.cmake("-S", source, "-B", build, *compiler, *settings)
        self.cmake("--build", build)
        self.assert_ended(run(build / "halve", "--help"), 0, "usage: halve")
        if toolkit.has_gpu():
            self.assert_ended(run(build / "halve", "--quick"), 0, "Claims")
        return build

    @unittest.skipUnless(NVCC, "no CUDA Toolkit")
    def test_an_installation_that_was_moved_has_the_programs_the_book_and_the_package(self):
        self.cmake("--install", BUILD, "--prefix", self.scratch / "first")
        prefix = (self.scratch / "first").rename(self.scratch / "moved")
        for chapter in find_chapters():
            self.assert_ended(run(prefix / "bin" / chapter.slug, "--help"), 0, chapter.slug)
            self.assertTrue((prefix / f"share/doc/cuda-measured/book/{chapter.slug}.html").exists())
        build = self.assert_own_project_builds(f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assertFalse((build / "_deps").exists())

    @unittest.skipUnless(NVCC, "no CUDA Toolkit")
    def test_after_one_chapter_is_built_that_one_is_installed(self):
        project = make_project(self.scratch / "project", ["demo", "twin"])
        build, prefix = project / "build", self.scratch / "prefix"
        compiler = [f"-DCMAKE_CUDA_COMPILER={NVCC}", "-DCMAKE_CUDA_ARCHITECTURES=75-virtual"]
        self.cmake("-S", project, "-B", build, *compiler)
        self.cmake("--build", build, "--target", "twin")
        self.cmake("--install", build, "--prefix", prefix, "--component", "programs")
        self.assertEqual([program.name for program in prefix.glob("bin/*")], ["twin"])

    @unittest.skipUnless(NVCC, "no CUDA Toolkit")
    def test_a_missing_library_stops_only_the_chapter_that_needs_it(self):
        project = make_project(self.scratch / "project")
        self.write(
            str(project / "chapters/01-demo/CMakeLists.txt"),
            "add_chapter(demo LIBRARIES CUDA::absent)",
        )
        build = project / "build"
        self.cmake("-S", project, "-B", build, f"-DCMAKE_CUDA_COMPILER={NVCC}")
        self.cmake("--build", build)
        outcome = run("cmake", "--build", build, "--target", "demo")
        self.assertNotEqual(outcome.returncode, 0)
        self.assertIn("demo needs libabsent, which this CUDA Toolkit lacks", outcome.stdout)

    @unittest.skipUnless(NVCC and FULL, "needs the CUDA Toolkit and --full")
    def test_fetch_content_brings_the_helpers_and_builds_no_chapter(self):
        project = make_project(self.scratch / "project")
        author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in (["init", "-b", "main"], ["add", "."], [*author, "commit", "-m", "All"]):
            self.assert_ended(run("git", *step, cwd=project), 0)
        build = self.assert_own_project_builds(f"-DBOOK_REPOSITORY=file://{project}")
        self.assertEqual(list(build.rglob("demo")), [])

    @unittest.skipUnless(NVCC and FULL, "needs the CUDA Toolkit and --full")
    def test_the_binary_archive_has_all_three(self):
        self.assert_ended(run("cpack", "-B", self.scratch, cwd=BUILD), 0)
        with tarfile.open(next(self.scratch.glob("cuda-measured-*.tar.gz"))) as archive:
            names = {name.partition("/")[2] for name in archive.getnames()}
        wanted = {"bin/aliasing", "share/doc/cuda-measured/book/index.html"}
        self.assertLessEqual(wanted | {"include/cuda-measured/common/chapter.cuh"}, names)

    @unittest.skipUnless(FULL, "needs --full")
    def test_the_source_archive_builds_the_book(self):
        build = self.scratch / "build"
        self.cmake("-S", ROOT, "-B", build, "-DMEASURED_CUDA=OFF")
        self.cmake("--build", build, "--target", "package_source")
        shutil.unpack_archive(next(build.glob("*-Source.tar.gz")), self.scratch / "unpacked")
        (source,) = (self.scratch / "unpacked").iterdir()
        self.assertFalse({"build", ".git", "node_modules"} & {p.name for p in source.iterdir()})
        self.assert_ended(run(source / "scripts/book", "--recorded", "--no-install"), 0)
        self.assertTrue((source / "build/book/aliasing.html").exists())

    def packed(self, project, target):
        """Makes an archive of a project with no programs, and unpacks it."""
        build = project / "build"
        self.write(str(build / "book/index.html"), "A fixture.")
        self.cmake("-S", project, "-B", build, "-DMEASURED_CUDA=OFF")
        self.cmake("--build", build, "--target", target)
        (archive,) = build.glob("*.tar.gz")
        unpacked = project.with_name(f"{project.name} {target}")
        shutil.unpack_archive(archive, unpacked)
        archive.unlink()
        (top,) = unpacked.iterdir()
        return top

    def test_archives_hold_tracked_files_and_so_does_an_archive_of_an_archive(self):
        def names_under(top):
            return {str(path.relative_to(top)) for path in top.rglob("*") if path.is_file()}

        def litter(top):
            for stray in ("submissions/ada.cuh", "grades/gradebook.csv", "common/ada.cuh"):
                self.write(str(top / stray), "A fixture.")

        project = make_project(self.scratch / "project")
        expected = names_under(project) | {"LICENSE", "MANIFEST.txt"}
        litter(track(project))
        self.write("project/LICENSE", "A fixture.")
        source = self.packed(project, "package_source")
        self.assertEqual(names_under(source), expected)
        litter(source)
        self.assertEqual(names_under(self.packed(source, "package_source")), expected)
        self.assert_ended(run(source / "scripts/export_course", self.scratch / "copy"), 0)

        binary = self.packed(project, "package")
        headers = names_under(binary / "include/cuda-measured")
        self.assertEqual(headers, {name for name in expected if name.startswith("common/")})
        self.assertTrue((binary / "share/doc/cuda-measured/LICENSE").exists())

    def test_cmake_reads_the_presets(self):
        self.assert_ended(run("cmake", "--list-presets=all", cwd=ROOT), 0, '"t4"', '"no-cuda"')
