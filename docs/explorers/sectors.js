// @ts-check
// The sectors explorer: what one request to global memory fetches, and how much of that it uses.
"use strict";

(() => {
  const { counted, figure, legend, percent, whole } = Markup;
  const { sectorBytes } = AccessCost;
  const lineBytes = 128;
  const memory = { bytes: 2 ** 40, name: "the 1 TiB that this explorer covers", shared: false };

  /** @type {(sectors: number, used: number) => string} */
  function explain(sectors, used) {
    if (sectors === 0) return "No lane takes part, so nothing is fetched.";
    const fewest = Math.ceil(used / sectorBytes);
    if (used === sectors * sectorBytes) return "Every byte that is fetched is used.";
    if (sectors === fewest) {
      return `A sector is fetched whole, so ${counted(used, "byte")} cannot be had for less.`;
    }
    return `Side by side and aligned, the same ${used} bytes would fit in ${counted(fewest, "sector")}.`;
  }

  /** @type {(addresses: WarpAddresses, width: number, followed: number, pixels: number) => Children} */
  function drawSectors(addresses, width, followed, pixels) {
    const elements = AccessCost.pieces(addresses, width);
    const fetched = new Set(AccessCost.sectors(addresses).map(({ address }) => address));
    // On a phone a row is half a line, which leaves room for the lanes' numbers.
    const rowBytes = pixels < WarpRequest.narrowPixels && width < 8 ? lineBytes / 2 : lineBytes;
    const starts = AccessCost.pieces(addresses, rowBytes).map(({ address }) => address);
    const rows = starts
      .sort((a, b) => a - b)
      .map((start, i) => ({
        label: `${i > 0 && start - starts[i - 1] > rowBytes ? "… " : ""}${start}`,
        cellClass: (/** @type {number} */ offset) =>
          fetched.has(start + offset) ? "waste" : "empty",
        pieces: elements.map(({ address, lanes }) => ({ address: address - start, lanes })),
        pieceClass: "",
      }));
    const plan = {
      rows,
      from: 0,
      to: rowBytes,
      cellBytes: sectorBytes,
      pieceBytes: width,
      cellHeading: (/** @type {number} */ offset) => `+${offset} to ${offset + sectorBytes - 1}`,
      corner: "byte",
      followed,
      alt: `The bytes that are used in ${counted(fetched.size, "sector")}. The table below has the same facts.`,
    };
    return [ByteRows.draw(plan, pixels)];
  }

  const { preset } = WarpRequest;
  const thread = "int i = blockIdx.x * blockDim.x + threadIdx.x;";
  const floats = `const float* in;\n${thread}`;
  const matrix = "const float* in;\nint width = 1024;";
  const points = `struct Point { float x, y, z; };\nconst Point* p;\n${thread}`;
  const presets = {
    Consecutive: preset(floats, "in[i]"),
    "Offset by 1": preset(floats, "in[i + 1]"),
    Reversed: preset(floats, "in[255 - i]"),
    "Stride 2": preset(floats, "in[2 * i]"),
    "Stride 8": preset(floats, "in[8 * i]"),
    Column: preset(matrix, "in[threadIdx.x * width + threadIdx.y]", "32, 8"),
    "One address": preset(floats, "in[0]"),
    float4: preset(`const float4* v;\n${thread}`, "v[i]"),
    "One member": preset(points, "p[i].x"),
    "Whole struct": preset(points, "p[i]"),
  };

  Explorer.mount({
    name: "sectors",
    title: "Sectors explorer",
    fields: WarpRequest.fields(presets["Offset by 1"]),
    presets,
    linkDefaults: { code: "", index: "lane + 1", block: "32" },
    note:
      `${WarpRequest.note} Each array is aligned as cudaMalloc aligns it. These are the sectors ` +
      "that a load asks for; a cache may hold some of them. The rule was checked against the " +
      "profiler on an H100, and on no other GPU.",

    answer(controls) {
      const asked = WarpRequest.read(controls, memory);
      const { type, requests, width, followed } = asked;
      const sectors = requests.flatMap(AccessCost.sectors).length;
      const distinct = AccessCost.sectors(requests.flat()).length;
      const used = AccessCost.pieces(requests.flat(), width).length * width;
      const fetched = sectors * sectorBytes;
      const sentences = WarpRequest.remarks(asked);
      sentences.push(
        distinct < sectors
          ? `Between them they touch only ${counted(distinct, "different sector")}, so a cache ` +
              "may serve the repeats."
          : explain(sectors, used),
      );
      if (type && sectors > 0 && type.dataBytes < type.bytes) {
        sentences.push(
          `The bytes used include each struct's ${counted(type.bytes - type.dataBytes, "byte")} of padding.`,
        );
      }
      const facts = {
        Sector: (/** @type {number} */ address) => Math.floor(address / sectorBytes),
      };
      const key = legend([
        ["served", "Used, by that lane; ×4 is four lanes"],
        ["waste", "Fetched and not used"],
        ["empty", "Not fetched; … skips whole rows of these"],
      ]);
      return {
        figures: [
          ...WarpRequest.requestCount(asked),
          figure(sectors, "sector"),
          [whole(fetched), "bytes fetched"],
          figure(used, "byte", "used"),
          [sectors ? percent(used / fetched) : "–", "efficiency"],
        ],
        sentence: sentences.join(" "),
        draw: (pixels) => [
          ...(sectors > 0
            ? [
                ...WarpRequest.eachRequest(asked, (i) =>
                  drawSectors(requests[i], width, followed, pixels),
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
