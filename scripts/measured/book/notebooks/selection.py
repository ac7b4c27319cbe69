"""Which parts of a lesson a lab takes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...course.project import Chapter, with_headers
from .. import plain
from ..listings import regions
from ..parts import Answer, Box, Figure, Fold, Heading, Listing, Part, Picture, Story, walk


@dataclass(frozen=True)
class Section:
    """A heading of the second level, and all up to the next."""

    parts: list[Part]

    @property
    def title(self) -> str:
        first = self.parts[0]
        return plain.line(first.words) if isinstance(first, Heading) else ""

    @property
    def has_reminders(self) -> bool:
        return any(isinstance(part, Box) and part.role == "remember" for part in self.parts)

    @property
    def has_exercise(self) -> bool:
        return any(map(is_starter, self.parts))


def sections(parts: Iterable[Part]) -> list[Section]:
    found: list[Section] = []
    for part in parts:
        if not found or (isinstance(part, Heading) and part.level == 2):
            found.append(Section([]))
        found[-1].parts.append(part)
    return found


def is_starter(part: Part) -> bool:
    return isinstance(part, Listing) and part.file.endswith("/starter.cuh")


def source_of(chapter: Chapter, listing: Listing) -> Path | None:
    """The file of the chapter's own folder that the listing was cut from."""
    path = chapter.folder / listing.file.removeprefix(f"{chapter.folder.name}/")
    return path if listing.region and path.is_file() else None


def is_own_program(chapter: Chapter, source: Path) -> bool:
    """Whether it is a further program, beside the chapter's own."""
    return source.suffix == ".cu" and source not in (chapter.file(".cu"), chapter.file("_torch.cu"))


def editable(chapter: Chapter, parts: Iterable[Part]) -> list[Listing]:
    """The listings that get a cell. No two share a line, so their order of running is free."""
    in_program = with_headers(chapter.file(".cu"))
    chosen: dict[Listing, tuple[Path, slice]] = {}
    for part in parts:
        if not isinstance(part, Listing) or not (source := source_of(chapter, part)):
            continue
        text = source.read_text(encoding="utf-8-sig")
        if is_own_program(chapter, source):
            place = slice(0, len(text))
        elif source in in_program:
            place = regions(text)[part.region]
        else:
            continue
        taken = (other for file, other in chosen.values() if file == source)
        if not any(place.start <= other.stop and other.start <= place.stop for other in taken):
            chosen[part] = source, place
    return list(chosen)


def figures(chapter: Chapter, parts: Sequence[Part]) -> Iterator[tuple[str, Figure]]:
    """Each figure of the chapter's results by name, with a caption that is true on its own."""
    for part in parts:
        if isinstance(part, Figure) and part.is_measured:
            names = [each.name for each in walk(part.pictures) if isinstance(each, Picture)]
            if names and names[-1].startswith(f"{chapter.slug}-"):
                yield names[-1].removeprefix(f"{chapter.slug}-"), part
        elif isinstance(part, Story):
            for name, figure in figures(chapter, part.body):
                yield name, replace(figure, caption=[Story(figure.caption, part.otherwise)])
        elif isinstance(part, (Answer, Fold, Box)):
            yield from figures(chapter, part.body)
