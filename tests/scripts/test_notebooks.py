"""The notebooks as they are written, their first cell, and each of them run from top to bottom."""

import functools
import json
import os
import re
import shutil
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from fixture_project import make_project, track
from support import FULL, ScratchTest, run

from measured.book import binding, program
from measured.book.download import FOLDER, Download
from measured.book.notebooks import markdown, writer
from measured.book.parts import Note, Words
from measured.course.exercise import find_exercises
from measured.course.project import ROOT, find_chapters
from measured.emulator.library import CACHE
from measured.grader import export
from measured.grader.roster import answer_in
from measured.lab.work import Work
from measured.maintenance import jupyter
from measured.results.reader import read_results
from measured.setup import toolkit

HEADLESS = Path(__file__).with_name("headless.py")


@functools.cache
def the_book():
    book = binding.read_book(None)
    binding.draw_figures(book, book.evidence)
    return book


def sources(notebook, kind):
    return ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == kind]


class Written(ScratchTest):
    @classmethod
    def setUpClass(cls):
        cls.notebooks = {
            each.name: writer.notebook(the_book(), each) for each in the_book().lessons
        }

    def test_each_has_every_part_of_its_lesson(self):
        self.assertEqual(the_book().faults, [])
        for lesson in the_book().lessons:
            with self.subTest(lesson.name):
                notebook = self.notebooks[lesson.name]
                text, code = "\n".join(sources(notebook, "markdown")), sources(notebook, "code")
                for part in ("## Predict", "Show the answer", "Hint 1", "## What to remember"):
                    self.assertIn(part, text)
                self.assertNotRegex(text, r"@ref|\{\{|\\f[$[]|:::")
                self.assertEqual(text.count("<details>"), text.count("</details>"))
                self.assertIn(f'Lab("{lesson.name}"', code[0])
                self.assertEqual(code[-1], "lab.download()")
                figures = re.findall(r'(?m)^lab\.figure\("(.*)"\)', "\n".join(code))
                self.assertCountEqual(figures, set(re.findall(r"::: figure (\w+)", lesson.text)))

    def test_each_exercise_has_one_cell_which_holds_its_starter(self):
        cells = [cell for each in self.notebooks.values() for cell in sources(each, "code")]
        answers = [cell.split()[1:] for cell in cells if cell.startswith("%%exercise")]
        starters = [
            [exercise.slug, *exercise.file("starter.cuh").read_text("utf-8").split()]
            for exercise in find_exercises()
        ]
        self.assertCountEqual(answers, starters)

    def test_kernel_cells_change_nothing_until_they_are_edited_and_can_all_be_put_back(self):
        for chapter in find_chapters():
            with self.subTest(chapter.slug):
                work, code = Work(chapter, self.scratch), self.notebooks[chapter.slug]
                cells = [c.split("\n", 1) for c in sources(code, "code") if c[:8] == "%%kernel"]
                self.assertTrue(cells)
                for first, body in cells:
                    self.assertTrue(work.save_kernel(*first.split()[1:], f"{body}\n// mine"))
                edited = "".join(f.read_text("utf-8") for f in work.mine(chapter.folder).iterdir())
                self.assertEqual(edited.count("// mine"), len(cells))
                for first, body in cells:
                    self.assertFalse(work.save_kernel(*first.split()[1:], body))
                self.assertEqual(work.changed_files(), [])

    def test_the_binders_own_results_are_not_passed_off_as_the_students(self):
        book = the_book()
        lesson, evidence = book.lessons[0], book.evidence[book.lessons[0].name]
        doubled = {key: 2 * value for key, value in evidence.reference.values.items()}
        own = replace(evidence, own=replace(evidence.reference, values=doubled), own_expected=True)
        bound = replace(book, evidence={**book.evidence, lesson.name: own})
        self.assertEqual(writer.notebook(bound, lesson), self.notebooks[lesson.name])

    def test_words_stay_text(self):
        written = markdown.text_of([Note([Words("<script> *a* $b$ [c](d) | `e`")])])
        self.assertNotRegex(written, r"[<*$[|`]")


