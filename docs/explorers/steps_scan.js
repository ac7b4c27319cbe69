// @ts-check
// The scan explorer: how each element comes to cover all the inputs up to its own.
"use strict";

(() => {
  const { html, svg, figure, label, legend, picture } = Markup;
  const { ways, isComplete } = ScanModel;
  const { columns } = SumSheet;

  const kind = (/** @type {SumCell} */ cell) => (isComplete(cell) ? "made" : "kept");

  /** @type {(cell: SumCell) => string} */
  const inputsOf = ({ covers }) =>
    covers.length > 1 ? `inputs ${covers[0]} to ${covers.at(-1)}` : `input ${covers[0]}`;

  /**
   * Under each element, a mark for each input that it needs. The scan's job is to fill them.
   * @type {(held: SumCell[], picked: SumCell | undefined, pixels: number) => SVGElement}
   */
  function drawCoverage(held, picked, pixels) {
    const { wide, pitch, middle } = Sums.across(pixels);
    const [down, width] = [7, pitch - (wide ? 5 : 2)];
    const bars = held.flatMap((cell, column) =>
      Steps.upTo(column + 1).map((input) =>
        svg("rect", {
          class: cell.covers.includes(input) ? (cell === picked ? "followed" : "made") : "lacking",
          x: middle(column) - width / 2,
          y: input * down,
          width,
          height: down - 2,
        }),
      ),
    );
    const alt = held.map((cell) => `element ${cell.column} covers ${inputsOf(cell)}`).join("; ");
    return picture(pixels, columns * down, `After this step, ${alt}.`, [
      ...bars,
      label(0, columns * down - 37, "Inputs that each", "quiet"),
      label(0, columns * down - 22, "element covers so far,", "quiet"),
      label(0, columns * down - 7, "with input 0 at the top", "quiet"),
    ]);
  }

  /** @type {(cell: SumCell, numbers: number[]) => string} */
  function describe(cell, numbers) {
    const terms = cell.covers.map((input) => numbers[input]);
    const sum = terms.length > 1 ? `${terms.join(" + ")} = ${cell.value}` : `${cell.value}`;
    return `Element ${cell.column} covers ${inputsOf(cell)}: ${sum}.`;
  }

  Steps.mount({
    name: "scan",
    title: "Scan explorer",
    fields: [
      {
        name: "way",
        label: "Way",
        initial: "doubling",
        choices: Object.entries(ways).map(([way, { name }]) => [way, name]),
      },
      {
        name: "follow",
        label: "Pick out",
        initial: "9",
        choices: [["", "no element"], ...Steps.choices(Steps.upTo(columns), (i) => `element ${i}`)],
      },
      Sums.inputField,
    ],
    restartOn: ["way"],
    presets: Object.fromEntries(Object.entries(ways).map(([way, { name }]) => [name, { way }])),
    note:
      "A sum “covers” the inputs that are in it. On a wide page, they are named under it. " +
      "To fit the page, a warp has 4 lanes here and a tile has 4 elements. Doubling works alike " +
      "across an array, with a launch for each step, and within a warp, with a shuffle. A tile's " +
      "own scan is drawn as one step of 3 additions. The warps' totals are scanned once here, " +
      "where each real warp does that for itself. Real blocks may look back in any order. A " +
      `plain loop would take ${columns - 1} additions, one after another. Inputs that you leave out are 0.`,

    run(controls) {
      const numbers = controls.in.read(Sums.parseInput);
      const sheet = ways[controls.way.value].work(numbers);
      return {
        last: sheet.step,
        at(step) {
          const held = sheet.held(step);
          const picked = controls.follow.value ? held[Number(controls.follow.value)] : undefined;
          return {
            figures: [
              figure(step, "step"),
              figure(sheet.additions(step), "addition"),
              [`${held.filter(isComplete).length} of ${columns}`, "elements complete"],
            ],
            sentence: sheet.sentences[step],
            draw: (pixels) => [
              Sums.draw(sheet, step, pixels, { kind, emptier: "left", picked, spans: true }),
              legend([
                ["made", "Complete: covers all from input 0"],
                ["kept", "Not yet complete"],
                ["picked", "Picked out, and what went into it"],
                ...Sums.waitsInKey(sheet),
              ]),
              drawCoverage(held, picked, pixels),
              html("div", { class: "aside" }, picked ? describe(picked, numbers) : ""),
            ],
          };
        },
      };
    },
  });
})();
