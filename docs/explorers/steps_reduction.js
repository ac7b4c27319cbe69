// @ts-check
// The reduction explorer: who adds what, step by step, in each of the chapter's kernels.
"use strict";

(() => {
  const { ways, tally } = ReductionModel;
  const { figure } = Markup;

  Steps.mount({
    name: "reduction",
    title: "Reduction explorer",
    fields: [
      {
        name: "way",
        label: "Kernel",
        initial: "tree",
        choices: Object.entries(ways).map(([way, { name }]) => [way, name]),
      },
      Sums.inputField,
    ],
    restartOn: ["way"],
    presets: Object.fromEntries(Object.entries(ways).map(([way, { name }]) => [name, { way }])),
    note:
      "Each column is a thread. To fit the page, a warp has 4 lanes here and a block has 8 " +
      "threads, in place of 32 and 512. Real blocks do not keep in step, and their atomics may " +
      "arrive in any order. Vector loads are left out, and a second launch is drawn as one " +
      "step. Inputs that you leave out are 0.",

    run(controls) {
      const sheet = ways[controls.way.value].work(controls.in.read(Sums.parseInput));
      /** @type {[string, string][]} */
      const spares = sheet.cells.some(({ spare }) => spare)
        ? [["spare", "Added too, but never needed"]]
        : [];
      return {
        last: sheet.step,
        at(step) {
          const { threads, warps, barriers, atomics } = tally(sheet, step);
          /** @type {(cell: SumCell) => string} */
          const kind = (cell) =>
            cell.spare ? "spare" : step && cell.step === step ? "made" : "kept";
          return {
            figures: [
              figure(threads, "thread", "at work"),
              figure(warps, "warp", "at work"),
              figure(barriers, "barrier", "so far"),
              figure(atomics, "atomic", "so far"),
            ],
            sentence: sheet.sentences[step],
            draw: (pixels) => [
              Sums.draw(sheet, step, pixels, { kind, emptier: "right" }),
              Markup.legend([
                ["made", "Made in this step"],
                ["kept", "From before"],
                ...spares,
                ...Sums.waitsInKey(sheet),
              ]),
            ],
          };
        },
      };
    },
  });
})();
