"""Every real lesson: its shape, and that it stays true when the reader's results turn round."""

import re
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from support import switching_threads
from turned_results import write_turned

from measured.book import binding, own_results, plain, review
from measured.book.figures import Figures
from measured.book.materials import Lookup
from measured.book.overviews import finding
from measured.book.parts import Box, Figure, Fold, Listing, Passage, Picture, Story, Value, walk
from measured.book.resolving import resolve

COMPARISON = re.compile(r"(times|about|%) (as|the|its|of the) ")


def resolved(book):
    """Each page's parts, a lesson's after its finding. Blank pictures stand for the figures."""
    names = [n for page in book.pages for n in re.findall(r"::: figure (\w+)", page.text)]
    blank = dict.fromkeys(names, "")
    book.figures = {slug: Figures(blank, blank) for slug in book.evidence}
    pages = {page.name: resolve(book, page) for page in book.pages}
    for lesson in book.lessons:
        pages[lesson.name].insert(0, finding(Lookup(book, lesson), lesson))
    assert book.faults + book.doubts == [], book.faults + book.doubts
    return pages


def read_as(card):
    """The book of a reader whose results are `card(evidence)`."""
    book = binding.read_book(None)
    book.evidence = {
        slug: replace(evidence, own=card(evidence), own_expected=True)
        for slug, evidence in book.evidence.items()
    }
    return resolved(book)


def passages(parts):
    return [part for part in walk(parts) if isinstance(part, Passage)]


def values(passage):
    return [piece for piece in passage.words if isinstance(piece, Value)]


class Lessons(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        book = binding.read_book(None)
        cls.pages = resolved(book)
        cls.lessons = {lesson.name: cls.pages[lesson.name] for lesson in book.lessons}
        with tempfile.TemporaryDirectory() as folder:
            own = own_results.in_folder(write_turned(Path(folder)))
            cls.turned = resolved(binding.read_book(own))

    def test_the_book_is_read_whole_wherever_threads_switch(self):
        with switching_threads():
            book = binding.read_book(None)
        self.assertEqual([lesson.name for lesson in book.lessons], list(self.lessons))

    def test_no_result_is_untied_and_no_ratio_reads_badly_on_any_card(self):
        for pages in (self.pages, self.turned, read_as(lambda evidence: evidence.others[0])):
            for slug in self.lessons:
                remarks = list(review.remarks(pages[slug]))
                if pages is not self.pages:
                    remarks = [each for each in remarks if "reads badly" in each[1]]
                self.assertEqual(remarks, [], slug)

    def test_a_card_that_is_just_like_the_h100_is_told_of_no_difference(self):
        for name, parts in read_as(lambda evidence: replace(evidence.reference)).items():
            self.assertNotIn("[On your GPU", plain.text_of(parts), name)

    def test_with_every_ratio_turned_round_each_comparison_is_still_the_h100s(self):
        for name, parts in self.pages.items():
            turned = self.turned[name]
            told = passages(s for s in walk(turned) if isinstance(s, Story) and s.otherwise)
            for before, after in zip(passages(parts), passages(turned)):
                with self.subTest(name, line=before.line):
                    texts = [[value.text for value in values(each)] for each in (before, after)]
                    if after.otherwise or after in told:
                        self.assertEqual(*texts)
                    elif not after.holds_always:
                        own = [value.text for value in values(after) if value.is_own]
                        self.assertEqual(list(filter(COMPARISON.search, own)), [])

    def test_each_lesson_and_the_contents_say_what_that_card_did(self):
        for slug in self.lessons:
            captions = [f.caption for f in walk(self.turned[slug]) if isinstance(f, Figure)]
            self.assertIn("[On your GPU", plain.text_of(self.turned[slug][1:]), slug)
            self.assertIn("yours: ", "".join(map(plain.text_of, captions)), slug)
        findings = [self.turned[slug][0] for slug in self.lessons]
        self.assertEqual(passages(self.turned["contents"])[1:], findings)
        self.assertEqual([plain.line(each.words) for each in findings if not each.otherwise], [])

    def test_a_description_of_a_figure_names_its_card(self):
        for name, parts in self.turned.items():
            figures = (
                part for part in walk(parts) if isinstance(part, Figure) and part.is_measured
            )
            for picture in (part for part in walk(figures) if isinstance(part, Picture)):
                self.assertRegex(picture.alt, r"^(On|The same figure as) the H100", name)

    def test_each_folds_something_and_ends_with_what_to_remember(self):
        gathered = plain.text_of(self.pages["what_to_remember"])
        for slug, parts in self.lessons.items():
            with self.subTest(slug):
                self.assertIn("optional", [part.role for part in parts if isinstance(part, Fold)])
                (box,) = (
                    part for part in parts if isinstance(part, Box) and part.role == "remember"
                )
                self.assertIn(len(box.body), (3, 4))
                self.assertIn(plain.text_of(box.body), gathered)

    def test_listings_show_no_harness(self):
        # Chapter 2 is about the harness.
        for slug in self.lessons.keys() - {"timing"}:
            parts = self.lessons[slug]
            for part in (part for part in walk(parts) if isinstance(part, Listing) and part.region):
                harness = r"\b(Bench|Contender)\b|\b(bench|report)\."
                self.assertNotRegex(part.text, harness, f"{slug}: {part.region}")

    def test_the_reader_writes_a_kernel_within_1500_words(self):
        text = plain.text_of(self.lessons["first_kernel"][1:]).partition("starter.cuh")[0]
        prose = re.sub(r"(?s)```.*?```|\[Picture: .*?\]", "", text)
        self.assertLessEqual(len(prose.split()), 1500)
