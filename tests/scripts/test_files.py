"""Decoding text, CSV with facts above it, and replacing a folder whole."""

import signal
import sys

from support import ScratchTest, run

from measured.course.project import ROOT
from measured.files.table import Table
from measured.files.text import decoded
from measured.files.writing import replacing_folder

KILLED_WHILE_WRITING = """
import os, pathlib, signal, sys
from measured.files.writing import replacing_folder
with replacing_folder(pathlib.Path(sys.argv[1])) as draft:
    (draft / "page").write_text("half")
    os.kill(os.getpid(), signal.SIGKILL)
"""


class Files(ScratchTest):
    def test_text_reads_the_same_however_it_was_saved(self):
        text = "// d\xe9j\xe0 vu\nint x;\n"
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
            for line_end in ("\n", "\r\n", "\r", "\r\r\n"):
                with self.subTest(encoding=encoding, line_end=line_end):
                    self.assertEqual(decoded(text.replace("\n", line_end).encode(encoding)), text)

    def test_a_stray_byte_does_not_bring_the_byte_order_mark_back(self):
        self.assertEqual(decoded("int x; // ".encode("utf-8-sig") + b"\xe9"), "int x; // \xe9")

    def test_a_table_reads_back_as_it_was_written(self):
        facts = {"load average": "0.9, 1.6", "when": "12:30", "a plain remark": ""}
        table = Table(facts, [["name", "value"], ['a, "b"', ""]])
        table.write(self.scratch / "new/table.csv")
        self.assertEqual(Table.read(self.scratch / "new/table.csv"), table)


class Drafts(ScratchTest):
    def replace(self, name):
        with replacing_folder(self.scratch / name) as draft:
            (draft / "page").write_text(name)

    def names(self):
        return sorted(path.name for path in self.scratch.iterdir())

    def test_the_next_run_removes_what_a_killed_run_left(self):
        self.replace("copy")
        words = [sys.executable, "-B", "-c", KILLED_WHILE_WRITING, self.scratch / "copy"]
        self.assertEqual(run(*words, PYTHONPATH=str(ROOT / "scripts")).returncode, -signal.SIGKILL)
        self.assertEqual((self.scratch / "copy/page").read_text(), "copy")
        self.assertEqual(len(self.names()), 2)
        self.replace("copy")
        self.assertEqual(self.names(), ["copy"])

    def test_the_draft_of_a_living_run_is_left_alone(self):
        with replacing_folder(self.scratch / "slow") as draft:
            (draft / "page").write_text("slow")
            self.replace("quick")
        self.assertEqual((self.scratch / "slow/page").read_text(), "slow")
        self.assertEqual(self.names(), ["quick", "slow"])

    def test_an_only_copy_and_a_users_own_files_are_left_alone(self):
        kept = [
            self.write(".draft-swap/old/page", "the only copy"),
            self.write(".draft-swap/new/page", "its successor"),
            self.write(".draft-essay/new/page", "a user's"),
            self.write(".draft-essay/notes.txt", "a user's"),
            self.write(".draft-file/new", "a file that is being written"),
            self.write(".draft-letter", "a user's"),
        ]
        self.replace("copy")
        self.assertEqual([path for path in kept if not path.is_file()], [])
