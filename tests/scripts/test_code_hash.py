import shutil

from support import ScratchTest

from measured.course.project import ROOT
from measured.results.code_hash import code_hash

KERNEL = 'void f(int* p) { p[0] = 1\'000 + +2; puts("a // b"); }\n'


class CodeHash(ScratchTest):
    def hash_of(self, kernel, timer="int runs = 30;"):
        self.write("common/timing.cuh", timer)
        self.write("common/measuring_core.txt", "# The core.\r\ntiming.cuh\r\n\r\n")
        return code_hash(self.write("chapters/01-demo/demo.cu", kernel).parent)

    def test_comments_and_layout_do_not_count(self):
        laid_out = "\ufeff// Why.\r\nvoid f( int *p )\r\n{\r\n"
        laid_out += '\tp[0]=1\'000+ +2; /* it\'s */\r\nputs("a /"\r\n"/ b");}'
        self.assertEqual(self.hash_of(laid_out), self.hash_of(KERNEL))

    def test_any_change_of_code_counts(self):
        for old, new in [("000", "001"), ("// b", "// c"), ("a //", "a  //"), ("+ +", "++")]:
            with self.subTest(new):
                self.assertNotEqual(self.hash_of(KERNEL.replace(old, new)), self.hash_of(KERNEL))

    def test_a_chapters_host_header_counts(self):
        before = self.hash_of(KERNEL)
        self.write("chapters/01-demo/demo_search.hpp", "int depth = 1;")
        self.assertNotEqual(self.hash_of(KERNEL), before)

    def test_the_timer_counts(self):
        self.assertNotEqual(self.hash_of(KERNEL, "int runs = 3;"), self.hash_of(KERNEL))

    def test_a_throw_counts_but_not_its_message(self):
        def hash_with(statement):
            return self.hash_of(KERNEL, f"void f() {{ if (n == 0) {statement} n = 1; }}")

        thrown = hash_with('throw Stop("no; none");')
        self.assertEqual(hash_with('throw Stop("only " + text(n));'), thrown)
        self.assertNotEqual(hash_with(";"), thrown)
        self.assertNotEqual(hash_with('throw Stop("no; none"); n = 2;'), thrown)


class TheMeasuringCore(ScratchTest):
    def is_stale_after(self, helper, old, new):
        common = shutil.copytree(ROOT / "common", self.scratch / "common", dirs_exist_ok=True)
        chapter = self.write("chapters/01-demo/demo.cu", KERNEL).parent
        before = code_hash(chapter)
        self.edit(common / helper, old, new)
        return code_hash(chapter) != before

    def test_what_decides_a_number_makes_results_stale(self):
        for edit in [
            ("grid.cuh", "+ threadIdx.x", "- threadIdx.x"),
            ("buffer.cuh", "fill_bytes(0)", "fill_bytes(1)"),
            ("row.hpp", "bytes / 1e9", "bytes / 1e8"),
            ("times.hpp", "ms(slow) / ms(fast)", "ms(fast) / ms(slow)"),
            ("device.hpp", "2 * memory_clock_mhz", "memory_clock_mhz"),
        ]:
            self.assertTrue(self.is_stale_after(*edit), edit)

    def test_messages_and_options_do_not(self):
        for edit in [
            ("timing.hpp", "no samples", "no times"),
            ("no_gpu.cuh", "is installed", "was found"),
            ("options.hpp", '"--quick"', '"--fast"'),
            ("report.hpp", "are noisy", "vary"),
        ]:
            self.assertFalse(self.is_stale_after(*edit), edit)
