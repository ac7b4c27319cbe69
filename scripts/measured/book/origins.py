"""What a page says of whose numbers it shows, and of whether they can be trusted."""

from __future__ import annotations

from ..results.reader import PEAK, Results
from .evidence import REFERENCE_NAME, Evidence, has_other_sizes
from .materials import Lookup
from .parts import Fold, Listing, Note, Part, Words, notice, provenance


def _described(run: Results) -> str:
    nvcc, date = (run.facts.get(key, "unknown") for key in ("nvcc", "date"))
    return f"{run.gpu} (nvcc {nvcc}, {date})"


def _whose_numbers(lookup: Lookup) -> str:
    own, reference = lookup.evidence().own, lookup.evidence().reference
    if own:
        return (
            f"The underlined numbers are from your GPU, the {_described(own)}. "
            f"Beside them are those of the recorded {_described(reference)}."
        )
    borrowed = {evidence.own.gpu for evidence in lookup.quoted.values() if evidence.own}
    if borrowed:
        return (
            f"This chapter's numbers were recorded on the {_described(reference)}. The underlined "
            f"ones come from other chapters, on your GPU, the {' and the '.join(sorted(borrowed))}."
        )
    return f"The numbers on this page were recorded on the {_described(reference)}."


def _cautions(evidence: Evidence, run: Results) -> list[Part]:
    whose = "your results" if run is evidence.own else f"the {REFERENCE_NAME}'s results"
    texts = []
    if evidence.is_stale(run):
        texts.append(
            f"Stale: the code has changed since {whose} were measured. "
            "`scripts/record` measures afresh."
        )
    elif run.facts.get("code_hash", "unknown") == "unknown":
        texts.append(f"Nothing says which version of the code gave {whose}.")
    if has_other_sizes(run):
        texts.append(
            f"A run with `--quick` or `--size` gave {whose}, so its sizes differ from the text's."
        )
    warnings = (note for note in run.notes if note.startswith("Warning"))
    return [*map(notice, texts), *(Note([Words(warning)], "notice") for warning in warnings)]


def head_of_lesson(lookup: Lookup) -> list[Part]:
    """Ask once the rest of the lesson is resolved, since it may quote other chapters."""
    evidence = lookup.evidence()
    parts: list[Part] = [provenance(_whose_numbers(lookup))]
    if failure := evidence.failure:
        failed = (
            f"This chapter's program failed to {failure.step} on your machine, "
            "so the page shows the recorded results."
        )
        parts += [notice(failed), Fold([Words("The error")], [Listing(failure.excerpt())])]
    elif evidence.own_expected and not evidence.own:
        parts += [
            notice("Your GPU has no results for this chapter, so it shows the recorded ones.")
        ]
    if evidence.own and evidence.own.is_unknown(PEAK):
        unknown = "The peak of your GPU's memory is unknown, so your figures have no line for it."
        parts.append(notice(unknown))
    return [*parts, *(part for run in evidence.compared for part in _cautions(evidence, run))]


def foot_of_page(lookup: Lookup) -> list[Part]:
    """For a page that is no lesson, and quotes some."""
    runs = [run for evidence in lookup.quoted.values() for run in evidence.compared]
    gpus = sorted({run.gpu for run in (*runs, *lookup.further_runs)})
    note = f"The measurements on this page are from: {'; '.join(gpus)}."
    if stale := [slug for slug, e in lookup.quoted.items() if any(map(e.is_stale, e.compared))]:
        note += f" Stale, because the code has changed since: {', '.join(stale)}."
    return [provenance(note)] if gpus else []
