"""An exercise, as its exercise.ini declares it. docs/writing_an_exercise.md has the format."""

from __future__ import annotations

import argparse
import configparser
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import BAD_USAGE, CommandError
from .budgets import Source
from .project import Chapter, find_chapters, shown
from .trials import Case, Trial, is_yes, parse_cases, parse_trial

STAGES = ("compile", "correct", "safe", "lesson", "speed")
WARM_UP = "warm_up"
PRIVATE_VARIABLE = "MEASURED_EXERCISES"

_KEYS = {
    "exercise": {
        *("title", "parameters", "requires", "starter_fails"),
        *("gpu", "try_emulator", "libraries"),
    },
    "correct": {"cases", "bytes_to_host"},
    "lesson": {"case", "sampled", "budgets"},
    "speed": {"case", "budgets", "peer"},
}


@dataclass(frozen=True)
class Capability:
    """The GPU that an exercise needs: this compute capability or later, or else exactly this."""

    number: int  # 80 for 8.0.
    exact: bool = False

    @property
    def architecture(self) -> str:
        return f"sm_{self.number}{'a' if self.exact else ''}"

    def is_met_by(self, number: int) -> bool:
        return number == self.number if self.exact else number >= self.number

    def __str__(self) -> str:
        version = f"{self.number // 10}.{self.number % 10}"
        return f"a GPU of compute capability {version}{'' if self.exact else ' or later'}"


OLDEST_GPU = Capability(75)


@dataclass(frozen=True)
class Exercise:
    chapter: Chapter
    requires: tuple[str, ...]
    starter_fails: str
    gpu: Capability | None  # None if the emulator runs it.
    libraries: tuple[str, ...]
    cases: tuple[Case, ...]
    bytes_to_host: int | None  # None for no limit.
    lesson: Trial | None
    speed: Trial | None
    try_emulator: bool = False  # With `gpu`: only an answer that the emulator lacks needs that GPU.
    title: str = ""
    name: str = ""  # The chapter's own exercise has none.
    private_folder: Path | None = None  # An instructor's, which holds this one as SLUG/NAME.

    @property
    def is_emulated(self) -> bool:
        return self.gpu is None or self.try_emulator

    @property
    def oldest_gpu(self) -> Capability:
        return self.gpu or OLDEST_GPU

    @property
    def cases_in_words(self) -> str:
        return f"{len(self.cases)} case{'' if len(self.cases) == 1 else 's'}"

    @property
    def slug(self) -> str:
        """What the commands call it: SLUG, or SLUG/NAME."""
        return f"{self.chapter.slug}/{self.name}".removesuffix("/")

    @property
    def folder(self) -> Path:
        return _folder_of(self.chapter, self.name, self.private_folder)

    @property
    def stages(self) -> list[str]:
        absent = {"lesson": self.lesson is None, "speed": self.speed is None}
        return [stage for stage in STAGES if not absent.get(stage)]

    @property
    def needs(self) -> str:
        """What it takes to pass, beyond g++."""
        if not self.is_emulated or "speed" in self.requires:
            return str(self.oldest_gpu)
        counted_by_nvcc = self.lesson and self.lesson.uses(Source.NVCC)
        return "nvcc" if counted_by_nvcc and "lesson" in self.requires else ""

    def file(self, name: str) -> Path:
        return self.folder / name


def _folder_of(chapter: Chapter, name: str, private_folder: Path | None) -> Path:
    if private_folder:
        return private_folder / chapter.slug / name
    return chapter.folder / "exercises" / name if name else chapter.folder / "exercise"


def _trial(ini: configparser.ConfigParser, stage: str, names: Sequence[str]) -> Trial | None:
    return parse_trial(stage, names, ini[stage]) if stage in ini else None


def _capability(text: str) -> Capability | None:
    found = re.fullmatch(r"([0-9]+)\.([0-9])(a?)", text)
    if text and not found:
        raise ValueError(f"gpu is '{text}', and should be like 8.0, or 9.0a for exactly 9.0")
    return Capability(int(found[1] + found[2]), bool(found[3])) if found else None


def _check_sense(exercise: Exercise) -> None:
    if not exercise.cases:
        raise ValueError("[correct] needs at least one case")
    if unknown := set(exercise.requires) - set(exercise.stages):
        raise ValueError(f"requires names {sorted(unknown)}, and the stages are {exercise.stages}")
    if not {"compile", "correct", "safe"} <= set(exercise.requires):
        raise ValueError("requires must name compile, correct and safe")
    if exercise.starter_fails not in exercise.requires:
        raise ValueError("starter_fails must name a required stage")
    if exercise.lesson and not exercise.lesson.budgets:
        raise ValueError("[lesson] needs budgets")
    if exercise.gpu and exercise.lesson and exercise.lesson.uses(Source.EMULATOR):
        raise ValueError(
            "an exercise with 'gpu' may not be emulated, so it has no emulator's counts"
        )
    at_full_size = exercise.lesson and exercise.lesson.uses(Source.FULL_SIZE)
    if at_full_size and not (exercise.speed and exercise.is_emulated):
        raise ValueError("a budget for cycles needs the emulator, and the case of a [speed]")
    if speed := exercise.speed:
        if any(budget.source is not Source.CHECK for budget in speed.budgets):
            raise ValueError("counts belong in [lesson], not in [speed]")
        if "speed" in exercise.requires and not speed.budgets:
            raise ValueError("a required [speed] needs budgets")


