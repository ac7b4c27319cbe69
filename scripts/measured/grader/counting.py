"""A budget's count in a run on the emulator, with the lines that make it and what to change."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from ..course.budgets import CHAIN_COUNT, CYCLES, L2_SECTORS, TRAFFIC_COUNTS
from ..emulator.outcome import UNITS, Launch, Outcome, Place, Tally
from . import cost_model
from .notes import Count
from .submission import Submission

_WASTEFUL = {
    "sectors": "Let neighbouring lanes use neighbouring addresses.",
    "wavefronts": "Lanes of a warp meet in a bank. Pad the array, or index it another way.",
    "operations": "Lanes of a warp aim at one address. Combine their values first.",
}
_TOO_MANY = {
    "global_load": "Load each value once, and keep it in a variable or in shared memory.",
    "global_store": "Work out each result in a variable, and store it once.",
    "shared_load": "Keep in a variable what a thread reads again, and use each value for more.",
    "shared_store": "Keep in a variable what no other thread needs.",
    "global_atomic": "Combine the values within the block first.",
    "shared_atomic": "Combine the values within the thread or the warp first.",
}
_FULLER_REQUESTS = "Make each request do more: keep all 32 lanes busy, or move more bytes in each."
_LAUNCH_ADVICE = {
    "launches": ("Do more in each launch.", ""),
    "blocks": ("Give each block more to do.", "Share the work among more blocks."),
    "threads": ("Give each thread more to do.", "Share the work among more threads."),
}
_NOTHING = (
    "The emulator saw no kernel of yours {} global memory, and a count of nothing is within no "
    "budget. Do the work in a kernel, with no attribute that hides it from the sanitizer."
)


class Counting:
    def __init__(self, submission: Submission, outcome: Outcome) -> None:
        self._note, self._outcome = submission.note_at, outcome
        # The check's own kernels are built with no instruments, and no lines.
        self._launches = [
            launch
            for launch in outcome.launches
            if launch.place or launch.longest_chain is not None
        ]

    def _has(self, *kinds: str) -> bool:
        return any(launch.total(kind).requests for launch in self._launches for kind in kinds)

    def count(self, name: str) -> Count:
        if name == CYCLES:
            return self._cycles()
        if name == L2_SECTORS:
            samples = [launch.sample for launch in self._launches]
            sectors = [round(s.total(lambda block: block.l2_sectors)) if s else 0 for s in samples]
            advice = "Keep together in a sector what is used together, and load it in one block."
            return self._by_launch(sectors, "Sectors", advice)
        # The few blocks that write a result may not be in a sample.
        if not self._has("global_store", "global_atomic") and not self._outcome.has_skipped_blocks:
            return Count(0, is_void=True, advice=_NOTHING.format("write"))
        if name.startswith("global_load") and not self._has("global_load"):
            return Count(0, is_void=True, advice=_NOTHING.format("read"))
        if name in TRAFFIC_COUNTS:
            return self._traffic(*TRAFFIC_COUNTS[name])
        if name == CHAIN_COUNT:
            chains = [launch.longest_chain or 0 for launch in self._launches]
            advice = (
                "One warp waits too often in turn. Share its work, or let each wait get further."
            )
            return self._by_launch(chains, "In turn", advice)
        amounts = [_size(launch, name) for launch in self._launches]
        return self._by_launch(amounts, name.capitalize(), *_LAUNCH_ADVICE[name])

    def _by_launch(self, amounts: Sequence[int], what: str, high: str, low: str = "") -> Count:
        by_line: Counter[Place | None] = Counter()
        for launch, amount in zip(self._launches, amounts):
            by_line[launch.place] += amount
        causes = [self._note(f"{what}: {n:,}.", place) for place, n in by_line.most_common()]
        return Count(sum(amounts), causes, high, low)

    def _tallies(self, traffic: str) -> dict[Place | None, Tally]:
        by_line: dict[Place | None, Tally] = {}
        for launch in self._launches:
            for place, tallies in launch.lines.items():
                if traffic in tallies:
                    by_line[place] = by_line.get(place, Tally()) + tallies[traffic]
        # A copy on the device costs what a kernel would that did the same.
        for call in self._outcome.calls if UNITS[traffic] == "sectors" else ():
            if call.kind == "copy":
                sectors = math.ceil(call.bytes / cost_model.SECTOR_BYTES)
                copy = Tally(math.ceil(sectors / 4), sectors, sectors)
                by_line[call.place] = by_line.get(call.place, Tally()) + copy
        return by_line

    def _traffic(self, traffic: str, part: str) -> Count:
        by_line, unit = self._tallies(traffic), UNITS[traffic]
        whole = sum(by_line.values(), Tally())
        ranked = sorted(by_line.items(), key=lambda entry: -getattr(entry[1], part))
        # A row that starts inside a sector costs a quarter more, and that is nobody's mistake.
        if part == "cost" and whole.cost > 1.3 * whole.ideal:
            ranked.sort(key=lambda entry: entry[1].ideal - entry[1].cost)
            causes = [
                self._note(
                    f"{tally.cost:,} {unit} in {tally.requests:,} requests, "
                    f"{tally.cost / tally.requests:.3g} each. "
                    f"The ideal for them is {tally.ideal:,}.",
                    place,
                )
                for place, tally in ranked
                if tally.cost > tally.ideal
            ]
            return Count(whole.cost, causes, _WASTEFUL[unit])
        access = traffic.replace("_", " ")
        causes = [
            self._note(
                f"{'Another' if rank else 'A'} {access}: {tally.cost:,} {unit} in "
                f"{tally.requests:,} requests.",
                place,
            )
            for rank, (place, tally) in enumerate(ranked)
        ]
        advice = (
            f"Most of that is the number of {access}s, and not their addresses. "
            f"{_TOO_MANY[traffic]}"
        )
        if part == "requests" or (unit == "sectors" and whole.ideal < 2 * whole.requests):
            advice = f"{_FULLER_REQUESTS} {_TOO_MANY[traffic]}"
        return Count(getattr(whole, part), causes, advice)

    def _cycles(self) -> Count:
        cycles: Counter[Place | None] = Counter()
        times: Counter[Place | None] = Counter()
        causes: dict[Place | None, str] = {}
        for cost in sorted(cost_model.costs(self._outcome), key=lambda cost: cost.cycles):
            cycles[cost.place] += round(cost.cycles)
            times[cost.place] += 1
            causes[cost.place] = cost.cause
        total = sum(cycles.values())
        notes = [
            self._note(
                f"{amount:,} cycles"
                + (f" in {times[place]:,} calls. Take the longest. " if times[place] > 1 else ". ")
                + causes[place],
                place,
            )
            for place, amount in cycles.most_common()
            if amount * 10 >= total
        ]
        samples = [launch.sample for launch in self._launches if launch.sample]
        if all(block.has_ended for sample in samples for block in sample.taken):
            is_piecemeal = max(times.values(), default=0) >= 10
            return Count(total, notes, "Try fewer and larger calls." if is_piecemeal else "")
        advice = "One block went on for so long that it was stopped, so the true count is higher."
        return Count(total, notes, advice, is_void=True)


def _size(launch: Launch, name: str) -> int:
    blocks = math.prod(launch.grid)
    return {"launches": 1, "blocks": blocks, "threads": blocks * math.prod(launch.block)}[name]
