"""Budgets: bounds on what a submission costs, such as `global_load_sectors <= 4096`."""

from __future__ import annotations

import ast
import enum
import operator
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace

# Each kind of traffic that a budget can bound, and the unit of its cost.
UNITS = {
    "global_load": "sectors",
    "global_store": "sectors",
    "shared_load": "wavefronts",
    "shared_store": "wavefronts",
    "global_atomic": "operations",
    "shared_atomic": "operations",
}
# Each count of the emulator: the kind of traffic, and the part of its tally.
TRAFFIC_COUNTS = {
    **{f"{traffic}_{unit}": (traffic, "cost") for traffic, unit in UNITS.items()},
    **{f"{traffic}_requests": (traffic, "requests") for traffic in UNITS},
}
LAUNCH_COUNTS = ("launches", "blocks", "threads")
CHAIN_COUNT = "longest_chain"
CYCLES, L2_SECTORS = "cycles", "l2_sectors"
KERNEL_COUNTS = {
    "registers": "registers for each thread",
    "spill_bytes": "bytes of spill stores",
    "local_bytes": "bytes of local memory for each thread",
    "shared_bytes": "bytes of static shared memory for each block",
}
_LABELS = {
    "ratio": "speed over the peer's",
    CHAIN_COUNT: "global requests of the busiest warp",
    CYCLES: "cycles, by the cost model",
    L2_SECTORS: "sectors between the SMs and L2",
}
INSTRUCTION_COUNT = re.compile(r"instructions(?P<in_loops>_in_loops)?\((?P<opcodes>[\w.:|]+)\)")


class Source(enum.Enum):
    EMULATOR = "the emulator"
    FULL_SIZE = "the emulator, on a sample of the blocks at full size"
    NVCC = "nvcc"
    CHECK = "the check"


def number(value: float) -> str:
    return f"{value:,.0f}" if float(value).is_integer() or abs(value) >= 1000 else f"{value:.4g}"


_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
# Answers are graded in threads, and in Python 3.11 two parses at once can raise SystemError.
_PARSING = threading.Lock()


def _value_of(node: ast.expr, case: Mapping[str, int]) -> float:
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        left, right = _value_of(node.left, case), _value_of(node.right, case)
        return float(_OPERATORS[type(node.op)](left, right))
    if isinstance(node, ast.Name) and node.id in case:
        return case[node.id]
    if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
        return node.value
    raise SyntaxError


@dataclass(frozen=True)
class Budget:
    name: str
    is_ceiling: bool
    bound: float
    formula: str = ""  # If the bound depends on the case.

    @staticmethod
    def parse(text: str, case: Mapping[str, int] | None = None) -> Budget:
        found = re.fullmatch(r"\s*(\S+?)\s*(<=|>=)\s*(\S.{0,200}?)\s*", text)
        if not found or not (found[1].isidentifier() or INSTRUCTION_COUNT.fullmatch(found[1])):
            raise ValueError(f"the budget '{text}' should read NAME <= NUMBER or NAME >= NUMBER")
        if re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", found[3]):
            return Budget(found[1], found[2] == "<=", float(found[3]))
        return Budget(found[1], found[2] == "<=", 0, found[3]).at(case or {})

    def at(self, case: Mapping[str, int]) -> Budget:
        if not self.formula:
            return self
        try:
            with _PARSING:
                bound = _value_of(ast.parse(self.formula, mode="eval").body, case)
        except (SyntaxError, ZeroDivisionError):
            raise ValueError(
                f"the budget for {self.name} should read NAME <= NUMBER, or have a formula of "
                f"numbers, + - * / and the case's names, and it has '{self.formula}'"
            ) from None
        return replace(self, bound=float(round(bound)))

    @property
    def source(self) -> Source:
        if self.name in (*TRAFFIC_COUNTS, *LAUNCH_COUNTS, CHAIN_COUNT):
            return Source.EMULATOR
        if self.name in (CYCLES, L2_SECTORS):
            return Source.FULL_SIZE
        if self.name in KERNEL_COUNTS or INSTRUCTION_COUNT.fullmatch(self.name):
            return Source.NVCC
        return Source.CHECK

    @property
    def label(self) -> str:
        if found := INSTRUCTION_COUNT.fullmatch(self.name):
            opcodes = found["opcodes"].replace("|", " or ")
            return f"{opcodes} instructions{' inside loops' if found['in_loops'] else ''}"
        return {**KERNEL_COUNTS, **_LABELS}.get(self.name, self.name.replace("_", " "))

    @property
    def rule(self) -> str:
        return f"{'at most' if self.is_ceiling else 'at least'} {number(self.bound)}"

    def allows(self, value: float) -> bool:
        """NaN is within no budget."""
        return value <= self.bound if self.is_ceiling else value >= self.bound
