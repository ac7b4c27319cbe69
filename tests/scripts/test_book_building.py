"""scripts/book, on a project of fixtures that has something changed or wrong."""

import re

from fixture_project import make_project, track
from support import ScratchTest, run


class Building(ScratchTest):
    def setUp(self):
        super().setUp()
        self.project = make_project(self.scratch / "project", ["demo", "twin"])
        self.chapter = self.project / "chapters/01-demo"
        self.recorded = (self.chapter / "results/h100.csv").read_text(encoding="utf-8")

    def build(self, *options):
        return run(self.project / "scripts/book", "--no-install", *options, cwd=self.scratch)

    def page(self, name):
        return (self.project / f"build/book/{name}.html").read_text(encoding="utf-8")

    def assert_shows(self, name, *phrases):
        page = self.page(name)
        self.assertEqual([phrase for phrase in phrases if phrase not in page], [])

    def test_each_fault_of_a_lesson_fails_the_build_and_keeps_the_earlier_book(self):
        self.write("project/build/book/index.html", "earlier")
        lesson = self.chapter / "demo.md"
        self.edit(lesson, "demo_kernels.cuh twice", "demo_kernels.cuh no_such_snippet")
        self.edit(lesson, "{{wide_speedup:", "{{wide_speed:")
        self.edit(lesson, "@ref term_grid", "@ref no_such_term")
        self.edit(lesson, "::: figure blocks", "::: figure no_such_figure")
        self.edit(lesson, "from: STG", "from: NO_SUCH_INSTRUCTION")
        self.edit(self.project / "docs/diagrams/block.svg", "#0072b2", "#123456")
        self.write("project/common/new.hpp", "/// @file\ninline void undocumented_helper() {}\n")
        outcome = self.build("--recorded")
        self.assert_ended(
            outcome,
            1,
            "no_such_snippet",
            "Did you mean wide_speedup",
            "no_such_term",
            "no_such_figure",
            "NO_SUCH_INSTRUCTION",
            "#123456",
            "undocumented_helper",
        )
        self.assertRegex(outcome.stderr, r"demo\.md:\d+: demo's results have no value")
        self.assertEqual(self.page("index"), "earlier")

    def test_a_changed_kernel_marks_its_page_stale_and_fails_strict(self):
        self.edit(self.chapter / "demo_kernels.cuh", "2.0f *", "3.0f *")
        self.assert_ended(self.build("--recorded"), 0, "stale")
        self.assert_shows("demo", "Stale: the code has changed")
        self.assertFalse("Stale:" in self.page("twin"))
        self.assert_ended(self.build("--recorded"), 0, "Nothing has changed")
        self.assert_ended(self.build("--recorded", "--strict"), 1, "it is stale")
        self.edit(self.chapter / "results/h100.csv", "1.5,wide_speedup,1", "9,wide_speedup,0")
        self.assert_ended(self.build("--recorded", "--strict"), 1, "it is stale", "does not hold")

    def test_a_condition_that_the_reference_card_breaks_fails_strict_each_time(self):
        self.edit(self.chapter / "demo.md", "A [grid]", "{{given wide_speedup > 99}} A [grid]")
        self.assert_ended(self.build("--recorded"), 0, "is false on the H100 itself")
        self.assert_ended(self.build("--recorded", "--strict"), 1, "'wide_speedup > 99' is false")

    def test_the_pages_give_gits_origin_without_its_token_or_the_address_that_is_set(self):
        track(self.project)
        origin = "https://me:secret@example.org/course.git"
        run("git", "remote", "add", "origin", origin, cwd=self.project)
        self.assert_ended(self.build("--recorded"), 0)
        self.assert_shows("demo", 'href="course.zip"', 'href="https://example.org/course.git"')
        self.assertNotIn("secret", self.page("demo"))
        self.assert_ended(self.build("--recorded", "--repository", ""), 0)
        self.assertNotIn("example.org", self.page("demo"))
        self.assert_ended(self.build("--repository", "javascript:x"), 2, "no web address")

    def test_a_starter_that_was_solved_in_place_is_not_handed_out(self):
        exercise = self.chapter / "exercise"
        (exercise / "starter.cuh").write_bytes((exercise / "solution.cuh").read_bytes())
        self.assert_ended(self.build("--recorded"), 0, "no course.zip", "Restore the starter")
        self.assertFalse((self.project / "build/book/course.zip").exists())
        self.assertNotIn("course.zip", self.page("demo"))

    def test_a_lesson_is_printed_with_what_to_mend(self):
        self.assert_ended(self.build("--print", "demo"), 0, "# 1. A fixture", "__global__")
        self.edit(self.chapter / "demo.md", "{{claims}}", "The wide ones win.")
        self.assert_ended(self.build("--print", "demo"), 1, "demo.md:32: this may say which way")
        self.edit(self.chapter / "demo.md", "figure blocks\n", "figure blocks\nchapter: twim\n")
        self.assert_ended(self.build("--print", "demo"), 1, "'twim' is no chapter with results")
        self.assert_ended(self.build("--print", "absent"), 2, "Try: demo, twin")
        self.assertFalse((self.project / "build/book").exists())

    def test_a_damaged_results_file_is_named_with_its_line(self):
        self.write("mine/demo.csv", self.recorded + "blocks,wider,,median_ms,oops\n")
        line = self.recorded.count("\n") + 1
        self.assert_ended(self.build("--results", "mine"), 1, f"mine/demo.csv:{line}: 'oops'")

    def test_a_build_folder_that_cannot_be_written_gets_advice(self):
        self.write("project/build", "")  # Unlike a read-only folder, this stops root too.
        self.assert_ended(self.build("--recorded"), 2, "cannot write in", "--build-dir DIR")

    def test_the_draft_of_a_killed_run_is_removed(self):
        self.write("project/build/.draft-killed/new/index.html", "Half a page")
        self.assert_ended(self.build("--recorded"), 0)
        self.assertEqual(list(self.project.glob("build/.draft-*")), [])
        self.write("project/build/.draft-killed/new/index.html", "Half a page")
        self.assert_ended(self.build("--recorded"), 0, "Nothing has changed")
        self.assertEqual(list(self.project.glob("build/.draft-*")), [])

    def test_a_results_folder_with_nothing_to_show_is_refused(self):
        self.assert_ended(self.build("--results", "absent"), 2, "no such folder")
        self.write("mine/notes.csv", "")
        self.assert_ended(self.build("--results", "mine"), 2, "holds no SLUG.csv")
        self.write("mine/twin.csv", self.recorded)
        self.assert_ended(self.build("--results", "mine"), 1, "holds the results of 'demo'")

    def test_the_readers_numbers_stand_beside_the_recorded_ones(self):
        mine = re.sub(r"# gpu: .*", "# gpu: Test GPU", self.recorded)
        mine = re.sub(r"(summary,,,wide_speedup),.*", r"\1,1.2", mine)
        mine = mine.replace(",wide_speedup,1\n", ",wide_speedup,0\n")
        self.write("mine/demo.csv", re.sub(r"blocks,narrow,,.*\n", "", mine))
        self.edit(self.chapter / "demo.md", "## Confirm", "{{blocks/narrow//median_ms:.1f}}")
        self.assert_ended(self.build("--results", "mine"), 0)
        self.assert_shows(
            "demo",
            "Your GPU: Test GPU",
            '<span class="story-tag">On the H100</span>',
            '<span class="beside"> yours: 1.2',
            "does not hold",
            "demo-blocks-own.svg",
            '<span class="beside"> H100<',
        )
        self.assert_shows("twin", "Your GPU has no results for this chapter")
        self.assert_shows("at_a_glance", "Test GPU", "does not hold")
