"""Made-up results: a recorded file with every result turned round. Nothing in them was measured."""

import csv
import io
from collections import defaultdict
from pathlib import Path

from measured.book.ties import names_a_ratio
from measured.course.project import find_chapters
from measured.results.reader import COLUMNS, read_results

GPU = "Made-up GPU"
UNMET = "<= -999"  # Every claim is to fail, whatever its value has become.


def _turned_values(results):
    """A ratio becomes its inverse, or a half if it was near a tie. A sweep's order is reversed."""
    alike = defaultdict(list)
    for key, value in results.values.items():
        alike[key.experiment, key.metric].append(value)
    for key, value in results.values.items():
        group = alike[key.experiment, key.metric]
        if key.experiment == "device" or value <= 0:
            yield key, value
        elif names_a_ratio(key.metric) or key.metric.endswith("_share"):
            yield key, 1 / value if abs(value - 1) > 0.1 else 0.5 if value > 1 else 2
        else:
            yield key, min(group) * max(group) / value


def write_turned(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for chapter in find_chapters():
        results = read_results(chapter.recorded())
        text = io.StringIO()
        text.writelines(f"# {key}: {fact}\n" for key, fact in {**results.facts, "gpu": GPU}.items())
        rows = [[*key, value] for key, value in _turned_values(results)]
        rows += [["claim", c.sentence, UNMET, c.summary, 0] for c in results.claims]
        csv.writer(text, lineterminator="\n").writerows([COLUMNS, *rows])
        (folder / f"{chapter.slug}.csv").write_text(text.getvalue(), encoding="utf-8")
    return folder
