"""From a download to one answer for each student. Every name and ID is a fixture."""

import contextlib
import dataclasses
import io
import json
import stat
import tarfile
import unittest
import zipfile
from unittest import mock

from fixture_project import DEMO
from released import csv_rows
from support import ScratchTest

from measured.course.exercise import read_exercise
from measured.errors import CommandError
from measured.grader import batch
from measured.grader.downloads import archives, gradescope
from measured.grader.downloads.files import NoAnswer
from measured.grader.roster import answer_in, answer_of, read_answer, students_in

EXERCISE = read_exercise(DEMO)
STARTER, SOLUTION = (EXERCISE.file(name).read_bytes() for name in ("starter.cuh", "solution.cuh"))
MINE, OTHER = b"__global__ void mine() {}", b"__global__ void other() {}"
PDF = b"%PDF-1.7"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(files, compression="gz"):
    """A str stands for a link to that path."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=f"w:{compression}") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(data, str):
                member.type, member.linkname = tarfile.SYMTYPE, data
            else:
                member.size = len(data)
            archive.addfile(member, io.BytesIO(data) if member.size else None)
    return content.getvalue()


class Downloads(ScratchTest):
    def folder(self, files):
        name = f"handed in {len(list(self.scratch.iterdir()))}"
        for path, data in files.items():
            self.write(f"{name}/{path}", data)
        return self.scratch / name

    def answers(self, place, exercise=EXERCISE, **options):
        """Each student's answer, or else the message."""
        found = {}
        for student in students_in(place, **options):
            try:
                found[student.name] = answer_of(student, exercise)[1]
            except NoAnswer as problem:
                found[student.name] = str(problem)
        return found

    def in_every_form(self, files):
        """Zipped or not, and wrapped in a folder or not, a download reads the same."""
        wrapped = {f"lab 3/{path}": data for path, data in files.items()}
        wrapped["__MACOSX/lab 3/._starter.cuh"] = b"\0"
        first = self.folder(files)
        answers, identities = self.answers(first), [s.identity for s in students_in(first)]
        zips = [self.write(f"{i}.zip", zipped(each)) for i, each in enumerate((files, wrapped))]
        for place in (self.folder(wrapped), *zips):
            self.assertEqual(self.answers(place), answers)
            self.assertEqual([student.identity for student in students_in(place)], identities)
        return answers, dict(zip(answers, identities))

    def on_canvas(self, files, exercise=EXERCISE):
        named = {f"oneada_11_{500 + i}_{name}": files[name] for i, name in enumerate(files)}
        return self.answers(self.folder(named), exercise)["oneada (11)"]


class Canvas(Downloads):
    def test_each_student_has_one_row(self):
        answers, who = self.in_every_form(
            {
                "oneada_11_501_report.pdf": PDF,
                "oneada_11_502_starter-2.cuh": MINE,
                "oneada_LATE_12_503_12_34_work.zip": zipped({"lab/starter.cuh": OTHER}),
                "tw\u00f6bo_13_text.html": b"<p>Sorry</p>",
                "LATE_anon_x7Kq2_504_starter.cuh.txt": MINE,
                "sent by mail.cuh": OTHER,
            }
        )
        self.assertIn("text.html is not a .cuh", answers.pop("tw\u00f6bo (13)"))
        expected = {"oneada (11)": MINE, "oneada (12)": OTHER, "anon_x7Kq2": MINE}
        self.assertEqual(answers, {**expected, "sent by mail": OTHER})
        self.assertEqual(
            [(who[row].name, who[row].id, who[row].late) for row in expected],
            [("oneada", "11", "no"), ("oneada", "12", "yes"), ("", "anon_x7Kq2", "yes")],
        )

    def test_the_last_upload_of_a_name_counts_and_decides_lateness(self):
        folder = self.folder({"a_1_99_starter.cuh": OTHER, "a_LATE_1_100_starter-1.cuh": MINE})
        self.assertEqual(self.answers(folder), {"a (1)": MINE})
        self.assertEqual(students_in(folder)[0].identity.late, "yes")
        for files in (
            {"starter.cuh.txt": OTHER, "starter.cuh-1.txt": MINE},
            {"w.zip": zipped({"starter.cuh": OTHER}), "w-1.zip": zipped({"starter.cuh": MINE})},
            {"starter.cuh": MINE, "starter-1.cuh": STARTER},
            {"mine.cuh": MINE, "try.cu": b"int main() {}"},
        ):
            self.assertEqual(self.on_canvas(files), MINE)

    def test_two_different_answers_are_named_and_not_chosen_between(self):
        for files, names in [
            ({"part-1.cuh": MINE, "part-2.cuh": OTHER}, "part-1.cuh, part-2.cuh"),
            ({"starter.cuh": MINE, "z.cuh": OTHER}, "starter.cuh, z.cuh"),
            ({"starter.cuh": MINE, "w.zip": zipped({"a.cuh": OTHER})}, "starter.cuh, w.zip/a.cuh"),
            ({"w.zip": zipped({"starter.cuh": OTHER}), "w-1.zip": b"PK"}, "w-1.zip is damaged"),
        ]:
            self.assertIn(names, self.on_canvas(files))

    def test_a_plain_folder_with_numbers_in_its_names_stays_plain(self):
        for names in (["ada_2031_10_x", "bo_2031_11_x"], ["lab_1_2031_ada", "lab_1_2031_bo"]):
            folder = self.folder({f"{name}.cuh": MINE for name in names})
            self.assertEqual(list(self.answers(folder)), names)
        folder = self.folder({"lab_1_7_ada.cuh": MINE})
        self.assertEqual(list(self.answers(folder, plain=True)), ["lab_1_7_ada"])


