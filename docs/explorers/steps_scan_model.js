// @ts-check
// The scan chapter's ways to make running sums, on warps and tiles that are small enough to draw.
"use strict";

const ScanModel = (() => {
  const { working } = SumSheet;
  /** The lanes of a warp, and the elements of a tile. */
  const size = 4;
  const tiles = [{ size, name: "tile" }];
  const fourTiles = "Each of four blocks has a tile of 4 inputs: press Next to scan them.";

  class ScanSheet extends SumSheet {
    /** Each element's own value, from first to last. The other cells are totals and prefixes. */
    elements = new Set(this.inputs);

    /** @param {SumCell[]} cells */
    hold(cells) {
      for (const cell of cells) this.elements.add(cell);
      return cells;
    }

    /**
     * What each element holds after a step.
     * @param {number} step
     */
    held(step) {
      const held = [...this.inputs];
      for (const cell of this.elements) if (cell.step <= step) held[cell.column] = cell;
      return held;
    }

    /** @param {number} step */
    additions(step) {
      return this.madeBy(step).reduce((sum, cell) => sum + Math.max(cell.sources.length - 1, 0), 0);
    }
  }

  const isComplete = (/** @type {SumCell} */ cell) => cell.covers.length === cell.column + 1;
  const lastOfEach = (/** @type {SumCell[]} */ cells) =>
    cells.filter((_, i) => i % size === size - 1);

  /**
   * One pass of doubling, within each run of `width` cells.
   * @type {(sheet: ScanSheet, cells: SumCell[], distance: number, width: number) => SumCell[]}
   */
  const double = (sheet, cells, distance, width) =>
    cells.map((own, i) =>
      sheet.put(own.column, ...(i % width >= distance ? [cells[i - distance]] : []), own),
    );

  /**
   * Running sums within each run of `size` cells.
   * @type {(sheet: ScanSheet, cells: SumCell[]) => SumCell[]}
   */
  function scanRuns(sheet, cells) {
    /** @type {SumCell[]} */
    const sums = [];
    cells.forEach((own, i) =>
      sums.push(sheet.put(own.column, ...(i % size ? [sums[i - 1]] : []), own)),
    );
    return sums;
  }

  /** @type {(sheet: ScanSheet, sentence: string, wait?: SumWait) => SumCell[]} */
  function scanTiles(sheet, sentence, wait) {
    sheet.addRow("each tile's scan", wait);
    sheet.addStep(() => {
      sheet.hold(scanRuns(sheet, sheet.inputs));
      return sentence;
    });
    return sheet.held(sheet.step);
  }

  /** @type {(sheet: ScanSheet, prefixes: SumCell[], group: string) => ScanSheet} */
  function finish(sheet, prefixes, group) {
    sheet.addRow("output");
    sheet.addStep(() => {
      const out = sheet.held(sheet.step).map((own, i) => {
        const before = i < size ? [] : [prefixes[Math.floor(i / size) - 1]];
        return sheet.put(i, ...before, own);
      });
      sheet.hold(out);
      return `Each element adds one number, the sum of all the earlier ${group}s: element 9 gets ${working(out[9])}.`;
    });
    return sheet;
  }

  /**
   * @param {number[]} numbers
   * @param {number[][]} turns The tiles that look back at each moment.
   */
  function lookBack(numbers, turns) {
    const sheet = new ScanSheet(numbers, fourTiles, tiles);
    let totals = lastOfEach(
      scanTiles(sheet, "Every block scans its own tile, and keeps it in registers."),
    );
    sheet.addRow("totals posted");
    sheet.addStep(() => {
      totals = totals.map((total) => sheet.put(total.column, total));
      return "Every block posts its tile's own total at once, since that depends on no other tile.";
    });
    sheet.addRow("prefixes posted");
    /** @type {SumCell[]} */
    const prefixes = [];
    for (const turn of turns) {
      sheet.addStep(() => {
        const posted = [...prefixes];
        for (const tile of turn) {
          const sources = [totals[tile]];
          for (let other = tile - 1; other >= 0; --other) {
            sources.unshift(posted[other] ?? totals[other]);
            if (posted[other]) break;
          }
          prefixes[tile] = sheet.put(totals[tile].column, ...sources);
        }
        return describeLookBack(turn, prefixes[Math.max(...turn)]);
      });
    }
    return finish(sheet, prefixes, "tile");
  }

  /** @type {(turn: number[], prefix: SumCell) => string} */
  function describeLookBack(turn, prefix) {
    const tile = Math.max(...turn);
    if (tile === 0)
      return `Tile 0 has nothing before it, so its total, ${prefix.value}, is its prefix.`;
    const passed = prefix.sources.length - 2;
    const who =
      turn.length > 1
        ? `Tiles ${Markup.listed(turn)} look back together: tile ${tile}`
        : `Tile ${tile} looks back,`;
    const finds = passed
      ? `does not wait, but takes ${Markup.counted(passed, "total")} on its way to tile ${tile - passed - 1}'s prefix`
      : "finds a prefix next door";
    return `${who} ${finds}, and posts ${working(prefix)}.`;
  }

  /** @type {Record<string, {name: string, work: (numbers: number[]) => ScanSheet}>} */
  const ways = {
    doubling: {
      name: "Doubling",
      work(numbers) {
        const start =
          "Each element starts with one input, its own: press Next to double its reach.";
        const sheet = new ScanSheet(numbers, start, []);
        for (let distance = 1; distance < numbers.length; distance *= 2) {
          sheet.addRow(`distance = ${distance}`);
          sheet.addStep(() => {
            sheet.hold(double(sheet, sheet.held(sheet.step), distance, numbers.length));
            return `Each element adds the one that is ${Markup.counted(distance, "place")} to its left, if there is one, and now covers up to ${2 * distance} inputs.`;
          });
        }
        return sheet;
      },
    },
    block: {
      name: "Warps in a block",
      work(numbers) {
        const start = "A block of four warps has an input in each lane: press Next to scan them.";
        const sheet = new ScanSheet(numbers, start, [{ size, name: "warp" }]);
        for (let distance = 1; distance < size; distance *= 2) {
          sheet.addRow(`shuffle up by ${distance}`);
          sheet.addStep(() => {
            sheet.hold(double(sheet, sheet.held(sheet.step), distance, size));
            return `Each lane adds the value of the lane ${distance} below it, if its own warp has such a lane.`;
          });
        }
        let totals = lastOfEach(sheet.held(sheet.step));
        sheet.addRow("shared memory");
        sheet.addStep(() => {
          totals = totals.map((total) => sheet.put(total.column, total));
          return "The last lane of a warp now holds the warp's total, and that goes to shared memory.";
        });
        for (let distance = 1; distance < totals.length; distance *= 2) {
          const first = distance === 1;
          sheet.addRow(`totals, up by ${distance}`, first ? "barrier" : undefined);
          sheet.addStep(() => {
            totals = double(sheet, totals, distance, totals.length);
            return first
              ? "After a barrier, the totals are scanned by doubling too: each adds the one before it."
              : `Each total adds the one that is ${distance} before it, and now covers its own warp and all the earlier ones.`;
          });
        }
        return finish(sheet, totals, "warp");
      },
    },
    passes: {
      name: "Three passes",
      work(numbers) {
        const sheet = new ScanSheet(numbers, fourTiles, tiles);
        /** @type {SumCell[]} */
        let totals = [];
        sheet.addRow("tiles' totals");
        sheet.addStep(() => {
          totals = lastOfEach(sheet.inputs).map(({ column }) =>
            sheet.put(column, ...sheet.inputs.slice(column + 1 - size, column + 1)),
          );
          return "In the first pass, every block reads its tile, and keeps only the total.";
        });
        sheet.addRow("totals, scanned", "launch");
        sheet.addStep(() => {
          totals = scanRuns(sheet, totals);
          return "In the second pass, one block scans the totals, so that each covers all the earlier tiles too.";
        });
        scanTiles(
          sheet,
          "In the third pass, every block has to read its tile again, and scans it.",
          "launch",
        );
        sheet.addRow("totals, loaded");
        sheet.addStep(() => {
          totals = totals.slice(0, -1).map((total) => sheet.put(total.column, total));
          return "Every block but the first loads the one number that it lacks: the scanned total of the tile before.";
        });
        return finish(sheet, totals, "tile");
      },
    },
    chain: {
      name: "A chain",
      work(numbers) {
        const sheet = new ScanSheet(numbers, fourTiles, tiles);
        const totals = lastOfEach(
          scanTiles(sheet, "Every block scans its own tile, and keeps it in registers."),
        );
        sheet.addRow("prefixes");
        /** @type {SumCell[]} */
        const prefixes = [];
        totals.forEach((total, tile) =>
          sheet.addStep(() => {
            prefixes.push(sheet.put(total.column, ...prefixes.slice(-1), total));
            const waiting = totals.length - 1 - tile;
            const rest = waiting
              ? `, while ${Markup.counted(waiting, "later tile")} can only wait`
              : "";
            const does = tile
              ? `adds its total to tile ${tile - 1}'s prefix`
              : "hands on its total as its prefix";
            return `Tile ${tile} ${does}, ${working(prefixes[tile])}${rest}.`;
          }),
        );
        return finish(sheet, prefixes, "tile");
      },
    },
    look: { name: "Look back", work: (numbers) => lookBack(numbers, [[0], [1], [2, 3]]) },
    together: {
      name: "Look back together",
      work: (numbers) => lookBack(numbers, [[0], [1, 2, 3]]),
    },
  };

  return { ways, lookBack, isComplete };
})();