def parse_exercise(chapter: Chapter, text: str) -> Exercise:
    ini = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    ini.read_string(text, "exercise.ini")
    for section in ini.sections():
        if section not in _KEYS:
            raise ValueError(f"[{section}] is none of {list(_KEYS)}")
        if unknown := set(ini[section]) - _KEYS[section]:
            raise ValueError(
                f"[{section}] has {sorted(unknown)}, and takes {sorted(_KEYS[section])}"
            )
    names = ini.get("exercise", "parameters").split()
    if not names or not all(name.isidentifier() for name in names):
        raise ValueError("parameters must be one or more names, with spaces between them")
    to_host = ini.get("correct", "bytes_to_host", fallback="64")
    if not re.fullmatch("any|[0-9]+", to_host):
        raise ValueError(f"bytes_to_host is '{to_host}', and should be a whole number or 'any'")
    exercise = Exercise(
        chapter,
        requires=tuple(ini.get("exercise", "requires").split()),
        starter_fails=ini.get("exercise", "starter_fails"),
        gpu=_capability(ini.get("exercise", "gpu", fallback="")),
        libraries=tuple(ini.get("exercise", "libraries", fallback="").split()),
        cases=tuple(parse_cases(names, ini.get("correct", "cases"))),
        bytes_to_host=None if to_host == "any" else int(to_host),
        lesson=_trial(ini, "lesson", names),
        speed=_trial(ini, "speed", names),
        try_emulator=is_yes("try_emulator", ini["exercise"]),
        title=ini.get("exercise", "title", fallback=""),
    )
    _check_sense(exercise)
    return exercise


def read_exercise(chapter: Chapter, name: str = "", private_folder: Path | None = None) -> Exercise:
    path = _folder_of(chapter, name, private_folder) / "exercise.ini"
    if not path.is_file():
        which = f"exercise '{name}'" if name else "exercise"
        raise CommandError(f"{chapter.slug} has no {which}: {shown(path)} is missing.", BAD_USAGE)
    try:
        exercise = parse_exercise(chapter, path.read_text(encoding="utf-8-sig"))
    except UnicodeError:
        raise CommandError(f"{shown(path)} is not in UTF-8. Save it so.", BAD_USAGE) from None
    except (ValueError, configparser.Error) as error:
        raise CommandError(f"{shown(path)}: {error}.", BAD_USAGE) from None
    return replace(exercise, name=name, private_folder=private_folder)


def add_private_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--exercises",
        type=Path,
        default=os.environ.get(PRIVATE_VARIABLE) or None,
        metavar="DIR",
        help=f"a folder of private exercises, each in SLUG/NAME (default: ${PRIVATE_VARIABLE})",
    )


def _private_names(folder: Path) -> list[tuple[str, str]]:
    if not folder.is_dir():
        raise CommandError(f"there is no folder of exercises {folder}.", BAD_USAGE)
    inis = sorted(folder.glob("*/*/exercise.ini"))
    return [(ini.parent.parent.name, ini.parent.name) for ini in inis]


def _places(private_folder: Path | None) -> dict[str, tuple[Chapter, str, Path | None]]:
    """Every exercise's slug, in the order in which a student meets them."""
    private = _private_names(private_folder) if private_folder else []
    find_chapters([slug for slug, _ in private])
    places: dict[str, tuple[Chapter, str, Path | None]] = {}
    for chapter in find_chapters():
        names = [ini.parent.name for ini in chapter.folder.glob("exercises/*/exercise.ini")]
        names += [""] if (chapter.folder / "exercise/exercise.ini").is_file() else []
        names.sort(key=lambda name: (name != WARM_UP, name))
        own = [(name, private_folder) for slug, name in private if slug == chapter.slug]
        for name, folder in [*((name, None) for name in names), *own]:
            slug = f"{chapter.slug}/{name}".removesuffix("/")
            if not re.fullmatch(r"\w*", name, re.ASCII) or slug in places:
                raise CommandError(
                    f"{shown(_folder_of(chapter, name, folder))} needs another name: one of "
                    "letters, digits and _ that no exercise of the book has.",
                    BAD_USAGE,
                )
            places[slug] = chapter, name, folder
    return places


def find_exercises(slugs: Sequence[str] = (), private_folder: Path | None = None) -> list[Exercise]:
    """The named exercises, or all of them."""
    places = _places(private_folder.resolve() if private_folder else None)
    slugs = [slug.removesuffix("/") for slug in slugs]
    for slug in (slug for slug in slugs if slug not in places):
        (chapter,) = find_chapters([slug.partition("/")[0]])
        known = [other for other, place in places.items() if place[0] == chapter] or ["none"]
        raise CommandError(
            f"there is no exercise '{slug}'. That chapter has: {', '.join(known)}. "
            "A private exercise needs --exercises DIR.",
            BAD_USAGE,
        )
    return [read_exercise(*place) for slug, place in places.items() if not slugs or slug in slugs]


def exercises_of(chapter: Chapter) -> list[Exercise]:
    return [exercise for exercise in find_exercises() if exercise.chapter == chapter]
