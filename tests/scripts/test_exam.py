"""scripts/exam, as an instructor uses it."""

import html
import re
import shlex
import unittest
from dataclasses import replace
from unittest import mock
from xml.etree import ElementTree

from exam_papers import EXAM, KINDS, draw, listings_in, read_exam, text_of
from support import ScratchTest, run

from measured.course.project import ROOT, Chapter, find_chapters
from measured.errors import CommandError
from measured.exam import catalogue, command, drawing, moodle, printing
from measured.exam.dice import Dice
from measured.exam.question import Exact, Kind, Listing, Part, Question

ENTRIES = catalogue.entries_of(find_chapters())
FILES = ["key.html", "moodle.xml", "paper.html"]
SEED = "8204716355"


class Choosing(unittest.TestCase):
    def test_chapters_by_slug_number_folder_or_range(self):
        known = {chapter.slug: chapter for chapter in find_chapters()}
        timing, roofline, coalescing = (known[s] for s in ("timing", "roofline", "coalescing"))
        low, high = timing.number, coalescing.number
        for words in (
            [f"{low}-{high}"],
            [f"0{low} \N{EN DASH} {high}"],
            ["timing-coalescing"],
            [f"coalescing,{low},", roofline.folder.name, "timing"],
        ):
            self.assertEqual(catalogue.choose_chapters(words), [timing, roofline, coalescing])

    def test_every_module_of_kinds_is_a_chapters_and_the_page_lists_every_kind(self):
        folder = ROOT / "scripts/measured/exam/kinds"
        modules = {file.stem for file in folder.glob("[a-z]*.py")}
        self.assertEqual(modules, {entry.chapter.slug for entry in ENTRIES})
        page = (ROOT / "docs/exams.md").read_text("utf-8")
        rows = re.findall(r"(?m)^\| \[.*?\]\(@ref (\w+)\) \| `(\w+)`", page)
        self.assertCountEqual(rows, [(entry.chapter.slug, entry.kind.name) for entry in ENTRIES])
        self.assertEqual(len(set(KINDS.values())), len(ENTRIES))

    def test_a_chapter_with_no_kind_is_named(self):
        bare = Chapter(99, "unexamined", ROOT)

        def chosen(*chapters):
            with mock.patch.object(command, "find_chapters", return_value=chapters):
                return command._chosen(mock.Mock(chapters=None, kinds=None))

        with mock.patch("builtins.print") as said:
            self.assertEqual(chosen(ENTRIES[0].chapter, bare), ENTRIES[:1])
        self.assertIn("unexamined", said.call_args[0][0])
        self.assertRaisesRegex(CommandError, "unexamined", chosen, bare)


class Drawing(unittest.TestCase):
    def test_the_dice_are_the_same_on_every_python(self):
        dice = Dice(1, "pinned")
        rolled = [dice.between(0, 10**6), dice.flip(), *dice.sample(range(100), 3)]
        self.assertEqual(rolled, [948322, True, 26, 14, 64])

    def test_each_kind_fills_a_bank_with_equal_marks_and_no_answer_to_learn_by_heart(self):
        for entry in ENTRIES:
            with self.subTest(entry.kind.name):
                drawn = drawing.different_questions(entry.kind, 5, drawing.MOST_OF_A_KIND)
                self.assertEqual(len({question.marks for question in drawn}), 1)
                for parts in zip(*(question.parts for question in drawn)):
                    values = [part.answer.value for part in parts]
                    self.assertLess(max(map(values.count, values)), 0.7 * len(drawn), parts[0].asks)
                listings = [b for q in drawn for b in q.setting if isinstance(b, Listing)]
                widths = [len(line) for each in listings for line in each.text.splitlines()]
                self.assertLessEqual(max(widths, default=0), 84, "too wide for the page")

    def test_a_kind_that_runs_out_says_so(self):
        kind = Kind("dull", "Dull", lambda _: Question(["The same"], []))
        self.assertRaisesRegex(CommandError, "only 1", drawing.different_questions, kind, 1, 2)

    def test_other_options_leave_a_kinds_first_question_as_it_is(self):
        (alone,) = drawing.draw_exam(ENTRIES[3:4], 7, 1, 1)
        among = drawing.draw_exam(ENTRIES, 7, 2 * len(ENTRIES), 3)
        self.assertEqual(among[6].question, alone.question)
        self.assertNotIn(among[7].question, among[6].variants)


