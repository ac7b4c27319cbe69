"""Building and running a submission on the emulator."""

from __future__ import annotations

import functools
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..course.trials import Case
from ..emulator import report
from ..emulator.compiler import Compiler, Mode, Program
from ..emulator.library import CACHE, emulator_library, fingerprint
from ..emulator.outcome import Finding, Outcome
from ..emulator.refusal import Refusal
from ..emulator.running import Settings, prepare_run, read_outcome
from ..errors import BAD_USAGE, CommandError
from ..files.writing import locked
from .cache import HARNESS, cached_object
from .cases import FULL_SIZE, Job, Run, run_cases
from .limits import run_compiler
from .notes import Note
from .submission import DoesNotCompile, Submission, Unavailable

# Far more than any case takes, and few enough that an endless loop is named within seconds.
MOST_STEPS = 150_000_000
MOST_FAULTS = 5
_TRUSTED_OPTIONS = ["-DGRADER_EMULATED"]


class NotEmulated(DoesNotCompile):
    """The answer uses something that the emulator lacks."""


class _LimitedCompiler(Compiler):
    offers_cccl = False  # An answer is a kernel, and Thrust would do its work uncounted.

    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job

    def execute(
        self, command: Sequence[str | Path], source: bytes, environment: Mapping[str, str]
    ) -> subprocess.CompletedProcess[bytes]:
        folder, limits = self._job.submission.folder, self._job.limits
        done = run_compiler(command, limits, folder, environment, source)
        return subprocess.CompletedProcess(command, done.status, done.stdout, done.stderr)


@functools.cache
def _recipe() -> str:
    return f"{fingerprint(Compiler())} {_TRUSTED_OPTIONS}"


def _trusted_object(source: Path, scratch: Path) -> Path:
    def build(folder: Path) -> Path:
        return Compiler().compile(source, _TRUSTED_OPTIONS, folder, Mode.TRUSTED).path

    try:
        return cached_object(source, _recipe(), scratch, build)
    except Refusal as refusal:
        raise CommandError(f"the exercise is faulty: {refusal}", BAD_USAGE) from None


def _refused(submission: Submission, refusal: Refusal) -> DoesNotCompile:
    heading, _, complaint = refusal.reason.partition("\n")
    if complaint:
        return submission.compiler_error(complaint)
    text = (heading[0].upper() + heading[1:]).replace(str(submission.path), submission.name)
    return (NotEmulated if refusal.kind == "unsupported" else DoesNotCompile)(
        submission.note(text, Path(refusal.file) if refusal.file else None, refusal.line)
    )


class Emulated:
    """A submission, linked with its check and the emulator."""

    def __init__(self, job: Job) -> None:
        self._job, self._note = job, job.submission.note_at
        submission, exercise = job.submission, job.exercise
        try:
            self._compiler = Compiler()
            with locked(CACHE / "library.lock"):
                library = emulator_library(self._compiler, submission.folder)
        except Refusal as refusal:
            raise Unavailable(f"The emulator cannot run here: {refusal}") from None
        sources = (exercise.file("check.cu"), HARNESS / "harness.cu")
        trusted = [_trusted_object(source, submission.folder) for source in sources]
        limited = _LimitedCompiler(job)
        try:
            compiled = limited.compile(submission.unit, [f"-I{exercise.folder}"], submission.folder)
            submission.refuse_solutions(compiled.own_files)
            self._program: Program = limited.link([compiled], [*trusted, library])
        except Refusal as refusal:
            raise _refused(submission, refusal) from None

    def _fault(self, finding: Finding) -> list[Note]:
        first, other = finding.witness, finding.other
        who = report.who(first) if finding.kernel else "on the host"
        kind = finding.kind.replace("_", " ").capitalize()
        notes = [self._note(f"{kind}, {who}: {finding.message}.", first.place)]
        if other and other.place:
            notes.append(self._note(f"{report.other_party(finding)} here.", other.place))
        return notes

    def run(self, stage: str, cases: Sequence[Case]) -> tuple[Run, Outcome]:
        settings = Settings(MOST_STEPS, counts=stage != "correct", samples=stage == FULL_SIZE)
        environment = prepare_run(self._program, settings)
        run = run_cases(self._job, self._program.command, stage, cases, environment)
        outcome = read_outcome(self._compiler, self._program, run.status)
        for finding in outcome.findings[:MOST_FAULTS]:
            run.faults += self._fault(finding)
        # Elsewhere it is a note, since the program may never rely on the promise.
        for note in (note for note in outcome.notes if note.kind == "aliased_restrict"):
            run.faults.append(self._note(f"A false promise: {note.message}.", note.place))
        if run.wrong and outcome.rejections:
            rejection = outcome.rejections[-1]
            text = f"{run.wrong.text} The launch did not run: {rejection.reason}."
            run.wrong = self._note(text, rejection.launch.place)
        return run, outcome
