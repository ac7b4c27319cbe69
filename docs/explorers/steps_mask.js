// @ts-check
// The mask explorer: a warp's active mask, line by line through a branch or a loop.
"use strict";

(() => {
  const { html, svg, figure, label, legend, percent, picture } = Markup;
  const { allLanes, programs, trace, hex, slots } = MaskModel;

  /** @type {(listing: string[], current: number | undefined) => HTMLElement} */
  const drawListing = (listing, current) =>
    html(
      "div",
      { class: "stepped-code" },
      ...listing.map((text, line) =>
        html(
          "div",
          line === current ? { "aria-current": "step" } : {},
          html("span", {}, `${line + 1}`),
          text,
        ),
      ),
    );

  /** @type {(active: number[]) => HTMLElement} */
  const drawLanes = (active) =>
    html(
      "div",
      { class: "slots", role: "img", "aria-label": `Active lanes: ${active.join(", ")}.` },
      ...allLanes.map((lane) =>
        html("span", { class: active.includes(lane) ? "lane-on" : "lane-off" }, `${lane}`),
      ),
    );

  /**
   * A row of 32 slots for each instruction so far, so that the waste is an area.
   * @type {(issues: MaskIssue[], step: number, width: number) => SVGElement}
   */
  function drawHistory(issues, step, width) {
    const [left, top] = [52, 20];
    const across = (width - left) / allLanes.length;
    const down = issues.length > 12 ? 13 : 16;
    const rows = issues.flatMap(({ line, lanes }, row) => {
      const y = top + row * down;
      if (row >= step) {
        return [svg("path", { class: "rule", d: `M${left} ${y + down / 2 - 1}H${width - 2}` })];
      }
      return [
        label(0, y + down / 2 - 1, `line ${line + 1}`, row === step - 1 ? "strong" : "quiet"),
        ...allLanes.map((lane) =>
          svg("rect", {
            class: lanes.includes(lane) ? "lane-on" : "lane-off",
            x: left + lane * across,
            y,
            width: across - 2,
            height: down - 3,
          }),
        ),
      ];
    });
    const { used, paidFor } = slots(issues.slice(0, step));
    return picture(width, top + issues.length * down, `${used} of ${paidFor} lane slots used.`, [
      label(left, 8, "Issued so far, to lanes 0 to 31", "quiet"),
      ...rows,
    ]);
  }

  /** @type {(program: string, n: number) => Record<string, string>} */
  const preset = (program, n) => ({ code: program, n: `${n}`, warp: "0" });

  Steps.mount({
    name: "mask",
    title: "Active mask explorer",
    fields: [
      {
        name: "code",
        label: "Code",
        initial: "lane",
        choices: Object.entries(programs).map(([value, { name }]) => [value, name]),
      },
      { name: "n", label: "N", initial: "2" },
      {
        name: "warp",
        label: "Watch",
        initial: "0",
        choices: Steps.choices(Steps.upTo(4), (w) => `warp ${w}`),
      },
      {
        name: "first",
        label: "Side that runs first",
        initial: "if",
        choices: [
          ["if", "the if side"],
          ["else", "the else side"],
        ],
      },
    ],
    restartOn: ["code", "n", "warp"],
    presets: {
      "Even and odd": preset("lane", 2),
      Threshold: preset("threshold", 20),
      "By warp": preset("warp", 2),
      Nested: preset("nested", 16),
      "Uneven loops": preset("uneven", 4),
      "One long loop": preset("straggler", 8),
    },
    note:
      "CUDA does not promise which side runs first, nor that the lanes reconverge as early as " +
      "they do here. Each line counts as one instruction, with a slot for each of the 32 lanes. " +
      "A compiler may well predicate sides this short. “i” is the thread's index, 32 × warp + lane. " +
      "Lane 0 is the mask's lowest bit, at its right-hand end.",

    run(controls) {
      const program = controls.code.value;
      const { listing, issues } = trace({
        program,
        n: controls.n.number(1, programs[program].most, "whole number"),
        warp: Number(controls.warp.value),
        elseFirst: controls.first.value === "else",
      });
      controls.first.shown = listing.includes("} else {");
      return {
        last: issues.length,
        at(step) {
          /** @type {MaskIssue | undefined} */
          const now = issues[step - 1];
          const active = now?.lanes ?? allLanes;
          const { used, paidFor } = slots(issues.slice(0, step));
          const share = step ? ` (${percent(used / paidFor)})` : "";
          return {
            figures: [
              [hex(active), "active mask"],
              figure(step, "instruction", "issued"),
              [`${used} of ${paidFor}`, `lane slots used${share}`],
            ],
            sentence:
              now?.sentence ??
              "The warp starts with all 32 lanes active: press Next to run line 1.",
            draw: (pixels) => [
              drawLanes(active),
              html(
                "div",
                { class: "side-by-side" },
                drawListing(listing, now?.line),
                drawHistory(issues, step, pixels < 660 ? pixels : pixels - 360),
              ),
              legend([
                ["lane-on", "Active"],
                ["lane-off", "Switched off: its slot is wasted"],
              ]),
            ],
          };
        },
      };
    },
  });
})();
