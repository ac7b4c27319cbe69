// The rule behind the occupancy explorer, against the toolkit's own.
import assert from "node:assert/strict";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";

import {
  chooser,
  compile,
  hostCompiler,
  loadExplorerScripts,
  nvcc,
  root,
  run,
} from "./support/project.mjs";

const { architectures, fit } = loadExplorerScripts("OccupancyLimits", "occupancy_limits.js");
const smOf = (capability) => architectures.find((sm) => sm.capability === capability);

// Threads on an SM, its KiB of shared memory, and the bytes reserved for each block: what a device
// tells the header, from cuda::arch_traits in NVIDIA's CCCL. The header knows the rest itself.
const devices = {
  7.5: [1024, 64, 0],
  "8.0": [2048, 164, 1024],
  8.6: [1536, 100, 1024],
  8.9: [1536, 100, 1024],
  "9.0": [2048, 228, 1024],
  "10.0": [2048, 228, 1024],
  "12.0": [1536, 100, 1024],
};

function findHeaderFolder() {
  if (!nvcc) return undefined;
  return run(nvcc, ["-E", "-x", "cu", os.devNull]).match(/^# 1 "(.*)\/cuda_runtime\.h"/m)[1];
}

/** Every count of registers at every count of warps, both sides of every step of shared memory, and a mixture. */
function* sweep(mostShared) {
  for (let threads = 32; threads <= 1024; threads += 32) {
    for (let registers = 1; registers <= 255; ++registers) yield { threads, registers, shared: 0 };
  }
  for (let shared = 0; shared <= mostShared; shared += 128) {
    yield { threads: 32, registers: 16, shared };
    if (shared < mostShared) yield { threads: 32, registers: 16, shared: shared + 1 };
  }
  for (const shared of [mostShared + 1, 2 * mostShared])
    yield { threads: 32, registers: 16, shared };
  for (const threads of [1025, 2048]) yield { threads, registers: 16, shared: 0 };
  const { below, pick } = chooser(2);
  for (let i = 0; i < 10000; ++i) {
    const shared = below(pick([4096, 49152, mostShared]) + 1);
    yield { threads: 1 + below(1024), registers: 1 + below(pick([64, 255])), shared };
  }
}

test("each compute capability is on offer", () => {
  assert.deepEqual(
    architectures.map((sm) => sm.capability),
    Object.keys(devices),
  );
});

test("the cases that people dispute", () => {
  const registers = fit(smOf("8.0"), { threads: 224, registers: 92, shared: 0 });
  assert.deepEqual([registers.blocks, registers.binding], [2, ["registers"]]);
  const shared = fit(smOf("8.6"), { threads: 128, registers: 32, shared: 16 * 1024 });
  assert.deepEqual([shared.blocks, shared.binding], [5, ["shared"]]);
});

const headerFolder = findHeaderFolder();
const skip = (!headerFolder && "no CUDA Toolkit") || (!hostCompiler && "no C++ compiler");
let oracle;

for (const [capability, [smThreads, sharedKib, reserved]] of Object.entries(devices)) {
  test(`blocks and limits are those of cuda_occupancy.h for ${capability}`, { skip }, (t) => {
    oracle ??= compile(path.join(root, "tests/pages/support/occupancy_oracle.cpp"), headerFolder);
    const device = `${capability.replace(".", " ")} ${smThreads} ${sharedKib * 1024} ${reserved}`;
    const kernels = [...sweep(sharedKib * 1024 - reserved)];
    const expected = oracle(
      kernels.map((k) => `${device} ${k.threads} ${k.registers} ${k.shared}`).join("\n"),
    );
    if (expected[0] === "unknown") return t.skip(`this toolkit is older than ${capability}`);
    kernels.forEach((kernel, i) => {
      const { blocks, allowed, binding } = fit(smOf(capability), kernel);
      const limits = Object.values(allowed).map((count) => Math.min(count, 2 ** 31 - 1));
      assert.equal([blocks, ...limits, ...binding].join(" "), expected[i], JSON.stringify(kernel));
    });
  });
}
