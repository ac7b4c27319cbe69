"""Text from elsewhere: reading it however it was saved, and making it fit to print."""

from __future__ import annotations

import codecs
import re


def decoded(content: bytes) -> str:
    """From UTF-8, UTF-16 or Windows' own encoding, with plain line ends. It refuses nothing."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = content.decode("utf-16", errors="replace")
    else:
        content = content.removeprefix(codecs.BOM_UTF8)
        try:
            text = content.decode("utf-8")
        except UnicodeDecodeError:
            text = content.decode("cp1252", errors="replace")
    # A file that was converted twice has two returns on each line. DOS ends a file with Ctrl-Z.
    return re.sub(r"\r\r?\n|\r", "\n", text).rstrip("\x1a")


def printable(text: str) -> str:
    """Control characters must not reach a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)