class Command(ScratchTest):
    def exam(self, *options, **environment):
        return run(EXAM, *options, cwd=self.scratch, **environment)

    def contents(self, folder):
        return {file.name: file.read_bytes() for file in (self.scratch / folder).iterdir()}

    def test_the_command_in_the_key_draws_the_same_files_and_another_seed_does_not(self):
        options = ["--chapters", "1-12", "scan", "--questions", "9", "--variants", "2"]
        first = self.exam(*options, "--title", "It's $HOME & <b>résumé</b>", PYTHONHASHSEED="1")
        self.assert_ended(first, 0, "9 questions")
        self.assertNotIn("could guess", first.stdout)
        (folder,) = (self.scratch / "exams").iterdir()
        key, paper = ((folder / name).read_text("utf-8") for name in ("key.html", "paper.html"))
        self.assertIn("<h1>It&#x27;s $HOME &amp; &lt;b&gt;résumé&lt;/b&gt;</h1>", paper)
        _, *again = shlex.split(html.unescape(re.search(r'"command">(.*?)<', key)[1]))
        self.assert_ended(self.exam(*again, "--out", "again", PYTHONHASHSEED="2", LC_ALL="C"), 0)
        self.assertEqual(self.contents("again"), self.contents(folder))
        self.assert_ended(self.exam(*options, "--seed", "3", "--out", "other"), 0, "could guess")
        # A fresh seed may share a question with another by chance, so both of these are fixed.
        papers = (
            draw(self.scratch / "fixed", *options, "--seed", SEED),
            read_exam(self.scratch / "other"),
        )
        texts = [{q.text for q in paper} for paper in papers]
        self.assertFalse(texts[0] & texts[1])

    def test_the_paper_has_neither_the_seed_nor_anything_that_depends_on_an_answer(self):
        self.assert_ended(self.exam("--seed", SEED, "--out", "out"), 0)
        paper = (self.scratch / "out/paper.html").read_text("utf-8")
        self.assertNotRegex(paper, rf"{SEED}|<script|<link|<img|url\(|@import|<!--")
        self.assertIn(SEED, (self.scratch / "out/key.html").read_text("utf-8"))

        def blinded(part):
            value = part.answer.options[0] if hasattr(part.answer, "options") else 0
            return replace(part, answer=replace(part.answer, value=value), working="")

        slots = [
            replace(slot, variants=[Question(q.setting, list(map(blinded, q.parts)))])
            for slot in drawing.draw_exam(ENTRIES, int(SEED), len(ENTRIES), 1)
            for q in slot.variants
        ]
        self.assertEqual(printing.paper(command.DEFAULT_TITLE, slots), paper)
        total, *marks = (
            sum(map(int, re.findall(pattern, paper)))
            for pattern in (r", (\d+) marks\.", r"\[(\d+) marks\]", r'"marks">\[(\d+)\]')
        )
        self.assertEqual(marks, [total, total])

    def test_no_file_is_ever_replaced(self):
        self.write("out/notes.txt", "mine")
        for _ in range(2):
            self.assert_ended(self.exam("--seed", "1", "--kinds", "race", "--out", "out"), 0)
        before = self.contents("out")
        self.assertEqual(sorted(before), sorted([*FILES, "notes.txt"]))
        self.assert_ended(self.exam("--seed", "2", "--out", "out"), 2, "key.html", "--out")
        self.assertEqual(self.contents("out"), before)
        self.write("own/moodle.xml", "mine")
        self.assert_ended(self.exam("--kinds", "race", "--out", "own"), 2, "Nothing was written")
        self.assertEqual(self.contents("own"), {"moodle.xml": b"mine"})
        self.assert_ended(self.exam("--out", "out/notes.txt"), 2, "not a folder")

    def test_bad_options_and_the_list_write_nothing(self):
        for options, phrase in (
            (["--chapters", "coalesing"], "coalescing"),
            (["--chapters", "4-999"], "no chapter '999'"),
            (["--chapters", "9-4"], "Write 4-9"),
            (["--chapters", ","], "no chapter"),
            (["--chapters", "timing", "--kinds", "race"], "Choose from: stopwatch"),
            (["--questions", "0"], "1 or more"),
            (["--variants", "9" * 30], "the limit is 100"),
            (["--seed", "spring"], "--seed"),
            (["--title", " "], "printable"),
        ):
            with self.subTest(options):
                self.assert_ended(self.exam(*options), 2, phrase)
        self.assert_ended(self.exam("--list"), 0, *KINDS, *KINDS.values())
        self.assertEqual(list(self.scratch.iterdir()), [])


