"""Grade a class: the download of Canvas, Moodle or Gradescope, zipped or not, or a folder with one
file or folder for each student.

This compiles and runs the students' code with your rights. docs/grading_a_class.md says how to
isolate it. Run the same command again to resume: a pass or a fail is kept until its submission or
the exercise changes.

Exit status: 0 if everyone has a pass or a fail, 77 if some grades are incomplete, and 1 if some
submissions could not be graded.
"""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import json
import shlex
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ..course.exercise import Exercise, find_exercises
from ..course.project import ROOT, shown, with_headers
from ..errors import BAD_USAGE, FAILED, NO_GPU, CommandError
from ..files.text import printable
from ..files.writing import write_whole
from ..setup.prerequisites import add_install_option
from ..setup.toolkit import core_count
from . import limits
from .cache import HARNESS
from .downloads.files import NoAnswer
from .downloads.student import Student
from .grade import SCHEMA
from .options import add_grading_options, positive_number
from .roster import answer_of, students_in
from .scores import Entry, Json, for_gradescope, gradebook

_LONGEST_PATH = 500


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scripts/grade_class",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("slug", metavar="SLUG", help="the exercise, such as coalescing")
    add("folder", type=Path, metavar="FOLDER", help="the submissions: a folder or a zip file")
    add("--out", type=Path, required=True, metavar="DIR", help="where the grades go")
    add(
        "--jobs",
        type=positive_number,
        default=core_count(),
        metavar="N",
        help="how many to grade at once (default: one for each core)",
    )
    add("--launcher", default="", metavar="WORDS", help='run each under this, as "srun --gpus=1"')
    add("--regrade", action="store_true", help="keep no earlier grade")
    add("--plain", action="store_true", help="take each file or folder for one student")
    add_grading_options(parser)
    add_install_option(parser)
    return parser


def _launcher(text: str) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise CommandError(f"--launcher cannot be split into words: {error}.", BAD_USAGE) from None
    if words and not shutil.which(words[0]):
        raise CommandError(f"the launcher {words[0]} was not found. Put it on the PATH.", BAD_USAGE)
    return words


def _communicate(command: list[str], given: bytes) -> tuple[int, bytes, bytes]:
    pipe = subprocess.PIPE
    with (
        subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        ) as process,
        ThreadPoolExecutor(1) as pool,
    ):
        finished = pool.submit(process.communicate, given)
        while not finished.done():
            if limits.interrupted.wait(0.02):
                process.terminate()
                raise KeyboardInterrupt
        stdout, stderr = finished.result()
    return process.returncode, stdout, stderr


class Batch:
    def __init__(self, exercise: Exercise, options: argparse.Namespace) -> None:
        self.exercise, self.options = exercise, options
        settings = [f"--time-limit={options.time_limit}", f"--memory-limit={options.memory_limit}"]
        settings += ["--no-gpu"] if options.no_gpu else []
        # The answer goes in by a pipe and the grade comes out by one, so a launcher's sandbox or
        # node needs to see neither the submissions nor the grades.
        grade = [str(ROOT / "scripts/grade"), exercise.slug, "-", "--json", "-", *settings]
        grade += [f"--exercises={exercise.private_folder}"] if exercise.private_folder else []
        self.command = [*_launcher(options.launcher), *grade]
        self.waiting: dict[str, bytes] = {}  # The answer of each student who needs grading.
        self.basis = hashlib.sha256(repr([SCHEMA, settings]).encode())
        check = [*with_headers(exercise.file("check.cu")), HARNESS / "harness.cu"]
        for file in [exercise.file("exercise.ini"), *check]:
            self.basis.update(file.read_bytes())

    def fingerprint(self, content: bytes) -> str:
        digest = self.basis.copy()
        digest.update(content)
        return digest.hexdigest()

    def folder_of(self, student: str) -> Path:
        return Path(self.options.out, "students", student)

    def kept(self, student: Student, fingerprint: str) -> Json | None:
        # A file that is missing or damaged is no grade.
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            grade: Json = json.loads((self.folder_of(student.name) / "grade.json").read_bytes())
            is_current = grade["fingerprint"] == fingerprint and not self.options.regrade
            if is_current and grade["verdict"] in ("pass", "fail"):
                return grade
        return None

    def entry(self, student: Student) -> Entry:
        """All that is known of a student before any grading."""
        entry = Entry(student.name, "pending", identity=student.identity)
        try:
            file, content = answer_of(student, self.exercise)
        except NoAnswer as problem:
            return replace(entry, verdict="no_answer", problem=str(problem))
        except OSError as error:
            return replace(entry, verdict="error", problem=str(error))
        entry = replace(entry, file=str(file)[-_LONGEST_PATH:])
        if grade := self.kept(student, self.fingerprint(content)):
            return replace(entry, verdict=grade["verdict"], grade=grade)
        self.waiting[student.name] = content
        return entry

    def graded(self, entry: Entry) -> Entry:
        content = self.waiting[entry.student]
        name = f"--name={printable(PurePosixPath(entry.file).name)}"
        status, stdout, stderr = _communicate([*self.command, name], content)
        # A launcher may print lines of its own.
        for line in reversed(stdout.splitlines()):
            with contextlib.suppress(ValueError):
                if line.startswith(b'{"schema": %d,' % SCHEMA):
                    graded = {**json.loads(line), "fingerprint": self.fingerprint(content)}
                    return replace(entry, verdict=graded["verdict"], grade=graded)
        said = " ".join(stderr.decode(errors="replace").split())[-300:]
        return replace(
            entry, verdict="error", problem=f"Grading ended with status {status}. {said}"
        )

    def save(self, entry: Entry) -> Entry:
        """An error or a wait says nothing of the answer, so it leaves earlier files as they are."""
        if entry.verdict in ("error", "pending"):
            return entry
        folder = self.folder_of(entry.student)
        folder.mkdir(parents=True, exist_ok=True)
        if entry.grade:
            write_whole(folder / "grade.json", json.dumps(entry.grade, indent=1) + "\n")
        else:
            (folder / "grade.json").unlink(missing_ok=True)
        feedback = entry.grade["feedback"] if entry.grade else printable(entry.problem)
        write_whole(folder / "feedback.txt", feedback + "\n")
        results = for_gradescope(self.exercise, entry, self.options.points)
        write_whole(folder / "results.json", json.dumps(results, indent=1) + "\n")
        return entry

    def grade(self, group: Sequence[Entry]) -> list[Entry]:
        """Once for all who share a submission, so that random data cannot give them two marks."""
        one = self.graded(group[0])
        return [self.save(replace(one, student=e.student, identity=e.identity)) for e in group]


