// The explorers that go a step at a time: their models against plain computations, and then each
// one in its lesson.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";

import {
  accessibilityFaults,
  clipboardOf,
  closeBrowser,
  desktop,
  phone,
  sidewaysScroll,
} from "./support/browser.mjs";
import { withExplorer } from "./support/explorers.mjs";
import { chooser, loadExplorerScripts } from "./support/project.mjs";

const { MaskModel, ReductionModel, ScanModel, TilesModel } = loadExplorerScripts(
  "{ MaskModel, ReductionModel, ScanModel, TilesModel }",
  "markup.js",
  ...["mask", "sums", "reduction", "scan", "tiles"].map((name) => `steps_${name}_model.js`),
);

const upTo = (count) => [...Array(count).keys()];
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const runningSums = (numbers) => numbers.map((_, i) => sum(numbers.slice(0, i + 1)));

function someInputs(seed) {
  const { below } = chooser(seed);
  return upTo(20).map(() => upTo(16).map(() => below(61)));
}

describe("the mask's model", () => {
  /** The listing that the reader sees, as a function that gives the lines which one thread runs. */
  function compileListing(listing) {
    const source = listing.map((text, line) =>
      text
        .replace(/if \((.*)\) \{/, `if (ran(${line}), $1) {`)
        .replace(/for \(int (.*?); (.*?);/, `for (let $1; ran(${line}), $2;`)
        .replace(
          /^int (.*;)$|^.*;$/,
          (_, rounds) => `ran(${line}); ${rounds ? `let ${rounds}` : ""}`,
        ),
    );
    const body = new Function("ran", "lane", "warp", "i", source.join("\n"));
    return (lane, warp) => {
      const lines = [];
      body((line) => lines.push(line), lane, warp, 32 * warp + lane);
      return lines;
    };
  }

  test("each lane is active in just the lines that it would run alone, in either order", () => {
    for (const [program, { most }] of Object.entries(MaskModel.programs)) {
      for (let n = 1; n <= most; ++n) {
        for (const warp of upTo(4)) {
          const elseFirst = (n + warp) % 2 === 1;
          const { listing, issues } = MaskModel.trace({ program, n, warp, elseFirst });
          const runAlone = compileListing(listing);
          const alone = upTo(32).map((lane) => runAlone(lane, warp));
          const where = `${program}, N = ${n}, warp ${warp}`;
          assert.deepEqual(
            upTo(32).map((lane) => issues.filter((i) => i.lanes.includes(lane)).map((i) => i.line)),
            alone,
            where,
          );
          // A warp issues a line as often as its busiest lane needs it.
          const needed = listing.map((_, line) =>
            Math.max(...alone.map((lines) => lines.filter((other) => other === line).length)),
          );
          const slots = { used: alone.flat().length, paidFor: 32 * sum(needed) };
          assert.deepEqual(MaskModel.slots(issues), slots, where);
        }
      }
    }
  });

  test("lane 0 is the lowest bit, and either side may come first", () => {
    const masks = (elseFirst) =>
      MaskModel.trace({ program: "threshold", n: 36, warp: 1, elseFirst })
        .issues.map(({ lanes }) => MaskModel.hex(lanes))
        .slice(1, 6);
    const [all, low, high] = ["0xffffffff", "0x0000000f", "0xfffffff0"];
    assert.deepEqual(masks(false), [all, low, low, high, high]);
    assert.deepEqual(masks(true), [all, high, high, low, low]);
  });
});

describe("the reduction's model", () => {
  const { ways, tally } = ReductionModel;
  const valuesIn = (sheet, step) => sheet.madeIn(step).map(({ value }) => value);

  test("every kernel ends with the sum, which has each input once", () => {
    for (const numbers of someInputs(1)) {
      for (const [way, { work }] of Object.entries(ways)) {
        const { value, covers } = work(numbers).cells.at(-1);
        assert.deepEqual({ value, covers }, { value: sum(numbers), covers: upTo(16) }, way);
      }
    }
  });

  test("the tree's rows and the shuffles' are those of the kernels' loops", () => {
    for (const numbers of someInputs(2)) {
      const tree = ways.tree.work(numbers);
      const blocks = [numbers.slice(0, 8), numbers.slice(8)];
      [4, 2, 1].forEach((half, round) => {
        for (const sums of blocks) for (const t of upTo(half)) sums[t] += sums[t + half];
        const expected = blocks.flatMap((sums) => sums.slice(0, half));
        assert.deepEqual(valuesIn(tree, 2 + round), expected);
      });

      const shuffles = ways.shuffle.work(numbers);
      let warps = upTo(4).map((warp) => numbers.slice(4 * warp, 4 * warp + 4));
      [2, 1].forEach((half, round) => {
        warps = warps.map((warp) => warp.map((own, lane) => own + (warp[lane + half] ?? own)));
        assert.deepEqual(valuesIn(shuffles, 1 + round), warps.flat());
      });
    }
  });

  test("nothing that is marked as never needed reaches the total", () => {
    const needsSpare = (cell) => Boolean(cell.spare) || cell.sources.some(needsSpare);
    for (const [way, { work }] of Object.entries(ways)) {
      assert.equal(needsSpare(work(upTo(16)).cells.at(-1)), false, way);
    }
  });

  test("barriers, atomics and those at work are counted", () => {
    const costs = Object.entries(ways).map(([way, { work }]) => {
      const sheet = work(upTo(16));
      const { barriers, atomics } = tally(sheet, sheet.step);
      return `${way} ${barriers} ${atomics}`;
    });
    assert.deepEqual(costs, [
      "atomic 0 16",
      "tree 3 2",
      "shuffle 1 2",
      "strided 1 1",
      "passes 1 0",
    ]);
    const tree = ways.tree.work(upTo(16));
    const atWork = upTo(6).map((step) => tally(tree, step));
    assert.deepEqual(
      atWork.map(({ threads, warps }) => `${threads} in ${warps}`),
      ["0 in 0", "16 in 4", "8 in 2", "4 in 2", "2 in 2", "1 in 1"],
    );
  });
});

describe("the scan's model", () => {
  const { ways, lookBack, isComplete } = ScanModel;
  const output = (sheet) => sheet.held(sheet.step).map(({ value }) => value);

  test("every way ends with the running sums, and each cell is the run of inputs that it names", () => {
    for (const numbers of someInputs(3)) {
      const wanted = runningSums(numbers);
      for (const [way, { work }] of Object.entries(ways)) {
        const sheet = work(numbers);
        assert.deepEqual(output(sheet), wanted, way);
        for (const cell of sheet.cells) {
          const [first] = cell.covers;
          assert.deepEqual(cell.covers, upTo(cell.column + 1).slice(first), way);
          assert.equal(cell.value, wanted[cell.column] - (wanted[first - 1] ?? 0), way);
          assert.equal(isComplete(cell), first === 0, way);
        }
      }
    }
  });

  test("doubling doubles the reach, and the additions are counted", () => {
    const sheet = ways.doubling.work(upTo(16));
    for (const step of upTo(5)) {
      assert.deepEqual(
        sheet.held(step).map(({ covers }) => covers.length),
        upTo(16).map((i) => Math.min(i + 1, 2 ** step)),
      );
      assert.equal(sheet.additions(step), 16 * step - (2 ** step - 1));
    }
    const additions = (way) => ways[way].work(upTo(16)).additions(Infinity);
    assert.equal(additions("block"), 4 * 5 + 5 + 12);
    assert.equal(additions("passes"), 4 * 3 + 3 + 4 * 3 + 12);
    assert.equal(additions("chain"), 4 * 3 + 3 + 12);
    assert.equal(additions("look"), additions("chain") + 1);
  });

  test("looking back is right in any order of the tiles", () => {
    const { below } = chooser(4);
    for (const numbers of someInputs(5)) {
      const moments = upTo(4).map(() => below(4));
      const turns = upTo(4)
        .map((moment) => upTo(4).filter((tile) => moments[tile] === moment))
        .filter((turn) => turn.length > 0);
      assert.deepEqual(output(lookBack(numbers, turns)), runningSums(numbers), `${moments}`);
    }
  });
});

describe("the tiles' model", () => {
  const { side, walk, untiledLoads } = TilesModel;

  test("its slices give the product, with the loads and multiply-adds that it counts", () => {
    const { below } = chooser(6);
    const matrix = () => upTo(side).map(() => upTo(side).map(() => below(19) - 9));
    const [a, b] = [matrix(), matrix()];
    for (const [size, depth] of [1, 2, 4, 8].flatMap((s) => [1, 2, 4, 8].map((d) => [s, d]))) {
      const [row, column] = [below(side), below(side)];
      const { tile, steps, blocks } = walk({ size, depth, row, column });
      assert.deepEqual(
        [tile.top, tile.left],
        [row, column].map((i) => size * Math.floor(i / size)),
      );
      assert.equal(blocks * size * size, side * side);

      let [loads, multiplyAdds, shared] = [0, 0, null];
      const load = (from, r, c) => (++loads, from[r][c]);
      const copy = (from, { top, left, rows, columns }) =>
        upTo(rows).map((r) => upTo(columns).map((c) => load(from, top + r, left + c)));
      const sums = upTo(size).map(() => upTo(size).fill(0));
      for (const now of steps) {
        if (now.action === "fetch") shared = [copy(a, now.slices.a), copy(b, now.slices.b)];
        for (const term of now.action === "multiply" ? upTo(depth) : []) {
          for (const y of upTo(size)) {
            for (const x of upTo(size)) {
              sums[y][x] += shared[0][y][term] * shared[1][term][x];
              ++multiplyAdds;
            }
          }
        }
        assert.deepEqual([now.loads, now.multiplyAdds], [loads, multiplyAdds]);
        assert.equal(now.terms * size * size, multiplyAdds);
      }

      loads = 0;
      const element = (r, c) => sum(upTo(side).map((k) => load(a, r, k) * load(b, k, c)));
      const plain = upTo(size).map((y) =>
        upTo(size).map((x) => element(tile.top + y, tile.left + x)),
      );
      assert.deepEqual(sums, plain);
      assert.equal(untiledLoads(steps.at(-1)), loads);
      assert.equal(steps.at(-1).barriers, (2 * side) / depth);
    }
  });
});

describe("in the lessons", () => {
  after(closeBrowser);

  /** Presses Next through every preset. Gives each step's sentence, and whatever sticks out. */
  const walkPresets = (frame) =>
    frame.evaluate((frame) =>
      [...frame.querySelectorAll(".presets button")].map((preset) => {
        preset.click();
        const next = frame.querySelector("button.next");
        const seen = [];
        for (let more = true; more && seen.length < 100; next.click()) {
          more = next.getAttribute("aria-disabled") === "false";
          const overflow = frame.scrollWidth - frame.clientWidth;
          seen.push({ sentence: frame.querySelector(".sentence").textContent, overflow });
        }
        return seen;
      }),
    );

  for (const name of ["mask", "reduction", "scan", "tiles"]) {
    test(`${name}: every step of every preset has its sentence, fits a phone and is accessible`, () =>
      withExplorer(name, { width: phone, theme: "dark" }, async ({ page, frame }) => {
        for (const steps of await walkPresets(frame)) {
          assert.ok(steps.length > 4 && steps.length < 100);
          for (const { sentence, overflow } of steps) {
            assert.match(sentence, /^[A-Z\d][^.]+\.$/);
            assert.doesNotMatch(sentence, /undefined|NaN/);
            assert.equal(overflow, 0);
          }
        }
        assert.equal(await sidewaysScroll(page), 0);
        assert.deepEqual(await accessibilityFaults(page, `#${name}-explorer`), []);
        await page.setViewportSize({ width: desktop, height: 900 });
        await page.emulateMedia({ colorScheme: "light" });
        await page.waitForSelector("html.light-mode");
        assert.deepEqual(await accessibilityFaults(page, `#${name}-explorer`), []);
      }));
  }

  test("the keyboard steps to both ends, and a copied link keeps the step", () =>
    withExplorer("mask", {}, async ({ page, visit, frame, field, button, figures }) => {
      await button("Next").focus();
      for (const _ of upTo(9)) await page.keyboard.press("Enter");
      assert.deepEqual(await figures(), ["0xffffffff", "7", "160 of 224"]);
      await page.keyboard.press("Shift+Tab");
      await page.keyboard.press("Space");
      assert.deepEqual(await figures(), ["0xaaaaaaaa", "6", "128 of 192"]);
      await frame.getByRole("slider").press("Home");
      assert.equal(await button("Back").getAttribute("aria-disabled"), "true");
      for (const _ of upTo(3)) await page.keyboard.press("ArrowRight");

      await button("Copy link").click();
      const link = await clipboardOf(page);
      await visit("index.html");
      await visit(link);
      assert.deepEqual(await figures(), ["0x55555555", "3", "80 of 96"]);
      assert.equal(await frame.getByRole("slider").inputValue(), "3");
      assert.match(await frame.locator("[aria-current]").textContent(), /x = x \* x;/);
      await field("code").selectOption("uneven");
      assert.equal(await field("step").inputValue(), "0");
    }));

  test("new numbers keep the step, a preset starts again, and bad input says what to type", () =>
    withExplorer(
      "reduction",
      { query: "?reduction.way=tree&reduction.step=99" },
      async ({ frame, field, button, message }) => {
        assert.equal(await message("step"), "Type a whole number from 0 to 6.");
        await button("Next").click();
        await field("in").fill("10, 20 30");
        assert.match(
          await frame.locator(".sentence").textContent(),
          /60\s\+\s0\s=\s60, and the sum/,
        );
        for (const bad of ["1 <b>2</b>", "61", "-1", "1.5"]) {
          await field("in").fill(bad);
          assert.match(await message("in"), /^Type whole numbers from 0 to 60/);
        }
        await field("in").fill(upTo(17).join(" "));
        assert.match(await message("in"), /^There is room for 16 numbers/);
        await field("in").fill("1");
        await button("Shuffles").click();
        assert.equal(await field("step").inputValue(), "0");
      },
    ));

  test("the scan names the inputs of the element that is picked out", () =>
    withExplorer("scan", { query: "?scan.step=2&scan.follow=6" }, async ({ frame, figures }) => {
      assert.deepEqual(await figures(), ["2", "29", "4 of 16"]);
      const text = await frame.locator(".aside").textContent();
      assert.equal(text, "Element 6 covers inputs 3 to 6: 1 + 5 + 9 + 2 = 17.");
    }));

  test("a click in C chooses a tile, at the same step", () =>
    withExplorer("tiles", { query: "?tiles.step=3" }, async ({ frame, figures }) => {
      const c = frame.locator(".choosable");
      const { width, height } = await c.boundingBox();
      await c.click({ position: { x: width * 0.1, y: height * 0.9 } });
      assert.deepEqual(await figures(), ["64", "64", "3"]);
      assert.match(
        await frame.locator("svg").getAttribute("aria-label"),
        /holds rows 12 to 15 and columns 4 to 7 of A, and rows 4 to 7 and columns 0 to 3 of B/,
      );
    }));
});
