"""A slides.md into slides, with made-up numbers, and then what every real lecture must have."""

import re
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from test_book_parts import book_with

from measured.book import binding, plain
from measured.book.figures import Figures
from measured.book.outline import Page
from measured.book.parts import Explorer, Listing, Picture
from measured.book.slides import deck, wrapping, writer
from measured.course.project import ROOT, find_chapters

SVG = '<svg viewBox="0 0 720 400"/>'
FILTER = "## Code\n::: code aliasing_kernels.cuh plain\n"


def deck_of(text, own=None, book=None):
    book = book or book_with(own)
    book.figures["first"] = Figures({"bars": SVG}, {"bars": SVG} if own is not None else {})
    lesson = Page(
        "first",
        ROOT / "a.md",
        "# Title\n::: figure bars\nalt: Two bars.\n:::\n",
        "Title",
        "Part",
        book.evidence["first"].chapter,
        {"question": "Why?"},
    )
    book.pages = [lesson]
    return deck.deck_of(book, lesson, replace(lesson, text=text))[1:], book


def first(kind, slide):
    return next(part for part in slide.parts if isinstance(part, kind))


class Slides(unittest.TestCase):
    FIGURE = "## A tile is {{tile_speedup:.1f}} times as fast\n::: figure bars\n:::\n"

    def test_a_question_comes_before_its_answer(self):
        text = "##\N{NO-BREAK SPACE}Predict\r\nHow many?\r\n"
        text += "::: answer\r\nFour.\r\n:::\r\n::: notes 3\r\nWait.\r\n:::"
        (question, answer), _ = deck_of(text)
        self.assertEqual(plain.text_of(question.body), "How many?")
        self.assertIn("Four.", plain.text_of(answer.body))
        self.assertEqual((question.minutes, plain.text_of(question.notes)), (1.5, "Wait."))

    def test_a_card_that_agrees_gives_the_slide_its_numbers_and_figure(self):
        (slide,), _ = deck_of(self.FIGURE, {"tile_speedup": 2.0})
        self.assertEqual([value.text.split()[0] for value in slide.values], ["2.0"])
        self.assertEqual((first(Picture, slide).name, slide.otherwise), ("first-bars-own", ()))

    def test_a_card_that_disagrees_gets_the_recorded_slide_and_then_its_own_figure(self):
        (told, own), _ = deck_of(self.FIGURE, {"tile_speedup": 0.5})
        self.assertEqual([value.text.split()[0] for value in told.values], ["4.0"])
        self.assertEqual(first(Picture, told), Picture("first-bars", SVG, "Two bars."))
        self.assertIn("0.5", plain.line(told.otherwise))
        self.assertEqual(first(Picture, own).name, "first-bars-own")

    def test_results_with_no_tie_are_doubted(self):
        self.assertEqual(deck_of(self.FIGURE)[1].doubts, [])
        self.assertIn("a.md:1: this slide", deck_of("## Bars\n::: figure bars\n:::\n")[1].doubts[0])

    def test_a_step_lights_the_whole_of_a_statement_that_was_broken(self):
        (slide,), _ = deck_of(
            FILTER + "width: 50\n- `weights[k]`: Add.\n- `size_t i` to `= 0`: A.\n:::"
        )
        listing = first(Listing, slide)
        lines = listing.text.splitlines()
        self.assertNotIn("//", listing.text)
        self.assertEqual(
            [lines[at].strip() for at in listing.highlights[0]],
            ["for (int k = 0; k < Taps; ++k)", "out[i] += weights[k] * in[i + k];"],
        )
        self.assertEqual(len(listing.highlights[1]), 3)

    def test_the_arguments_of_a_template_stay_on_one_line(self):
        for lines in (
            ["merge_tile<Threads, Items>(in, out,", "    splits[blockIdx.x]);"],
            ["if (rows > 1024)", "    return run<Tile<8, 4>, 64>(in);"],
            ["keep_the_smaller(first < second,", "    third > fourth);"],
        ):
            statement = " ".join(map(str.strip, lines))
            self.assertEqual(wrapping.for_largest_type([[statement]], [40]), [lines])

    def test_breaking_lines_changes_only_spaces(self):
        for path in (
            p for chapter in find_chapters() for p in chapter.folder.glob("*_kernels.cuh")
        ):
            text = path.read_text("utf-8")
            groups = wrapping.for_largest_type(wrapping.statements(text.splitlines()), [46])
            broken = " ".join(map(" ".join, groups))
            words = [re.findall(r"\w+|\S", each) for each in (broken, text)]
            self.assertEqual(*words, path)

    def test_a_mistake_is_named_with_its_line(self):
        for text, said in (
            (FILTER + "- `gone()`: It was here.\n:::", "a.md:2: no line of this code matches"),
            (FILTER + "from: (\n:::", "a.md:2: '(' is no regular expression"),
            (FILTER + "Only words.\n:::", "a.md:2: each step"),
            (FILTER + "width: wide\n:::", "a.md:2: 'width' takes a number"),
            ("\n## A\n::: notes soon\n:::", "a.md:2: '::: notes' takes the slide's minutes"),
            ("## A\n::: explorer caves\n:::", "a.md:2: 'caves' is no explorer"),
            ("## A\n::: answer\n", "is never closed"),
        ):
            with self.subTest(text):
                self.assertIn(said, deck_of(text)[1].faults[0])

    @unittest.skipUnless((writer.MODULES / "marked").is_dir(), "needs the packages of package.json")
    def test_the_name_of_a_gpu_stays_text(self):
        book = book_with({})
        book.evidence["first"].own.facts["gpu"] = "<b>*GPU*</b> $title"
        slides, _ = deck_of("## On the {{gpu}}\nIt has **{{side:.0f}}** rows.", book=book)
        with tempfile.TemporaryDirectory() as folder:
            html = writer.page_of(slides, book.pages[0], Path(folder), [])
        self.assertEqual(html.count("&lt;b&gt;*GPU*&lt;/b&gt; $title"), 2)
        self.assertIn('<strong><span class="own">1024</span></strong>', html)


class EveryLecture(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.book = binding.read_book(None)
        names = re.findall(r"::: figure (\w+)", "".join(page.text for page in cls.book.pages))
        cls.book.figures = dict.fromkeys(cls.book.evidence, Figures(dict.fromkeys(names, SVG), {}))
        cls.decks = [(lesson, deck.read_deck(cls.book, lesson)) for lesson in cls.book.lessons]

    def test_has_no_fault_and_no_result_without_a_tie(self):
        self.assertEqual(self.book.faults + self.book.doubts, [])

    def test_takes_about_45_minutes_with_notes_on_every_slide(self):
        for lesson, slides in self.decks:
            with self.subTest(lesson.name):
                self.assertAlmostEqual(sum(slide.minutes for slide in slides), 45, delta=3)
                self.assertEqual([plain.line(s.title.words) for s in slides if not s.notes], [])

    def test_asks_each_prediction_and_has_each_explorer_of_its_lesson(self):
        for lesson, slides in self.decks:
            with self.subTest(lesson.name):
                predict = re.findall(r"(?ms)^#+ Predict.*?(?=^##)", lesson.text)
                titles = [plain.line(s.title.words) for s in slides if s.kind == "question"]
                asked = [title for title in titles if title.startswith("Predict")]
                self.assertGreaterEqual(len(asked), max("".join(predict).count("::: answer"), 1))
                live = {p.name for s in slides for p in s.parts if isinstance(p, Explorer)}
                self.assertLessEqual(set(re.findall(r"\{\{explorer (\w+)", lesson.text)), live)