class FirstCell(ScratchTest):
    """It runs in plain Python here, with a stand-in for IPython's shell."""

    def setUp(self):
        super().setUp()
        self.course = make_project(self.scratch / "published" / FOLDER, ["first_kernel"])
        self.here = self.scratch / "student/notebooks"
        self.here.mkdir(parents=True)

    def start(self, folder, repository=""):
        book = replace(the_book(), download=Download(repository))
        lesson = next(each for each in book.lessons if each.name == "first_kernel")
        cell = sources(writer.notebook(book, lesson), "code")[0]
        shell = "from unittest.mock import Mock as get_ipython"
        return run(sys.executable, "-c", f"{shell}\n{cell}", cwd=folder, CUDA_VISIBLE_DEVICES="")

    def test_it_unpacks_the_archive_once_and_only_when_it_is_whole(self):
        archive = Path(shutil.make_archive(self.scratch / "course", "zip", self.course.parent))
        (self.here / "course.zip").write_bytes(archive.read_bytes()[:5000])
        self.assertIn("wait until all of it has arrived", self.start(self.here).stderr)
        self.assertEqual([path.name for path in self.here.iterdir()], ["course.zip"])

        shutil.copy(archive, self.here / "course (1).zip")
        self.assert_ended(self.start(self.here), 0, "There is no GPU here", "kept in my-labs")
        self.assertTrue(os.access(self.here / FOLDER / "scripts/grade", os.X_OK))
        mine = self.write(f"student/notebooks/{FOLDER}/CMakeLists.txt", "mine")
        self.assert_ended(self.start(self.here), 0)
        self.assertEqual(mine.read_text(), "mine")

    def test_it_clones_the_repository_and_says_what_to_do_if_it_cannot(self):
        failed = self.start(self.here, f'{self.scratch}/it\'s "gone"')
        self.assertIn("does not exist", failed.stdout)
        self.assertIn("Upload the book's course.zip", failed.stderr)
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        self.assert_ended(run("git", *author, "commit", "-qm", "All", cwd=track(self.course)), 0)
        self.assert_ended(self.start(self.here, self.course.as_uri()), 0, "There is no GPU here")
        self.assertEqual([path.name for path in self.here.iterdir()], [FOLDER])

    def test_inside_the_course_work_is_kept_out_of_the_book(self):
        inside = self.course / "build/book/notebooks"
        inside.mkdir(parents=True)
        self.assert_ended(self.start(inside), 0, f"kept in {self.course}/my-labs")
        self.assertEqual(list(inside.iterdir()), [])


@unittest.skipUnless(FULL, "only scripts/test --full has the time for this")
class Headless(ScratchTest):
    """With nbclient, beside the copy of the course that students get."""

    def setUp(self):
        super().setUp()
        self.python = jupyter.python()
        self.assertTrue(self.python, "scripts/test --full installs nbclient")
        export.write_copy(self.scratch / FOLDER)

    def execute(self, lesson, **environment):
        """What each cell showed, by its source."""
        path = self.write(f"{lesson.name}.ipynb", json.dumps(writer.notebook(the_book(), lesson)))
        environment.update(MEASURED_EMULATOR_CACHE=str(CACHE), IPYTHONDIR=f"{path}.ipython")
        outcome = run(self.python, HEADLESS, path, path, cwd=self.scratch, **environment)
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        cells = json.loads(path.read_text("utf-8"))["cells"]
        return {
            "".join(cell["source"]): "".join(
                "".join(each.get("text") or each["data"].get("text/html", ""))
                for each in cell.get("outputs", ())
            )
            for cell in cells
        }

    def check_emulation(self, chapter, shown):
        if not program.is_emulated(chapter):
            self.assertIn("It cannot run here", shown)
            return
        self.assertRegex(shown, r"(?s)none is wrong.*\nstep +kernel.*found no faults")
        self.assertEqual(shown.count(": note"), chapter.slug == "aliasing")

    def check_without_a_gpu(self, lesson, cells):
        self.check_emulation(lesson.chapter, cells["lab.run()"])
        shown = "".join(cells.values())
        self.assertNotRegex(shown, r"(?m)^error:|Traceback|The run failed|your changes")
        self.assertEqual(shown.count("<img"), len(set(re.findall(r"::: figure \w+", lesson.text))))
        self.assertEqual(shown.count("<img"), shown.count("not from your run"))
        handed_in = self.scratch / lesson.name
        handed_in.mkdir()
        shutil.copy(self.scratch / f"my-labs/{lesson.name}-lab.zip", handed_in)
        work = Work(lesson.chapter, self.scratch / "my-labs")
        for exercise in (each for each in find_exercises() if each.chapter == lesson.chapter):
            verdict = json.loads(work.reports(exercise)[0].read_text("utf-8"))["verdict"]
            self.assertIn(verdict, ["fail", "incomplete"] if exercise.needs else ["fail"])
            place = exercise.file("starter.cuh").relative_to(ROOT)
            self.assertTrue(str(answer_in(handed_in, exercise)).endswith(str(place)))

    def test_every_notebook_runs_without_a_gpu(self):
        lessons = the_book().lessons
        with ThreadPoolExecutor(toolkit.core_count()) as pool:
            runs = [pool.submit(self.execute, each, CUDA_VISIBLE_DEVICES="") for each in lessons]
        for lesson, done in zip(lessons, runs):
            with self.subTest(lesson.name):
                self.check_without_a_gpu(lesson, done.result())

    @unittest.skipUnless(toolkit.has_gpu(), "it needs a GPU")
    def test_a_notebook_measures_on_the_gpu(self):
        lesson = the_book().lessons[0]
        shown = "".join(self.execute(lesson).values())
        results = read_results(self.scratch / f"my-labs/results/{lesson.name}.csv")
        self.assertEqual(results.facts["code_hash"], the_book().evidence[lesson.name].current_hash)
        self.assertIn(f"Your GPU: {results.gpu}", shown)
