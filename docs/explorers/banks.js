// @ts-check
// The banks explorer: the wavefronts of one request to shared memory.
"use strict";

(() => {
  const { counted, figure, legend, listed, whole } = Markup;
  const { warpSize, bankBytes, rowBytes } = AccessCost;
  const memory = {
    bytes: 227 * 1024,
    name: "the 227 KiB of shared memory of an H100's block",
    shared: true,
  };
  /** @typedef {ReturnType<typeof AccessCost.shared>} Cost */

  /** @type {(address: number) => number} */
  const bankOf = (address) => (address % rowBytes) / bankBytes;

  /**
   * Names some lanes briefly, as "0 to 31" or "0, 4, 8 and so on to 28".
   * @type {(lanes: number[]) => string}
   */
  function briefly(lanes) {
    const step = lanes[1] - lanes[0];
    if (lanes.length <= 4 || lanes.some((lane, i) => lane !== lanes[0] + i * step)) {
      return listed(lanes);
    }
    const start = step === 1 ? lanes[0] : `${lanes.slice(0, 3).join(", ")} and so on`;
    return `${start} to ${lanes.at(-1)}`;
  }

  /** @type {(cost: Cost, width: number) => string} */
  function explain({ wavefronts, cycles, groupLanes, paired }, width) {
    if (wavefronts.length === 0) return "No lane takes part, so nothing is served.";
    const sentences = [];
    if (paired) {
      sentences.push(
        `The lanes agree in pairs, so this load is served ${groupLanes} lanes at a time.`,
      );
    } else if (groupLanes < warpSize) {
      sentences.push(`At ${width} bytes each, the lanes are served ${groupLanes} at a time.`);
    }
    const worst = wavefronts.reduce((a, b) => (b.turn > a.turn ? b : a));
    const among = groupLanes < warpSize ? " by one group" : "";
    const bank = bankOf(worst.pieces[0].address);
    const colliding = wavefronts
      .filter(({ firstLane }) => firstLane === worst.firstLane)
      .flatMap(({ pieces }) => pieces.filter(({ address }) => bankOf(address) === bank))
      .flatMap(({ lanes }) => lanes)
      .sort((a, b) => a - b);
    sentences.push(
      worst.turn === 0
        ? `No bank is asked for two different words${among}, so there is no conflict.`
        : `Bank ${bank} is asked for ${worst.turn + 1} different words by lanes ` +
            `${briefly(colliding)}, and serves one in each wavefront: a conflict.`,
    );
    if (cycles > wavefronts.length) {
      sentences.push(`An idle group still takes its turn, so the request lasts ${cycles} cycles.`);
    }
    return sentences.join(" ");
  }

  /** @type {(cost: Cost, followed: number, pixels: number) => Children} */
  function drawWavefronts({ wavefronts, groupLanes, pieceBytes }, followed, pixels) {
    const rows = wavefronts.map(({ firstLane, turn, pieces }, index) => ({
      label: `${turn > 0 ? "+ " : ""}${index + 1}`,
      heading:
        turn === 0 && groupLanes < warpSize
          ? `lanes ${firstLane} to ${firstLane + groupLanes - 1}`
          : "",
      cellClass: () => "empty",
      pieces: pieces.map(({ address, lanes }) => ({ address: address % rowBytes, lanes })),
      pieceClass: turn > 0 ? "extra" : "",
    }));
    // On a phone the banks go in two halves, which leaves room for the lanes' numbers.
    const span = pixels < WarpRequest.narrowPixels ? rowBytes / 2 : rowBytes;
    return (span < rowBytes ? [0, span] : [0]).flatMap((from) => {
      /** @param {ByteRow} row */
      const inView = ({ pieces }) =>
        pieces.some(({ address }) => address >= from && address < from + span);
      if (!rows.some(inView)) return [];
      const plan = {
        rows: rows.filter((row) => row.heading || inView(row)),
        from,
        to: from + span,
        cellBytes: bankBytes,
        pieceBytes,
        cellHeading: (/** @type {number} */ offset) => `${bankOf(offset)}`,
        corner: "bank",
        followed,
        alt: `The banks that are used in ${counted(rows.length, "wavefront")}. The table below has the same facts.`,
      };
      return [ByteRows.draw(plan, pixels)];
    });
  }

  /** @type {(code: string, index: string, block?: string) => Record<string, string>} */
  const preset = (code, index, block = "32, 8") => ({
    ...WarpRequest.preset(code, index, block),
    access: "load",
  });
  const tile = "__shared__ float tile[32][32];";
  const column = "tile[threadIdx.x][threadIdx.y]";
  const presets = {
    Row: preset(tile, "tile[threadIdx.y][threadIdx.x]"),
    Column: preset(tile, column),
    "Padded column": preset("__shared__ float tile[32][33];", column),
    "Swizzled column": preset(tile, "tile[threadIdx.x][threadIdx.y ^ threadIdx.x]"),
    "16 by 16 block": preset("__shared__ float tile[16][17];", column, "16, 16"),
    "Stride 2": preset("__shared__ float s[512];", "s[2 * threadIdx.x]", "256"),
    Broadcast: preset("__shared__ float s[512];", "s[threadIdx.x / 4]", "256"),
    "Row of float4": preset("__shared__ float4 v[256];", "v[threadIdx.x]", "256"),
  };

  Explorer.mount({
    name: "banks",
    title: "Banks explorer",
    fields: WarpRequest.fields(presets.Row, {
      name: "access",
      label: "Load or store",
      initial: "load",
      choices: [
        ["load", "load"],
        ["store", "store"],
      ],
      folded: true,
    }),
    presets,
    linkDefaults: { code: "", index: "2 * lane", block: "32" },
    note:
      `${WarpRequest.note} Each array starts in bank 0. The rule for the count was checked against ` +
      "the profiler on an H100, and on no other GPU. The order of the wavefronts is an illustration.",

    answer(controls) {
      const asked = WarpRequest.read(controls, memory);
      const { requests, width, followed } = asked;
      const costs = requests.map((addresses) =>
        AccessCost.shared(addresses, width, controls.access.value),
      );
      const all = costs.flatMap(({ wavefronts }) => wavefronts);
      const extra = all.filter(({ turn }) => turn > 0).length;
      /** @type {Parameters<typeof WarpRequest.laneTables>[1]} */
      const facts = {
        [width > bankBytes ? "First bank" : "Bank"]: (address) => Math.floor(bankOf(address)),
        Wavefront: (_, lane) =>
          1 + all.findIndex(({ pieces }) => pieces.some(({ lanes }) => lanes.includes(lane))),
      };
      const worst = costs.reduce((a, b) => (b.wavefronts.length > a.wavefronts.length ? b : a));
      const which =
        extra > 0 && costs.length > 1 ? [`Take request ${costs.indexOf(worst) + 1}.`] : [];
      const key = legend([
        ["served", "A lane's word. Each row is a wavefront; ×4 is four lanes on one word"],
        ["extra", "+ A further wavefront, caused by a conflict"],
      ]);
      return {
        figures: [
          ...WarpRequest.requestCount(asked),
          figure(all.length, "wavefront"),
          [whole(extra), "caused by conflicts"],
        ],
        sentence: [...WarpRequest.remarks(asked), ...which, explain(worst, width)].join(" "),
        draw: (pixels) => [
          ...(all.length > 0
            ? [
                ...WarpRequest.eachRequest(asked, (i) =>
                  drawWavefronts(costs[i], followed, pixels),
                ),
                key,
              ]
            : []),
          WarpRequest.laneTables(asked, facts, pixels),
        ],
      };
    },
  });
})();
