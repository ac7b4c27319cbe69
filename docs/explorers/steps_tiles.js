// @ts-check
// The tiles explorer: the slices of A and B that one tile of C needs, and what they cost in loads.
"use strict";

(() => {
  const { html, svg, counted, figure, label, legend, picture, whole } = Markup;
  const { side, walk, untiledLoads } = TilesModel;
  const { choices, upTo } = Steps;

  /** @type {(first: number, count: number, noun: string) => string} */
  const range = (first, count, noun) =>
    count > 1 ? `${noun}s ${first} to ${first + count - 1}` : `${noun} ${first}`;

  /** @type {(part: MatrixPart) => string} */
  const place = ({ top, left, rows, columns }) =>
    `${range(top, rows, "row")} and ${range(left, columns, "column")}`;

  /** @type {(now: TileStep, tile: MatrixPart) => string} */
  function explain({ action, slices, loads, multiplyAdds }, tile) {
    if (action === "store") {
      return `The block stores its finished tile, having made ${counted(multiplyAdds, "multiply-add")} from ${counted(loads, "load")}.`;
    }
    if (!slices) return `One block computes ${place(tile)} of C: press Next to walk along k.`;
    const { left: k, columns: depth, rows: size } = slices.a;
    if (action === "fetch") {
      return `The block loads ${counted(size * depth, "float")} of A and ${size * depth} of B into shared memory, for ${range(k, depth, "term")}, and waits at a barrier.`;
    }
    const uses = size > 1 ? `${size} times` : "only once";
    return `The threads add ${counted(depth, "term")} to each sum, using each float in shared memory ${uses}, and wait at a second barrier.`;
  }

  /**
   * A matrix, or a slice on its own, with some parts painted.
   * @param {{x: number, y: number, cell: number, rows: number, columns: number}} frame
   * @param {[string, MatrixPart][]} parts
   * @param {number} [heavy] Every so many lines are heavier.
   */
  function drawGrid({ x, y, cell, rows, columns }, parts, heavy) {
    const lines = (/** @type {number} */ every) =>
      [
        ...upTo(rows / every + 1).map((i) => `M0 ${i * every * cell}h${columns * cell}`),
        ...upTo(columns / every + 1).map((i) => `M${i * every * cell} 0v${rows * cell}`),
      ].join("");
    /** @type {(kind: string, part: MatrixPart) => SVGElement} */
    const box = (kind, part) =>
      svg("rect", {
        class: kind,
        x: part.left * cell,
        y: part.top * cell,
        width: part.columns * cell,
        height: part.rows * cell,
      });
    return svg(
      "g",
      { transform: `translate(${x} ${y})` },
      box("empty", { top: 0, left: 0, rows, columns }),
      ...parts.map(([kind, part]) => box(kind, part)),
      svg("path", { class: "mesh", d: lines(1) }),
      heavy ? svg("path", { d: lines(heavy) }) : "",
      ...parts.filter(([kind]) => kind !== "band").map(([, part]) => box("outline", part)),
    );
  }

  /**
   * A is left of C and B is above it, so that a tile lines up with its rows and its columns.
   * @param {TileStep} now
   * @param {MatrixPart} tile
   * @param {number} width
   * @param {(row: number, column: number) => void} choose
   */
  function drawMatrices({ slices, terms }, tile, width, choose) {
    const [gap, heading] = [14, 20];
    const extent = (width - gap) / 2;
    const cell = extent / side;
    const [right, lower] = [extent + gap, extent + 2 * heading + 4];
    const square = { cell, rows: side, columns: side };

    /** @type {(band: MatrixPart, slice?: MatrixPart) => [string, MatrixPart][]} */
    const parts = (band, slice) =>
      slice
        ? [
            ["band", band],
            ["made", slice],
          ]
        : [["band", band]];
    const a = drawGrid(
      { x: 0, y: lower, ...square },
      parts({ ...tile, left: 0, columns: side }, slices?.a),
    );
    const b = drawGrid(
      { x: right, y: heading, ...square },
      parts({ ...tile, top: 0, rows: side }, slices?.b),
    );
    const c = drawGrid({ x: right, y: lower, ...square }, [["tile", tile]], tile.rows);
    c.classList.add("choosable");
    c.addEventListener("click", ({ clientX, clientY }) => {
      const box = c.getBoundingClientRect();
      const index = (/** @type {number} */ share) =>
        Math.min(Math.max(Math.floor(share * side), 0), side - 1);
      choose(index((clientY - box.top) / box.height), index((clientX - box.left) / box.width));
    });

    const shared = Object.entries(slices ?? {}).flatMap(([name, { rows, columns }], i) => {
      const small = cell * 0.8;
      const middle = extent * (0.26 + 0.48 * i);
      const frame = {
        x: middle - (columns * small) / 2,
        y: heading + extent / 2 - (rows * small) / 2,
      };
      return [
        drawGrid({ ...frame, cell: small, rows, columns }, [
          ["made", { top: 0, left: 0, rows, columns }],
        ]),
        label(middle, frame.y - 12, `slice of ${name.toUpperCase()}`, "mid"),
      ];
    });
    const holds = slices
      ? `${place(slices.a)} of A, and ${place(slices.b)} of B`
      : "nothing that is needed";
    return picture(
      width,
      lower + extent + 2,
      `The tile is ${place(tile)} of C. Shared memory holds ${holds}.`,
      [
        label(0, 9, "Shared memory", "strong"),
        svg("path", { d: `M0 ${heading}h${extent}v${extent}H0z` }),
        ...shared,
        label(right, 9, "B", "strong"),
        label(width, 9, "k runs down ↓", "quiet end"),
        label(0, lower - 11, "A", "strong"),
        label(extent, lower - 11, "k runs across →", "quiet end"),
        label(right, lower - 11, "C", "strong"),
        label(width, lower - 11, `${terms} of ${side} terms added`, "quiet end"),
        a,
        b,
        c,
      ],
    );
  }

  /** @type {(now: TileStep, end: TileStep, blocks: number) => HTMLElement} */
  function drawCounts(now, end, blocks) {
    /** @type {(name: string, count: number, kind: string) => HTMLElement} */
    function bar(name, count, kind) {
      const length = html("i", { class: kind });
      length.style.width = `${(100 * count) / untiledLoads(end)}%`;
      return html("div", { class: "tally" }, name, " ", html("b", {}, whole(count)), length);
    }
    return html(
      "div",
      { class: "tallies" },
      bar("Multiply-adds so far", now.multiplyAdds, "tile"),
      bar("Their loads with no tiles", untiledLoads(now), "extra"),
      bar("Loads so far, with tiles", now.loads, "made"),
      html(
        "div",
        { class: "aside" },
        `All ${blocks} blocks together make ${whole(blocks * end.loads)} loads for ` +
          `${whole(blocks * end.multiplyAdds)} multiply-adds. With no tiles, it would take ` +
          `${whole(blocks * untiledLoads(end))}.`,
      ),
    );
  }

  /** @type {(size: number, depth: number) => Record<string, string>} */
  const preset = (size, depth) => ({ size: `${size}`, depth: `${depth}` });

  Steps.mount({
    name: "tiles",
    title: "Tiles explorer",
    fields: [
      {
        name: "size",
        label: "Tile",
        initial: "4",
        choices: choices([1, 2, 4, 8], (n) => `${n} by ${n}`),
      },
      {
        name: "depth",
        label: "Slice",
        initial: "4",
        choices: choices([1, 2, 4, 8], (n) => counted(n, "term")),
      },
      {
        name: "row",
        label: "A row in the tile",
        initial: "4",
        choices: choices(upTo(side), (n) => `row ${n}`),
      },
      {
        name: "column",
        label: "A column in the tile",
        initial: "8",
        choices: choices(upTo(side), (n) => `column ${n}`),
      },
    ],
    restartOn: ["depth"],
    presets: {
      "No sharing": preset(1, 4),
      "Small tile": preset(2, 4),
      "Medium tile": preset(4, 4),
      "Large tile": preset(8, 4),
      "Thin slices": preset(8, 1),
    },
    note:
      `Click in C to choose a tile. The matrices here are ${side} by ${side}, and the chapter's ` +
      "tiles are 32 or 128 on a side. A load is one float that a thread asks of global memory. " +
      "A cache may serve it, so half as many loads need not take half the time.",

    run(controls) {
      const [size, depth, row, column] = ["size", "depth", "row", "column"].map((name) =>
        Number(controls[name].value),
      );
      const { tile, steps, blocks } = walk({ size, depth, row, column });
      const last = steps.length - 1;
      /** @type {(row: number, column: number) => void} */
      function choose(row, column) {
        controls.row.value = `${row}`;
        Steps.enter(controls.column, column);
      }
      return {
        last,
        at(step) {
          const now = steps[step];
          return {
            figures: [
              figure(now.loads, "load", "from global memory"),
              figure(now.multiplyAdds, "multiply-add"),
              figure(now.barriers, "barrier"),
            ],
            sentence: explain(now, tile),
            draw: (pixels) => [
              html(
                "div",
                { class: "side-by-side" },
                drawMatrices(now, tile, Math.min(pixels, 420), choose),
                drawCounts(now, steps[last], blocks),
              ),
              legend([
                ["tile", "The block's tile of C"],
                ["band", "All that the tile needs"],
                ["made", "In shared memory now"],
              ]),
            ],
          };
        },
      };
    },
  });
})();