def _claim_folder(out: Path, submissions: Path, slug: str) -> None:
    if out.resolve().is_relative_to(submissions.resolve()):
        raise CommandError("--out is among the submissions. Name a folder elsewhere.", BAD_USAGE)
    marker = out / "exercise.txt"
    owner = marker.read_text(encoding="utf-8").strip() if marker.exists() else None
    if owner != slug and (owner or (out / "gradebook.csv").exists() or (out / "students").exists()):
        raise CommandError(f"{out} holds other grades. Name a folder for {slug} alone.", BAD_USAGE)
    out.mkdir(parents=True, exist_ok=True)
    write_whole(marker, f"{slug}\n")


def _groups(entries: Sequence[Entry]) -> list[list[Entry]]:
    groups: dict[object, list[Entry]] = {}
    for place, entry in enumerate(entries):
        groups.setdefault(entry.identity.group or place, []).append(entry)
    return list(groups.values())


def _as_finished(work: Iterable[Future[list[Entry]]]) -> Iterator[Future[list[Entry]]]:
    """A wait with no timeout would sleep through a signal that came just before it."""
    pending = set(work)
    while pending:
        finished, pending = wait(pending, 0.2, FIRST_COMPLETED)
        yield from finished


def main() -> int:
    options = _parser().parse_args()
    (exercise,) = find_exercises([options.slug], options.exercises)
    students = students_in(options.folder, options.plain, options.no_install)
    batch = Batch(exercise, options)
    _claim_folder(options.out, options.folder, exercise.slug)
    entries = {student.name: batch.save(batch.entry(student)) for student in students}
    waiting = [entry for entry in entries.values() if entry.verdict == "pending"]
    book = options.out / "gradebook.csv"

    def write_gradebook() -> None:
        write_whole(book, gradebook(exercise, list(entries.values()), options.points))

    platform = max(student.identity.platform for student in students)
    source = f", from {platform.title()}" if platform else ""
    print(f"Grading {len(waiting)} of {len(students)} submissions{source}", flush=True)
    for entry in (entry for entry in entries.values() if entry.problem):
        print(printable(f"{entry.student}: {entry.verdict} {entry.problem}"), flush=True)
    write_gradebook()
    with ThreadPoolExecutor(options.jobs) as pool:
        try:
            work = [pool.submit(batch.grade, group) for group in _groups(waiting)]
            graded = (entry for future in _as_finished(work) for entry in future.result())
            for done, entry in enumerate(graded, 1):
                entries[entry.student] = entry
                write_gradebook()
                line = f"{done}/{len(waiting)} {entry.student}: {entry.verdict} {entry.problem}"
                print(printable(line).strip(), flush=True)
        except BaseException:
            limits.interrupted.set()
            pool.shutdown(cancel_futures=True)
            print("Stopped. The same command will carry on from here.", flush=True)
            raise
    verdicts = Counter(entry.verdict for entry in entries.values())
    counts = ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items()))
    print(f"{counts}. The gradebook is {shown(book)}")
    if verdicts["error"] or verdicts["no_answer"]:
        return FAILED
    return NO_GPU if verdicts["incomplete"] else 0
