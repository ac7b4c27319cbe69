"""What the book takes from the opening comment of a chapter's program."""

from support import ScratchTest

from measured.book import program
from measured.course.project import Chapter
from measured.errors import CommandError

MAP = """\
// Read in this order:
//   demo_kernels.cuh   the copies, which differ only in
//                      which lane takes which float
//   demo.cu            the experiments, and main (this file)
//   demo_check.cuh     how each copy is checked
//
"""
BUILD_LINE = "//   nvcc -I. chapters/*-demo/demo.cu -o demo\n"


class OpeningComment(ScratchTest):
    def chapter(self, comment):
        self.write("demo.cu", f"// Demo: a question?\n//\n{comment}\nint main() {{}}\n")
        for name in ("demo_kernels.cuh", "demo_check.cuh", "demo.md", "exercise/solution.cuh"):
            self.write(name, "")
        return Chapter(1, "demo", self.scratch)

    def order(self, comment):
        order = program.reading_order(self.chapter(comment))
        return [(path.name, description) for path, description in order.items()]

    def test_the_map_gives_the_order_and_the_descriptions(self):
        expected = [
            ("demo_kernels.cuh", "the copies, which differ only in which lane takes which float"),
            ("demo.cu", "the experiments, and main"),
            ("demo_check.cuh", "how each copy is checked"),
        ]
        self.assertEqual(self.order(MAP + BUILD_LINE), expected)
        self.assertEqual(self.order(MAP.replace("\n", "\r\n")), expected)
        self.assertEqual(self.order(MAP.removesuffix("//\n")), expected)

    def test_the_map_may_name_a_helper(self):
        comment = MAP.replace("//   demo.cu", "//   common/grid.cuh    the grid\n//   demo.cu")
        self.assertEqual(self.order(comment)[1], ("grid.cuh", "the grid"))

    def test_with_no_map_the_headers_come_first(self):
        self.assertEqual(
            self.order(BUILD_LINE),
            [("demo_check.cuh", ""), ("demo_kernels.cuh", ""), ("demo.cu", "")],
        )

    def test_a_map_that_disagrees_with_the_folder_is_refused(self):
        for old, new, message in [
            ("demo_check.cuh ", "demo_checks.cuh", r"demo\.cu:7: the map names 'demo_checks\.cuh'"),
            ("demo_check.cuh", "exercise/solution.cuh", "no file of this folder"),
            ("demo_check.cuh", "demo.cu", r"demo\.cu:7: the map names demo\.cu twice"),
            ("//   demo_check", "//\n//   demo_check", r"the map omits demo_check\.cuh"),
            ("checked\n//\n", "checked\n// What to expect: much\n", "end the map with a bare //"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(CommandError, message):
                self.order(MAP.replace(old, new))

    def test_only_a_program_that_takes_the_options_shows_them(self):
        for option in ("--list", "--only NAME", "--check"):
            self.assertIn(option, program.commands(self.chapter(MAP + BUILD_LINE)))
            self.assertNotIn(option, program.commands(self.chapter(BUILD_LINE)))

    def test_the_emulator_is_offered_if_the_opening_comment_offers_it(self):
        def offered(line):
            return "scripts/emulate demo" in program.commands(self.chapter(BUILD_LINE + line))

        self.assertTrue(offered("//   scripts/emulate demo   with no GPU\n"))
        self.assertFalse(offered(""))
        self.assertFalse(offered("//   scripts/emulate demo_bug.cu\n"))
        self.assertFalse(offered("\n// Further down: scripts/emulate demo\n"))
