// The rule behind the banks and sectors explorers, against the profiler and against the C++.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";

import { patterns } from "./support/patterns.mjs";
import { chooser, compile, hostCompiler, loadExplorerScripts, root } from "./support/project.mjs";

const { sectors, shared } = loadExplorerScripts("AccessCost", "access_cost.js");

test("sectors and wavefronts are the profiler's for all 655 measured patterns", () => {
  assert.equal(patterns.length, 655);
  for (const { name, space, access, width, cost, addresses } of patterns) {
    const found =
      space === "global" ? sectors(addresses) : shared(addresses, width, access).wavefronts;
    assert.equal(found.length, cost, name);
  }
});

test("the wavefronts serve each active lane once, and no bank twice in one", () => {
  for (const { name, access, width, addresses } of patterns.filter((p) => p.space === "shared")) {
    const { wavefronts, pieceBytes } = shared(addresses, width, access);
    const served = addresses.map(() => null);
    for (const { pieces } of wavefronts) {
      assert.equal(new Set(pieces.map(({ address }) => address % 128)).size, pieces.length, name);
      for (const { address, lanes } of pieces) {
        for (const lane of lanes) {
          assert.equal(served[lane], null, name);
          served[lane] = address + (addresses[lane] % pieceBytes);
        }
      }
    }
    assert.deepEqual(served, addresses, name);
  }
});

test(
  "the rule is that of common/access_cost.hpp",
  { skip: !hostCompiler && "no C++ compiler" },
  () => {
    const { below, pick } = chooser(1);
    const requests = Array.from({ length: 4000 }, () => {
      const [width, range] = [pick([1, 2, 4, 8, 16]), pick([2, 8, 40, 2000])];
      // Lanes that share an element in pairs take a path of their own through the rule.
      const [pairing, idleInTen] = [pick([0, 0, 1, 2, 3]), pick([0, 0, 2, 9])];
      const indexes = Array.from({ length: 32 }, () => below(range));
      const addresses = indexes.map((_, lane) =>
        below(10) < idleInTen ? null : width * indexes[lane & ~pairing],
      );
      return { width, addresses };
    });
    const lines = requests.map(({ width, addresses }) =>
      [width, ...addresses.map((a) => a ?? -1)].join(" "),
    );
    const oracle = compile(path.join(root, "tests/pages/support/access_cost_oracle.cpp"));
    const expected = oracle(lines.join("\n"));
    requests.forEach(({ width, addresses }, i) => {
      const costs = ["load", "store"].map((access) => shared(addresses, width, access));
      const found = [
        sectors(addresses).length,
        ...costs.flatMap((c) => [c.wavefronts.length, c.cycles]),
      ];
      assert.equal(found.join(" "), expected[i], lines[i]);
    });
  },
);
