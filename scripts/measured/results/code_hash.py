"""A hash of the code that a chapter's results depend on, less comments, layout and error messages.

CMake runs this file to compile the hash into each program, so it imports nothing of the package.
"""

from __future__ import annotations

import ast
import hashlib
import json
import re
import sys
from pathlib import Path

MODEL_ANSWER = "solution.cuh"
_INCLUDE = re.compile(r'^#include "(projects/[^"]+)"', re.MULTILINE)
_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)
      | R"(?P<fence>[^(\s]*)\(.*?\)(?P=fence)"
      | (?P<string>"(?:\\.|[^"\\\n])*")
      | \d[\w.']*
      | '(?:\\.|[^'\\\n])+'
      | \w+ | \+\+ | -- | && | \S""",
    re.VERBOSE | re.DOTALL,
)


def tokens(source: str) -> list[str]:
    """The C++ tokens of `source`. Adjacent strings are joined, as a formatter may split one."""
    found: list[str] = []
    for match in _TOKEN.finditer(source.replace("\\\n", "")):
        if match["string"] and found and found[-1].startswith('"'):
            found[-1] = found[-1][:-1] + match[0][1:]
        elif not match["comment"]:
            found.append(match[0])
    return found


def _without_throws(words: list[str]) -> list[str]:
    """What is thrown ends the run, so no result depends on it."""
    kept, is_thrown = [], False
    for word in words:
        is_thrown = word != ";" and is_thrown
        if not is_thrown:
            kept.append(word)
        is_thrown = is_thrown or word == "throw"
    return kept


def _python_words(node: object) -> list[str]:
    """As `ast.dump`, but the same in every version of Python, and with no docstring or message."""
    if isinstance(node, list):
        return [word for item in node for word in _python_words(item)]
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return []
    if isinstance(node, ast.Raise):
        return ["Raise"]
    if isinstance(node, ast.Constant):
        return [] if node.value == "" else [ascii(node.value)]
    if not isinstance(node, ast.AST):
        return [] if node is None else [str(node)]
    fields = {name: _python_words(value) for name, value in sorted(ast.iter_fields(node))}
    return [type(node).__name__, *(w for k, v in fields.items() if v for w in (k, *v)), ")"]


def _words(path: Path) -> list[str]:
    if path.suffix != ".py":
        return _without_throws(tokens(_text(path)))
    try:
        return _python_words(ast.parse(_text(path)))
    except SyntaxError:  # Python reports it when the script is run.
        return [_text(path)]


def measuring_core(common: Path) -> list[Path]:
    lines = (common / "measuring_core.txt").read_text(encoding="utf-8-sig").splitlines()
    return [common / line.strip() for line in lines if line.strip() and not line.startswith("#")]


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _hash_of(paths: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(paths, key=lambda p: p.name):
        digest.update(json.dumps(_words(path)).encode())
    return digest.hexdigest()[:16]


def _project_hash(project: Path, core: list[Path]) -> str:
    """Of what its program includes, since a student's own files may lie in the folder too.

    The model answer has a hash of its own, after a "+", which the students' copy cannot work out.
    A picture is not timed, so the code that draws it does not count.
    """
    model, sources = project / MODEL_ANSWER, [project / f"{project.name}.cu"]
    left_out = (model.name, "picture.cuh", "png.cuh")
    for source in sources:
        for path in (project.parents[1] / name for name in _INCLUDE.findall(_text(source))):
            if path.is_file() and path.name not in left_out and path not in sources:
                sources.append(path)
    return _hash_of([*sources, *core]) + (f"+{_hash_of([model])}" if model.exists() else "")


def code_hash(chapter: Path) -> str:
    """The hash of the sources of a chapter or a project, and of the measuring core."""
    common = chapter.parents[1] / "common"
    core = measuring_core(common)
    if chapter.parent.name == "projects":
        return _project_hash(chapter, core)
    if any(chapter.glob("*_torch.py")):
        core += [*chapter.glob("*.py"), common / "torch_bench.py"]
    return _hash_of([*chapter.glob("*.cu"), *chapter.glob("*.cuh"), *chapter.glob("*.hpp"), *core])


def write_header(chapter: str, header: str, flags: str) -> None:
    Path(header).write_text(
        f'#define MEASURED_CODE_HASH "{code_hash(Path(chapter).resolve())}"\n'
        f"#define MEASURED_FLAGS {json.dumps(' '.join(flags.split()))}\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    write_header(*sys.argv[1:])