class Moodle(Downloads):
    def test_every_version_gives_one_row_for_each_participant(self):
        answers, who = self.in_every_form(
            {
                "Ada One_31_assignsubmission_file/starter.cuh": MINE,
                "Ada One_31_assignsubmission_file/__MACOSX/._starter.cuh": b"\0",
                "Ada One_31_assignsubmission_onlinetext/onlinetext.html": b"<p>Done</p>",
                "Ada One_32_assignsubmission_file_/w.tar.gz": tarred({"./starter.cuh": OTHER}),
                "Bo Two_33_assignsubmission_file_my_answer.cu": MINE,
                "Bo Two_33_assignsubmission_file_starter.cuh": STARTER,
                "Default group_assignsubmission_file/starter.cuh": OTHER,
            }
        )
        expected = {"Ada One (31)": MINE, "Ada One (32)": OTHER, "Bo Two (33)": MINE}
        self.assertEqual(answers, {**expected, "Default group": OTHER})
        self.assertEqual((who["Bo Two (33)"].name, who["Bo Two (33)"].id), ("Bo Two", "33"))

    def test_a_name_in_utf8_reads_right_though_the_zip_file_does_not_say_so(self):
        content = zipped({"Zo@@_1_assignsubmission_file/a.cu": MINE})
        download = self.write("a.zip", content.replace(b"Zo@@", "Zo\u00eb".encode()))
        self.assertEqual(list(self.answers(download)), ["Zo\u00eb (1)"])


METADATA = """\
---
submission_1:
  :submitters:
  - :name: Ada One
    :sid: 0123
    :email: ada@example.edu
  - :name: "../../Bo\\tTwo"
    :sid:
    :email: bo@example.edu
  :created_at: 2031-10-01 12:00:00.000000000 Z
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    output: |
      ...
...
submission_2:
  :submitters:
  - :name: Ada One
    :sid: '0123'
    :email: another@example.edu
submission_3:
  :submitters:
submission_4:
  submitters:
  - name: No
"""
EXPORT = {f"submission_{n}/starter.cuh": data for n, data in [(1, MINE), (2, OTHER), (3, MINE)]}


@unittest.skipUnless(gradescope.YAML.is_present(), "PyYAML is not installed")
class Gradescope(Downloads):
    def test_each_submitter_has_a_row_and_a_safe_folder(self):
        answers, who = self.in_every_form({**EXPORT, gradescope.METADATA: METADATA})
        self.assertIn("no .cuh file", answers.pop("No"))
        expected = {"Ada One (0123)": MINE, "_.._Bo_Two (bo@example.edu)": MINE}
        self.assertEqual(answers, {**expected, "Ada One (0123) 2": OTHER, "submission_3": MINE})
        self.assertEqual(
            dataclasses.astuple(who["Ada One (0123)"])[:6],
            (
                *("Ada One", "0123", "ada@example.edu", ""),
                *("2031-10-01 12:00:00.000000000 Z", "submission_1"),
            ),
        )

    def test_damaged_metadata_is_refused(self):
        for text in ("submission_1: [", "- a list", "submission_1:\n  :submitters: Ada"):
            with self.assertRaisesRegex(CommandError, "submission_metadata.yml cannot be read"):
                students_in(self.folder({**EXPORT, gradescope.METADATA: text}))

    def test_a_group_is_graded_once_and_a_grading_that_dies_is_tried_again(self):
        folder, out = self.folder({**EXPORT, gradescope.METADATA: METADATA}), self.scratch / "out"
        stage = {"name": "lesson", "required": True, "status": "passed", "notes": [], "values": {}}
        grade = {"schema": 1, "verdict": "pass", "gpu": None, "feedback": "A fixture."}
        passed = json.dumps({**grade, "stages": [{**stage, "feedback": ""}]}).encode()

        def grade_class(status, stdout):
            with (
                mock.patch("sys.argv", ["grade_class", "demo", str(folder), "--out", str(out)]),
                mock.patch.object(batch, "find_exercises", return_value=[EXERCISE]),
                mock.patch.object(batch, "_communicate", return_value=(status, stdout, b"")) as ran,
                contextlib.redirect_stdout(io.StringIO()),
            ):
                batch.main()
            rows = csv_rows((out / "gradebook.csv").read_text("utf-8"))
            return ran.call_count, [(row["verdict"], row["score"]) for row in rows if row["group"]]

        self.assertEqual(grade_class(-9, b""), (3, [("error", "")] * 2))
        self.assertEqual(grade_class(0, passed), (3, [("pass", "100")] * 2))
        self.assertEqual(grade_class(0, passed), (0, [("pass", "100")] * 2))
        self.assertEqual(len(list(out.glob("students/*/feedback.txt"))), 5)


