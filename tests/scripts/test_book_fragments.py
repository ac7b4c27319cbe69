import unittest

from measured.book import fragments


class Cells(unittest.TestCase):
    def test_a_date_and_a_time_each_stay_on_one_line(self):
        self.assertEqual(
            fragments.cell("On 2026-01-31, 3 sizes in 4.5 s."),
            'On <span class="unbroken">2026-01-31</span>, 3 sizes in '
            '<span class="unbroken">4.5 s</span>.',
        )

    def test_markup_stays_text(self):
        self.assertEqual(fragments.cell("copy<32> & <b>"), "copy&lt;32&gt; &amp; &lt;b&gt;")
