// @ts-check
// The occupancy explorer: how many blocks fit on an SM, and which limit decides it.
"use strict";

(() => {
  const { html, counted, figure, listed, percent, whole } = Markup;
  const { architectures, fit, mostThreads, quarters, quarterRegisters } = OccupancyLimits;
  const mostRegisters = 255;
  const mostTyped = 999_999_999;
  const withoutOptIn = 48 * 1024;
  /** @typedef {ReturnType<typeof fit>} Fit */
  /** @type {Record<Limit, string>} */
  const names = {
    warps: "Warp slots",
    registers: "Registers",
    shared: "Shared memory",
    blocks: "Block slots",
  };

  /** @param {Architecture} sm */
  const mostShared = (sm) => sm.sharedBytes - sm.reservedBytes;

  /**
   * The most of one resource that would let in more blocks, if that alone can.
   * @type {(sm: Architecture, kernel: KernelNeeds, resource: "registers" | "shared") => number}
   */
  function nextStep(sm, kernel, resource) {
    const now = fit(sm, kernel).blocks;
    const unit = resource === "shared" ? sm.sharedUnit : 1;
    let amount = Math.min(kernel[resource] - (kernel[resource] % unit), mostShared(sm));
    while (amount > 0 && fit(sm, { ...kernel, [resource]: amount }).blocks <= now) amount -= unit;
    return amount;
  }

  /** @type {(sm: Architecture, kernel: KernelNeeds, found: Fit) => string} */
  function whyNoLaunch(sm, kernel, { binding, blockWarps, registerWarps }) {
    const reasons = [];
    if (kernel.threads > mostThreads) {
      reasons.push(
        `A block may have at most ${whole(mostThreads)} threads, and this one has ${whole(kernel.threads)}.`,
      );
    } else if (binding.includes("registers")) {
      reasons.push(
        `At ${kernel.registers} registers for each thread, an SM has registers for ` +
          `${counted(registerWarps, "warp")}, and one block has ${blockWarps}.`,
      );
    }
    if (kernel.shared > mostShared(sm)) {
      reasons.push(
        `One block asks for ${whole(kernel.shared)} bytes of shared memory, and compute ` +
          `capability ${sm.capability} allows it at most ${whole(mostShared(sm))}.`,
      );
    }
    return `The launch fails. ${reasons.join(" ")}`;
  }

  /** @type {(sm: Architecture, kernel: KernelNeeds, found: Fit) => string} */
  function explain(sm, kernel, found) {
    const { blocks, warps, binding } = found;
    const limits = listed(binding.map((limit) => names[limit].toLowerCase()));
    const sentences = [
      blocks === 0
        ? whyNoLaunch(sm, kernel, found)
        : `${warps === sm.warps ? "The SM is full. It is limited" : "Limited"} by ${limits}.`,
    ];
    const [only] = binding.length === 1 ? binding : [];
    if (only === "registers" || only === "shared") {
      const amount = nextStep(sm, kernel, only);
      const more = counted(fit(sm, { ...kernel, [only]: amount }).blocks, "block");
      const unit = only === "shared" ? "bytes" : "registers";
      if (amount > 0) sentences.push(`At ${whole(amount)} ${unit}, ${more} would fit.`);
    } else if (only === "blocks") {
      sentences.push("Larger blocks would bring in more warps.");
    }
    if (kernel.shared > withoutOptIn && blocks > 0) {
      sentences.push(
        "Above 48 KiB, shared memory must be dynamic, and allowed by cudaFuncSetAttribute.",
      );
    }
    return sentences.join(" ");
  }

  /** @type {(sm: Architecture, found: Fit) => HTMLElement} */
  function warpSlots(sm, { warps, blockWarps }) {
    const slots = Array.from({ length: sm.warps }, (_, slot) => {
      const block = Math.floor(slot / blockWarps);
      return slot < warps
        ? html("span", { class: block % 2 ? "served other" : "served" }, `${block + 1}`)
        : html("span", { class: "empty" });
    });
    const alt = `${warps} of the SM's ${sm.warps} warp slots are filled.`;
    return html(
      "div",
      {},
      html("div", { class: "slots", role: "img", "aria-label": alt }, ...slots),
      html(
        "div",
        { class: "key" },
        `The SM's ${sm.warps} warp slots, with the block that fills each`,
      ),
    );
  }

  /** @type {(sm: Architecture, found: Fit) => HTMLElement} */
  function limitsTable(sm, found) {
    const block = `a block has ${counted(found.blockWarps, "warp")}`;
    const reserved = sm.reservedBytes
      ? `, of which the driver keeps ${whole(sm.reservedBytes)}`
      : "";
    /** @type {Record<Limit, string>} */
    const working = {
      warps: `The SM has ${sm.warps}, and ${block}.`,
      registers:
        `A warp is given ${whole(found.warpRegisters)}, so the SM's ${quarters} quarters of ` +
        `${whole(quarterRegisters)} hold ${counted(found.registerWarps, "warp")}.`,
      shared: found.blockShared
        ? `The SM has ${whole(sm.sharedBytes)} bytes, and a block takes ${whole(found.blockShared)}${reserved}.`
        : "The block uses none.",
      blocks: `The SM has ${sm.blocks}.`,
    };
    const rows = /** @type {Limit[]} */ (Object.keys(names)).map((limit) => {
      const allowed = found.allowed[limit];
      const binds = found.binding.includes(limit);
      const bar = html("i", { style: `width: ${Math.min(1, allowed / sm.blocks) * 100}%` });
      const amount = allowed === Infinity ? "no limit" : counted(allowed, "block");
      return html(
        "tr",
        { class: binds ? "binds" : "" },
        html("th", { scope: "row" }, names[limit], html("small", {}, working[limit])),
        html("td", {}, amount, binds ? html("b", {}, " ◂ binds") : "", html("div", {}, bar)),
      );
    });
    const head = ["Limit", "Room for"].map((text) => html("th", { scope: "col" }, text));
    return html(
      "table",
      { class: "limits" },
      html("thead", {}, html("tr", {}, ...head)),
      html("tbody", {}, ...rows),
    );
  }

  /**
   * Occupancy as each of the kernel's needs varies alone.
   * @type {(sm: Architecture, kernel: KernelNeeds, pixels: number) => HTMLElement}
   */
  function curves(sm, kernel, pixels) {
    const sharedTick = 1024 * (sm.sharedBytes > 128 * 1024 ? 64 : 32);
    /** @type {[keyof KernelNeeds, string, number, number, number, number][]} */
    const sweeps = [
      // What varies, its title, its largest value, its step, its tick, and the unit of the ticks.
      ["threads", "Threads in a block", mostThreads, 32, 256, 1],
      ["registers", "Registers in a thread", mostRegisters, 8, 64, 1],
      ["shared", "Shared memory (KiB)", mostShared(sm), sm.sharedUnit, sharedTick, 1024],
    ];
    const width = pixels < 600 ? pixels : Math.floor(pixels / sweeps.length);
    const up = { title: "Occupancy", min: 0, max: 1, ticks: [0, 0.5, 1], format: percent };
    const charts = sweeps.map(([need, title, max, step, tick, unit]) => {
      /** @type {(amount: number) => number} */
      const occupancy = (amount) => fit(sm, { ...kernel, [need]: amount }).warps / sm.warps;
      const ticks = Array.from({ length: Math.floor(max / tick) + 1 }, (_, i) => i * tick);
      const format = (/** @type {number} */ value) => `${value / unit}`;
      const chart = new Chart(width, 150, { title, min: 0, max, ticks, format }, up);
      const stairs = [];
      for (let from = 0; from < max; from += step) {
        const to = Math.min(from + step, max);
        stairs.push([from, occupancy(to)], [to, occupancy(to)]);
      }
      chart.line(stairs, "curve");
      chart.point(kernel[need], occupancy(kernel[need]), "here");
      return chart.picture(`Occupancy against: ${title}. The other settings stay as they are.`);
    });
    return html("div", { class: "curves" }, ...charts);
  }

  /** @type {(threads: number, registers: number, shared: number) => Record<string, string>} */
  const preset = (threads, registers, shared) => ({
    threads: `${threads}`,
    registers: `${registers}`,
    shared: `${shared}`,
  });

  Explorer.mount({
    name: "occupancy",
    title: "Occupancy explorer",
    fields: [
      {
        name: "cc",
        label: "Compute capability",
        initial: "9.0",
        choices: architectures.map((sm) => [sm.capability, `${sm.capability} (${sm.example})`]),
      },
      {
        name: "threads",
        label: "Threads in a block",
        initial: "256",
        slider: { min: 32, max: mostThreads, step: 32 },
      },
      {
        name: "registers",
        label: "Registers in a thread",
        initial: "72",
        slider: { min: 1, max: mostRegisters, step: 1 },
      },
      {
        name: "shared",
        label: "Shared bytes in a block",
        initial: "0",
        slider: { min: 0, max: Math.max(...architectures.map(mostShared)), step: 1024 },
      },
    ],
    presets: {
      "Light kernel": preset(256, 32, 0),
      "Many registers": preset(256, 72, 0),
      "Large tile": preset(128, 32, 49152),
      "Tiny blocks": preset(32, 32, 0),
      "Too large to launch": preset(1024, 72, 0),
    },
    note:
      "The rule is that of the CUDA Toolkit's cuda_occupancy.h. Shared bytes are the static and " +
      "the dynamic together. The SM is taken to give shared memory as much of L1 as it can, and " +
      "the kernel to use no clusters and no named barriers.",

    answer(controls) {
      const sm = architectures.find((a) => a.capability === controls.cc.value) ?? architectures[0];
      const kernel = {
        threads: controls.threads.number(1, mostTyped, "whole number"),
        registers: controls.registers.number(
          1,
          mostRegisters,
          "whole number",
          "The compiler never gives a thread more: it spills the rest to memory.",
        ),
        shared: controls.shared.number(0, mostTyped, "whole number"),
      };
      controls.shared.slider?.setAttribute("max", `${mostShared(sm)}`);
      controls.shared.moveSlider();
      const found = fit(sm, kernel);
      return {
        figures: [
          [percent(found.warps / sm.warps), "occupancy"],
          figure(found.blocks, "block", "on each SM"),
          [`${found.warps}`, `of ${sm.warps} warps`],
        ],
        sentence: explain(sm, kernel, found),
        draw(pixels) {
          const slots = warpSlots(sm, found);
          if (kernel.threads > mostThreads) return [slots];
          const onTheAxes = kernel.shared <= mostShared(sm);
          return [slots, limitsTable(sm, found), onTheAxes ? curves(sm, kernel, pixels) : ""];
        },
      };
    },
  });
})();
