"""What is known about each chapter: the recorded runs, and the reader's own."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..course.project import REFERENCE_GPU, Chapter, shown
from ..errors import CommandError
from ..results.code_hash import code_hash
from ..results.reader import Results, read_results, read_text
from .own_results import Failure, OwnResults

REFERENCE_NAME = REFERENCE_GPU.upper()
OWN_NAME = "Your GPU"


def tool_folder(results: Results) -> Path:
    return results.path.with_suffix("")


def facts_of(runs: Iterable[Results], key: str) -> list[str]:
    """The different ones, in order."""
    return sorted({run.facts.get(key, "unknown") for run in runs})


def has_other_sizes(run: Results) -> bool:
    """Whether it was measured with --quick or --size."""
    return run.facts.get("quick") == "yes" or run.facts.get("size", "default") != "default"


@dataclass(frozen=True)
class Evidence:
    chapter: Chapter
    current_hash: str
    reference: Results
    others: list[Results]
    """Runs recorded on further GPUs."""
    own: Results | None
    own_expected: bool
    """Whether the book was asked to show the reader's results, even if this chapter has none."""
    failure: Failure | None = None
    """Why it has none, if its program failed on the reader's machine."""

    @property
    def shown(self) -> Results:
        return self.own or self.reference

    @property
    def compared(self) -> list[Results]:
        return [self.own, self.reference] if self.own else [self.reference]

    @property
    def runs(self) -> dict[str, Results]:
        """Every run, under the short name that heads its column."""
        own = {OWN_NAME: self.own} if self.own else {}
        others = {results.path.stem.upper(): results for results in self.others}
        return {**own, REFERENCE_NAME: self.reference, **others}

    def is_stale(self, results: Results) -> bool:
        return results.facts.get("code_hash", "unknown") not in (self.current_hash, "unknown")

    def tools_are_stale(self, results: Results) -> bool:
        about = tool_folder(results) / "about.txt"
        return about.exists() and f"code_hash: {self.current_hash}" not in read_text(about)

    def strict_faults(self) -> list[str]:
        """Why the reference run is not fit to publish."""
        faults = [
            f"the claim '{c.sentence}' does not hold" for c in self.reference.claims if not c.holds
        ]
        faults += [
            f"the claim on '{claim.summary}' was left out: {claim.reason}"
            for claim in self.reference.left_out
        ]
        if self.reference.facts.get("code_hash") != self.current_hash:
            faults.append("it is stale: the code has changed since it was measured")
        elif self.tools_are_stale(self.reference):
            faults.append("its tool output is stale: the code has changed since it was profiled")
        if has_other_sizes(self.reference):
            faults.append("it was measured with --quick or --size")
        return [f"{shown(self.reference.path)}: {fault}" for fault in faults]


def _read_for(chapter: Chapter, path: Path) -> Results:
    results = read_results(path)
    named = results.facts.get("chapter", chapter.slug)
    if named != chapter.slug:
        raise CommandError(f"{shown(path)} holds the results of '{named}'. Name it {named}.csv.")
    if only := results.facts.get("only"):
        raise CommandError(
            f"{shown(path)} was measured with --only, so it lacks every experiment but: {only}. "
            f"A page needs them all. Run {chapter.slug} again without --only, or remove the file."
        )
    return results


def gather(chapter: Chapter, own: OwnResults | None) -> Evidence:
    reference = chapter.recorded()
    if not reference.exists():
        raise CommandError(
            f"{shown(reference)} is missing. On the GPU, run: "
            f"scripts/record --profile --keep-as {REFERENCE_GPU} {chapter.slug}"
        )
    own_file = own.files.get(chapter.slug) if own else None
    return Evidence(
        chapter,
        code_hash(chapter.folder),
        _read_for(chapter, reference),
        [_read_for(chapter, p) for p in sorted(reference.parent.glob("*.csv")) if p != reference],
        _read_for(chapter, own_file) if own_file else None,
        own is not None,
        own.failures.get(chapter.slug) if own else None,
    )