class Plain(Downloads):
    def test_names_are_kept_whole_and_apart(self):
        names = ["Ada L.cuh", "bo.cu", "bo.cuh", "J. R. Wu/a.cu", ".DS_Store", "__MACOSX/a"]
        folder = self.folder(dict.fromkeys([*names, "cy.tar.gz", "di.cuh", "di.cuh.txt"], MINE))
        expected = ["Ada L", "J. R. Wu", "bo.cu", "bo.cuh", "cy", "di", "di.cuh.txt"]
        self.assertEqual(list(self.answers(folder)), expected)

    def test_a_lone_folder_is_a_student_unless_it_was_zipped_with_a_class_in_it(self):
        files = {"top/ada.cuh": MINE, "top/bo/starter.cuh": OTHER}
        self.assertEqual(self.answers(self.folder(files)), {"top": OTHER})
        answers = self.answers(self.write("a.zip", zipped({**files, "top/cy/": b""})))
        self.assertIn("no .cuh file", answers.pop("cy"))
        self.assertEqual(answers, {"ada": MINE, "bo": OTHER})

    def test_a_download_that_is_cut_short_is_refused(self):
        with self.assertRaisesRegex(CommandError, "not a whole zip file"):
            students_in(self.write("a.zip", zipped({"ada.cuh": MINE})[:-30]))


class Choosing(Downloads):
    def answer(self, files, exercise=EXERCISE):
        """As scripts/grade reads a folder."""
        folder = self.folder(files)
        try:
            return read_answer(answer_in(folder, exercise), folder)
        except NoAnswer as problem:
            return str(problem)

    def test_an_untouched_starter_is_the_answer_only_if_there_is_no_other(self):
        text = STARTER.decode()
        for saved in (
            STARTER,
            text.replace("\n", "\r\n").encode("utf-8-sig"),
            text.replace("    ", "\t").encode("utf-16"),
            f"// By Zo\u00eb\n{text}".encode("cp1252"),
        ):
            self.assertEqual(self.answer({"starter.cuh": saved, "mine.cuh.txt": MINE}), MINE)
            self.assertEqual(self.answer({"starter.cuh": saved, "report.pdf": PDF}), saved)
        for name, data in [("mine.cpp", MINE), ("mine.rar", b"Rar!"), ("mine.zip", b"PK")]:
            self.assertIn(name, self.answer({"starter.cuh": STARTER, name: data}))
        # Some answers have no kernel of their own.
        self.assertIn("a.txt", self.answer({"starter.cuh": STARTER, "a.txt": b"void mirror() {}"}))

    def test_an_edited_starter_wins_and_copies_count_once(self):
        for files in (
            {"starter.cuh": MINE, "starter-2.cuh": OTHER, "a.cu": OTHER, "a.zip": b"PK"},
            {"mine.cu": MINE, "data.zip": b"PK"},
            {"a.cuh": MINE, "b.cuh": MINE + b"\r\n"},
            {"test.cu": OTHER, "a.zip": zipped({"b.tar.xz": tarred({"starter.cuh": MINE}, "xz")})},
        ):
            self.assertEqual(self.answer(files), MINE)
        self.assertIn("(one.cu, two.cu)", self.answer({"one.cu": MINE, "two.cu": OTHER}))
        self.assertIn("only a.pdf, b.png", self.answer({"a.pdf": PDF, "b.png": b""}))

    def test_a_whole_copy_of_the_course_gives_the_starter_of_the_exercise(self):
        for name in ("demo/warm_up", "demo/exam"):
            self.write(f"private/{name}/starter.cuh", STARTER)
        named = dataclasses.replace(EXERCISE, private_folder=self.scratch / "private")
        places = {
            "course/chapters/04-demo/exercise": EXERCISE,
            "course/chapters/04-demo/exercises/warm_up": dataclasses.replace(named, name="warm_up"),
            "private/demo/exam": dataclasses.replace(named, name="exam"),
        }
        rest = ["README.md", "common/a.cuh", "build/a.cu", "chapters/04-demo/demo.cu"]
        rest += [f"chapters/02-other/{f}/starter.cuh" for f in ("exercise", "exercises/warm_up")]
        copy = {f"course/{path}": OTHER for path in rest}
        for place in places:
            copy.update({f"{place}/starter.cuh": OTHER, f"{place}/exercise.ini": b""})
        for place, exercise in places.items():
            with self.subTest(place):
                worked, untouched = ({**copy, f"{place}/starter.cuh": t} for t in (MINE, STARTER))
                self.assertEqual(self.answer(worked, exercise), MINE)
                self.assertEqual(self.on_canvas({"a.zip": zipped(worked)}, exercise), MINE)
                self.assertEqual(self.answer(untouched, exercise), STARTER)
                for own in (f"{place}/mine.cuh", "course/starter.cuh"):
                    self.assertEqual(self.answer({**untouched, own: MINE}, exercise), MINE)

    def test_the_books_own_files_are_nobodys_answer(self):
        folder = {"starter.cuh": STARTER, "check.cu": OTHER}
        self.assertEqual(self.answer({**folder, "solution.cuh": SOLUTION}), STARTER)
        self.assertIn("several files", self.answer({**folder, "solution.cuh": MINE}))
        self.assertEqual(self.answer({"starter.cuh": STARTER, "solution.cuh": MINE}), MINE)
        self.assertEqual(answer_in(EXERCISE.folder, EXERCISE), EXERCISE.file("starter.cuh"))

    def test_a_link_out_of_a_students_folder_is_not_followed(self):
        folder = self.folder({"ada/starter.cuh": MINE, "bo/notes": b""})
        (folder / "bo/starter.cuh").symlink_to("../ada/starter.cuh")
        self.assertIn("is a link", self.answers(folder)["bo"])