def boxes_in(text):
    """Moodle's rules: a box ends at the first brace, `~` parts its options, and `#` is feedback."""
    boxes = re.findall(r"\{(\d+):(NUMERICAL|MULTICHOICE):([^{}#]+)\}", text)
    assert text.count("{") == text.count("}") == len(boxes), text
    return [(int(marks), kind, options.split("~")) for marks, kind, options in boxes]


def accepts(options, typed):
    """As Moodle reads a number, where one comma with no point is a decimal point."""
    is_decimal = typed.count(",") == 1 and "." not in typed
    number = float(typed.replace(",", "." if is_decimal else ""))
    right = (map(float, option[1:].split(":")) for option in options if option[0] == "=")
    return any(abs(number - value) <= margin + 1e-12 for value, margin in right)


class Moodle(ScratchTest):
    def test_the_bank_has_the_papers_questions_and_marks_as_the_key_does(self):
        printed = draw(
            self.scratch, "--seed", SEED, "--variants", "3", "--questions", 3 * len(KINDS)
        )
        elements = ElementTree.parse(self.scratch / "moodle.xml").getroot()
        self.assertEqual(
            [e.get("type") for e in elements], ["category", *["cloze"] * 3] * len(printed)
        )
        paths = {element.findtext("category/text") for element in elements[::4]}
        self.assertEqual([path.count("/") for path in paths], [3] * len(printed))
        texts = [element.findtext("questiontext/text") for element in elements]
        self.assertEqual(len(set(texts) - {None}), 3 * len(printed))
        for question, text in zip(printed, texts[1::4]):
            self.assertEqual("".join(listings_in(text)), question.code)
            boxes, marks = boxes_in(text), re.findall(r'"marks">\[(\d)\]', question.paper)
            self.assertEqual([box[0] for box in boxes], list(map(int, marks)))
            for (_, kind, options), answer in zip(boxes, question.answers):
                if kind == "MULTICHOICE":
                    self.assertEqual([text_of(o) for o in options if o[0] == "="], [f"={answer}"])
                    continue
                is_exact = options[0].endswith(":0")
                shown = answer if is_exact else float(f"{answer:.3g}")
                for typed in (f"{shown:.12g}", f"{shown:,.12g}"):
                    self.assertTrue(accepts(options, typed), (options, typed))
                wrong = answer + 1 if is_exact else answer * 1.02
                self.assertFalse(accepts(options, f"{wrong:.12g}"), options)

    def test_code_stays_code(self):
        code = 'if (a < b && c > d) { x[y[0]]>>=1; } // {1:NM:=3} {#1} &amp; </pre> "q"'
        question = Question([Listing(code), "`{#2} < 1`"], [Part("Which?", Exact(0), "`a<b`")])
        bank = moodle.bank("Exam", [drawing.Slot(ENTRIES[0], [question])])
        text = ElementTree.fromstring(bank.encode()).findtext("question/questiontext/text")
        self.assertEqual(listings_in(text), [code])
        self.assertIn("{#2} < 1", text_of(text))
        ((marks, _, options),) = boxes_in(text)
        self.assertEqual((marks, accepts(options, "0"), accepts(options, "1")), (1, True, False))
