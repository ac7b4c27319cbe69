"""Code that is laid out for 100 columns is too small from the back. This breaks its long lines."""

from __future__ import annotations

import re
from collections.abc import Sequence

WIDTHS = (100, 88, 76, 66)
# In pixels, as docs/slides/slides.css has them.
_ROOM_ACROSS, _ROOM_DOWN, _LARGEST_TYPE = 1184, 400, 28
_BREAK = re.compile(r'"[^"]*"|<<<.*?(?:>>>|$)|([,;)] | [-+*]?= | (?:&&|\|\||[-+?:]) )')
_TEMPLATE_ARGUMENTS = re.compile(r"(?<=\w)<(?!<)(?:[^<>]|<[^<>]*>)*>")


def _depth(code: str) -> int:
    return sum(map(code.count, ("(", "[", "<<<"))) - sum(map(code.count, (")", "]", ">>>")))


def statements(lines: Sequence[str]) -> list[list[str]]:
    """The lines, with those together that continue an open bracket."""
    groups: list[list[str]] = []
    for line in lines:
        last = groups[-1] if groups else [""]
        if _depth("".join(last)) > 0 and not last[-1].endswith(("{", "}", ";", "...")):
            last.append(line)
        else:
            groups.append([line])
    return groups


def _best_break(code: str, ends: Sequence[int]) -> int:
    """The outermost keeps each expression whole. One among a template's arguments is the last."""
    templates = [range(*found.span()) for found in _TEMPLATE_ARGUMENTS.finditer(code)]

    def merit(end: int) -> tuple[bool, int, bool, int]:
        is_outside = not any(end in template for template in templates)
        return is_outside, -_depth(code[:end]), code[end - 2] in ",;)", end

    return max(ends, key=merit)


def _wrapped(statement: list[str], width: int) -> list[str]:
    if max(map(len, statement)) <= width or any("//" in line for line in statement):
        return statement
    rest = " ".join([statement[0], *map(str.strip, statement[1:])]).replace("( ", "(")
    hanging = len(rest) - len(rest.lstrip()) + (8 if rest.endswith("{") else 4)
    lines: list[str] = []
    while len(rest) > width:
        ends = [found.end() for found in _BREAK.finditer(rest[: width + 1]) if found[1]]
        ends = [end for end in ends if end > hanging + 12 and rest[end:] not in ("", "{")]
        if not ends:
            break
        end = _best_break(rest, ends)
        lines.append(rest[:end].rstrip())
        rest = " " * hanging + rest[end:]
    return [*lines, rest]


def _type_size(groups: list[list[str]]) -> float:
    lines = [line for group in groups for line in group]
    across = _ROOM_ACROSS / (0.6 * max(map(len, lines)) + 2)
    return min(across, _ROOM_DOWN / (1.32 * len(lines) + 0.9), _LARGEST_TYPE)


def for_largest_type(groups: list[list[str]], widths: Sequence[int] = WIDTHS) -> list[list[str]]:
    return max(([_wrapped(group, width) for group in groups] for width in widths), key=_type_size)
