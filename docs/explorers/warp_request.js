// @ts-check
// What the banks and sectors explorers share: the fields that describe a warp's access, and the
// table of its lanes.
"use strict";

const WarpRequest = (() => {
  const { html, counted, whole } = Markup;
  const lanes = Array.from({ length: AccessCost.warpSize }, (_, lane) => lane);
  /** Below this width a row of 32 numbers cannot be read. */
  const narrowPixels = 600;
  const mostThreads = 1024;
  const mostDrawn = 4;
  const note =
    "The code follows the rules of C++. Besides CUDA's names there is “lane”, an int from 0 to 31. " +
    "An access may also be a bare index, such as 2 * lane.";

  /** @type {(code: string, index: string, block?: string) => Record<string, string>} */
  const preset = (code, index, block = "256") => ({
    code,
    index,
    block,
    warp: "0",
    blockIdx: "0",
    if: "",
  });

  /** @type {(first: Record<string, string>, ...more: Field[]) => Field[]} */
  const fields = (first, ...more) => [
    {
      name: "code",
      label: "Declarations",
      initial: first.code,
      placeholder: "none",
      kind: "lines",
    },
    { name: "index", label: "Access", initial: first.index, kind: "code" },
    {
      name: "width",
      label: "Element at that index",
      initial: "4",
      choices: [
        ["1", "char, 1 byte"],
        ["2", "half, 2 bytes"],
        ["4", "float, 4 bytes"],
        ["8", "double, 8 bytes"],
        ["16", "float4, 16 bytes"],
      ],
    },
    { name: "block", label: "Block's shape (x, y, z)", initial: first.block },
    { name: "warp", label: "Warp of the block", initial: "0" },
    {
      name: "if",
      label: "Only in lanes where",
      initial: "",
      placeholder: "all lanes",
      kind: "code",
      folded: true,
    },
    { name: "blockIdx", label: "blockIdx (x, y, z)", initial: "0", folded: true },
    ...more,
    {
      name: "follow",
      label: "Pick out",
      initial: "",
      choices: [["", "no lane"], ...lanes.map(laneChoice)],
      folded: true,
    },
  ];

  /** @type {(lane: number) => [string, string]} */
  const laneChoice = (lane) => [`${lane}`, `lane ${lane}`];

  /**
   * Up to three whole numbers, written as "32, 8", "32 × 8" or "dim3(32, 8)".
   * @type {(text: string, missing: number, example: string) => number[]}
   */
  function triple(text, missing, example) {
    const parts = text.replace(/^\s*(?:dim3)?\s*\((.*)\)\s*$/, "$1").split(/[,x×]/);
    if (parts.length > 3 || !parts.every((part) => /^\s*(0|[1-9]\d*)\s*$/.test(part))) {
      throw new InputError(`Type one, two or three whole numbers, such as ${example}.`);
    }
    return [...parts.map(Number), missing, missing].slice(0, 3);
  }

  /** @type {(controls: Record<string, Control>) => Launch} */
  function readLaunch(controls) {
    const blockDim = controls.block.read((text) => {
      const [x, y, z] = triple(text, 1, "32, 8");
      if (x * y * z >= 1 && x * y * z <= mostThreads && z <= 64) return [x, y, z];
      throw new InputError(`A block has 1 to ${mostThreads} threads in all, and z is at most 64.`);
    });
    const threads = blockDim[0] * blockDim[1] * blockDim[2];
    const warps = Math.ceil(threads / lanes.length);
    const why = `A block of ${counted(threads, "thread")} has ${counted(warps, "warp")}.`;
    const warp = controls.warp.number(0, warps - 1, "whole number", why);
    const blockIdx = controls.blockIdx.read((text) => {
      const [x, y, z] = triple(text, 0, "2, 1");
      if (x < 2 ** 31 - 1 && Math.max(y, z) < 65535) return [x, y, z];
      throw new InputError("A grid has at most 2147483647 blocks in x, and 65535 in y and in z.");
    });
    return { blockDim, blockIdx, warp };
  }

  /**
   * @param {Record<string, Control>} controls
   * @param {Memory} memory
   */
  function read(controls, memory) {
    const scope = new KernelScope(readLaunch(controls));
    controls.code.read((text) => Declarations.read(text, scope));
    const active = controls.if.read((text) => {
      const condition = Expression.parse(text.trim() ? text : "1", scope);
      return lanes.map((lane) => lane < scope.laneCount && condition.at(lane) !== 0n);
    });
    const access = controls.index.read((text) => {
      const value = Expression.parseValue(text, scope);
      controls.width.shown = value.kind === "number";
      return value.kind === "number"
        ? KernelAccess.ofIndex(value, Number(controls.width.value), active, memory)
        : KernelAccess.ofPlace(value, active, memory);
    });
    return { ...access, scope, followed: Number(controls.follow.value || -1) };
  }
  /** @typedef {ReturnType<typeof read>} Asked */

  /**
   * What the reader should know before the cost: a short warp, and how a struct is taken.
   * @type {(asked: Asked) => string[]}
   */
  function remarks({ type, width, requests, certain, scope }) {
    const sentences = [];
    if (scope.laneCount < lanes.length) {
      sentences.push(
        `The block ends within this warp, which has ${counted(scope.laneCount, "thread")}.`,
      );
    }
    if (type && requests.length > 1) {
      sentences.push(
        `One instruction moves 1, 2, 4, 8 or 16 aligned bytes, so the ${type.bytes} bytes of ` +
          `${type.name} take ${requests.length} requests of ${counted(width, "byte")}.`,
      );
    }
    if (!certain) {
      sentences.push("The compiler may cut this struct into other pieces: check its machine code.");
    }
    return sentences;
  }

  /**
   * The figure that counts the requests, if there are several.
   * @type {(asked: Asked) => Answer["figures"]}
   */
  const requestCount = ({ requests }) =>
    requests.length > 1 ? [[`${requests.length}`, "requests"]] : [];

  /**
   * A picture of each of the first few requests, under a heading if there are several.
   * @type {(asked: Asked, draw: (request: number) => Children) => Children}
   */
  function eachRequest({ requests, width }, draw) {
    if (requests.length === 1) return draw(0);
    /** @type {(text: string) => HTMLElement} */
    const caption = (text) => html("div", { class: "caption" }, text);
    const pictures = requests.slice(0, mostDrawn).flatMap((_, i) => {
      const bytes = width > 1 ? `bytes ${i * width} to ${(i + 1) * width - 1}` : `byte ${i}`;
      return [caption(`Request ${i + 1}: ${bytes} of each lane's struct`), ...draw(i)];
    });
    const more = requests.length - mostDrawn;
    return more > 0 ? [...pictures, caption(`And ${counted(more, "more request")}`)] : pictures;
  }

  /**
   * The first request, with a column for each lane, in as many tables as the width calls for.
   * @param {Asked} asked
   * @param {Record<string, (address: number, lane: number) => number>} facts The last rows.
   * @param {number} pixels
   */
  function laneTables({ type, requests, width, followed, scope }, facts, pixels) {
    const [addresses] = requests;
    /** @type {typeof facts} */
    const rows = {};
    const { blockDim, warp } = scope.launch;
    // In the first warp of a flat block, threadIdx.x would only repeat the lane.
    const shaped = warp > 0 || blockDim[1] * blockDim[2] > 1;
    [..."xyz"].forEach((axis, i) => {
      if (shaped && blockDim[i] > 1)
        rows[`threadIdx.${axis}`] = (_, lane) => scope.threadIdx(lane)[i];
    });
    const unit = type ? 1 : width;
    Object.assign(
      rows,
      { [type ? "Byte" : "Index"]: (/** @type {number} */ address) => address / unit },
      facts,
    );
    const digits = `${Math.max(...addresses.map(Number)) / unit}`.length;
    const columnPixels = Math.max(digits, 3) * 7.7 + 1;
    const columns = [16, 8, 4].find((count) => count * columnPixels <= pixels - 76) ?? 2;

    /** @type {(lane: number) => Attributes} */
    const marks = (lane) => ({
      class: lane === followed ? "followed" : addresses[lane] === null ? "idle" : "",
      "data-sets": `follow=${lane}`,
    });
    /** @type {(name: string, cells: Children) => HTMLElement} */
    const row = (name, cells) => html("tr", {}, html("th", { scope: "row" }, name), ...cells);

    /** @param {number[]} some */
    function table(some) {
      const head = some.map((lane) => html("th", { scope: "col", ...marks(lane) }, whole(lane)));
      const body = Object.entries(rows).map(([name, fact]) => {
        const cells = some.map((lane) => {
          const address = addresses[lane];
          return html("td", marks(lane), address === null ? "–" : `${fact(address, lane)}`);
        });
        return row(name, cells);
      });
      return html("table", { class: "lanes" }, html("tbody", {}, row("Lane", head), ...body));
    }
    const firsts = lanes.filter((lane) => lane % columns === 0);
    return html(
      "div",
      {},
      requests.length > 1 ? html("div", { class: "caption" }, "Request 1, lane by lane") : "",
      ...firsts.map((first) => table(lanes.slice(first, first + columns))),
    );
  }

  return {
    narrowPixels,
    note,
    preset,
    fields,
    read,
    remarks,
    requestCount,
    eachRequest,
    laneTables,
  };
})();
