"""A lesson's finding, goals and reminders, and the lists that draw on every lesson."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from ..errors import CommandError
from . import claims, passages
from .evidence import facts_of
from .markup import Paragraph, split_blocks, split_paragraphs
from .materials import Lookup
from .outline import Page
from .parts import Box, Bullets, Heading, Note, Part, Passage, Table, Text, Words, prose
from .wording import Format


def _lessons_by_part(lookup: Lookup) -> Iterator[Heading | Page]:
    for part, lessons in groupby(lookup.book.lessons, key=lambda page: page.part):
        yield Heading(2, [Text(part)])
        yield from lessons


def finding(lookup: Lookup, lesson: Page) -> Passage:
    line = lesson.text.count("\n", 0, lesson.text.index("\nfinding:")) + 2
    return passages.passage(replace(lookup, page=lesson), Paragraph(line, lesson.about["finding"]))


def contents(lookup: Lookup) -> list[Part]:
    def entry(lesson: Page) -> Part:
        question = Note(prose(lesson.about["question"]), "question")
        return Box([Heading(3, [lesson.link]), question, finding(lookup, lesson)], "entry")

    return [each if isinstance(each, Heading) else entry(each) for each in _lessons_by_part(lookup)]


def goals(lesson: Page) -> Bullets:
    return Bullets([prose(goal) for goal in lesson.goals])


def reminders(lookup: Lookup, lesson: Page) -> list[Part]:
    return [
        passages.passage(replace(lookup, page=lesson), paragraph)
        for block in split_blocks(lesson.text)
        if block.kind == "remember"
        for paragraph in split_paragraphs(block.body, block.body_line)
    ]


def all_reminders(lookup: Lookup) -> list[Part]:
    def entry(lesson: Page) -> list[Part]:
        found = reminders(lookup, lesson)
        return [Heading(3, [lesson.link]), *found] if found else []

    return [
        part
        for each in _lessons_by_part(lookup)
        for part in ([each] if isinstance(each, Heading) else entry(each))
    ]


def all_goals(lookup: Lookup) -> list[Part]:
    return [
        part
        for lesson in lookup.book.lessons
        for part in (Heading(3, [lesson.link]), goals(lesson))
    ]


def all_claims(lookup: Lookup) -> list[Part]:
    return [
        part
        for page in lookup.book.lessons
        for part in (Heading(3, [page.link]), claims.claims_table(lookup.on_every_card(page.name)))
    ]


def all_peers(lookup: Lookup) -> list[Part]:
    rows = []
    for lesson in lookup.book.lessons:
        if lookup.on_every_card(lesson.name).reference.summary("vs_peer") is not None:
            if "peer" not in lesson.about:
                raise CommandError(f"{lesson.name} reports vs_peer: name it with 'peer: ...'")
            cells = [[lesson.link], [Words(lesson.about["peer"].strip("`"), "code")]]
            ratio = lookup.quantity(f"{lesson.name}.vs_peer")
            rows.append(claims.value_row(cells, ratio, Format(1, ".3f")))
    return [claims.across_gpus(["Chapter", "Peer"], rows, "numbers peers")]


def all_sweeps(lookup: Lookup) -> list[Part]:
    rows = [
        claims.value_row(
            [[lesson.link], [Words(label)]],
            lookup.quantity(f"{lesson.name}.{name}"),
            Format(1, ".3f"),
        )
        for lesson in lookup.book.lessons
        for name, label in (("vs_peer_mean", "Mean"), ("vs_peer_worst", "Worst"))
        if lookup.on_every_card(lesson.name).reference.summary(name) is not None
    ]
    return [claims.across_gpus(["Chapter", "Over its sweep"], rows, "numbers peers")]


def all_gpus(lookup: Lookup) -> list[Part]:
    runs = [lookup.on_every_card(slug).runs for slug in lookup.book.evidence]
    rows = []
    for name in dict.fromkeys(name for run in runs for name in run):
        found = [run[name] for run in runs if name in run]
        keys = ("gpu", "compute_capability", "nvcc", "date")
        facts = ["; ".join(facts_of(found, key)) for key in keys]
        rows.append([[Words(cell)] for cell in (name, *facts, f"{len(found)} of {len(runs)}")])
    headings = ["Column", "GPU", "Compute capability", "nvcc", "Measured", "Chapters"]
    return [Table(list(map(prose, headings)), rows, "words")]