class Archives(Downloads):
    def test_one_that_is_past_a_limit_or_damaged_costs_only_its_student(self):
        deep = {"starter.cuh": MINE}
        for _ in range(archives.DEEPEST):
            deep = {"inner.zip": zipped(deep)}
        large, many = {"starter.cuh": bytes(2 << 20)}, {f"{n}.cu": b"" for n in range(51)}
        flipped = zipped({"starter.cuh": MINE}, zipfile.ZIP_STORED).replace(b"mine", b"mime")
        cases = {
            "a.zip": (zipped(large), "1 MiB"),
            "b.tgz": (tarred(large), "1 MiB"),
            "c.zip": (zipped({f"{n}.zip": zipped({"a": bytes(1 << 19)}) for n in "123"}), "1 MiB"),
            "d.zip": (zipped(many), "50 files"),
            "e.tar.bz2": (tarred(many, "bz2"), "50 files"),
            "f.zip": (zipped(deep), "3 archives"),
            "g.tgz": (tarred({"starter.cuh": MINE})[:40], "damaged"),
            "h.zip": (flipped, "damaged"),
            "i.zip": (zipped({"starter.cuh": MINE}, zipfile.ZIP_BZIP2), "unusual packing"),
        }
        files = {name: content for name, (content, _) in cases.items()}
        with mock.patch.multiple(archives, MOST_MIB=1, MOST_FILES=50):
            answers = self.answers(self.folder({**files, "z.zip": deep["inner.zip"]}))
        self.assertEqual(answers["z"], MINE)
        for name, (_, phrase) in cases.items():
            self.assertIn(phrase, answers[name[0]], name)

    def test_no_name_or_link_in_one_reaches_the_disk(self):
        outside = self.write("outside.cuh", OTHER)
        link = zipfile.ZipInfo("starter.cuh")
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        files = {
            "a.zip": zipped({"../../outside.cuh": MINE}),
            "b.tar": tarred({str(outside): MINE}, ""),
            "c.zip": zipped({"work\\starter.cuh": MINE}),
            "d.tgz": tarred({"starter.cuh": str(outside)}),
            "e.zip": zipped({link: str(outside)}),
            "../f.cuh": MINE,
        }
        download = self.write("class.zip", zipped(files))
        answers = self.answers(download)
        for name in "de":
            self.assertIn("is a link", answers.pop(name))
        self.assertEqual(answers, dict.fromkeys(["__", "a", "b", "c"], MINE))
        self.assertCountEqual(self.scratch.iterdir(), [outside, download])
        self.assertEqual(outside.read_bytes(), OTHER)
