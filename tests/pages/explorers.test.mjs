// Drives each explorer in its lesson.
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
import { patterns } from "./support/patterns.mjs";
import { read } from "./support/project.mjs";

/** Types each measured pattern into the explorer as an expression, and compares the first figure. */
async function checkMeasuredPatterns(frame, space) {
  const some = patterns.filter((pattern) => pattern.space === space);
  const settings = some.map(({ addresses, width, access }) => ({
    index:
      addresses.map((address, lane) => `lane == ${lane} ? ${address / width} : `).join("") + "-1",
    if: `0b${addresses
      .map((address) => Number(address !== null))
      .reverse()
      .join("")} >> lane & 1`,
    width,
    ...(space === "shared" && { access }),
  }));
  const shown = await frame.evaluate((element, settings) => {
    // Chromium warns of a page whose URL changes hundreds of times in a row.
    history.replaceState = () => {};
    // Only the text is wanted, and laying out each answer would take most of the time.
    element.hidden = true;
    return settings.map((values) => {
      for (const name in values) element.querySelector(`[name="${name}"]`).value = values[name];
      element.querySelector("input").dispatchEvent(new Event("input", { bubbles: true }));
      return element.querySelector(".message:not(:empty), .figures b").textContent;
    });
  }, settings);
  some.forEach(({ name, cost }, i) => assert.equal(shown[i], `${cost}`, name));
}

/** Playwright hears of a new address a little late, so the page itself is asked. */
const addressOf = (page) => page.evaluate(() => location.href);

describe("explorers", () => {
  after(closeBrowser);

  test("banks: the presets, the width, the direction and idle lanes", () =>
    withExplorer("banks", {}, async ({ frame, field, figures, sentence, choose, unfold }) => {
      const costs = {
        "16 by 16 block": 2,
        Row: 1,
        "Padded column": 1,
        "Swizzled column": 1,
        Broadcast: 1,
        "Row of float4": 4,
        Column: 32,
      };
      for (const [preset, cost] of Object.entries(costs)) {
        await choose(preset);
        assert.equal((await figures())[0], `${cost}`, preset);
      }
      assert.match(await sentence(), /Bank 0 is asked for 32 different words by lanes 0 to 31/);
      assert.equal(await frame.locator(".piece.extra").count(), 31);

      await field("warp").fill("5");
      await unfold();
      await field("if").fill("lane % 4 == 0");
      assert.deepEqual(await figures(), ["8", "7"]);
      assert.match(await sentence(), /Bank 5 .* by lanes 0, 4, 8 and so on to 28/);
      assert.equal(await frame.locator("th.idle").count(), 24);
      await frame.locator(".piece").nth(2).click();
      assert.equal(await field("follow").inputValue(), "8");
      assert.deepEqual(await frame.locator("table .followed").allTextContents(), [
        "8",
        "8",
        "5",
        "1044",
        "5",
        "3",
      ]);
      await field("if").fill("0");
      assert.match(await sentence(), /No lane takes part/);

      await field("if").fill("");
      assert.equal(await field("width").isVisible(), false);
      await field("index").fill("lane / 2");
      await field("width").selectOption("8");
      assert.deepEqual(await figures(), ["1", "0"]);
      await field("access").selectOption("store");
      assert.deepEqual(await figures(), ["2", "0"]);
    }));

  test("banks: shows the profiler's count for each measured pattern", () =>
    withExplorer("banks", {}, ({ frame }) => checkMeasuredPatterns(frame, "shared")));

  test("banks: a faulty expression gets a message in place, until it is mended", () =>
    withExplorer(
      "banks",
      { width: phone },
      async ({ page, frame, field, figures, message, unfold }) => {
        await unfold();
        for (const [text, expected] of [
          ["tile[threadIdx.x + 1][0];", /In lane 31 this index is 32, which is outside the array/],
          ["lane - 1", /In lane 0 the index is -1, which is before the start/],
          ["threadIdx.x - 1", /4294967295, which is beyond the 227 KiB/],
          ["1 << lane * 2", /In lane 8 the index is 65536/],
          ["<img src=x onerror=alert(1)>", /Expected a number/],
          ["x".repeat(900), /is unknown/],
          ["(".repeat(5000), /The most is 1000/],
          ["32 / lane", /In lane 0, this divides by zero/],
        ]) {
          await field("index").fill(text);
          assert.match(await message("index"), expected);
          assert.equal(await field("index").getAttribute("aria-invalid"), "true");
          assert.equal(await frame.locator(".result[inert]").count(), 1);
          assert.equal(await sidewaysScroll(page), 0);
        }
        assert.equal(await frame.locator("mark").textContent(), "/");
        assert.deepEqual(await accessibilityFaults(page, ".explorer"), []);
        await field("if").fill("lane >");
        assert.match(await message("if"), /at the end/);
        // The lane that would divide by zero is now idle.
        await field("if").fill("lane > 0");
        assert.equal(
          await frame.locator(".message:not(:empty), [aria-invalid], [inert]").count(),
          0,
        );
        assert.deepEqual(await figures(), ["1", "0"]);
      },
    ));

  test("sectors: the bytes fetched and used", () =>
    withExplorer("sectors", {}, async ({ frame, figures, choose }) => {
      for (const [preset, ...expected] of [
        ["Consecutive", "4", "128", "128", "100%"],
        ["Offset by 1", "5", "160", "128", "80%"],
        ["Reversed", "4", "128", "128", "100%"],
        ["Stride 2", "8", "256", "128", "50%"],
        ["Column", "32", "1,024", "128", "12.5%"],
        ["One address", "1", "32", "4", "12.5%"],
        ["float4", "16", "512", "512", "100%"],
        ["One member", "12", "384", "128", "33.3%"],
      ]) {
        await choose(preset);
        assert.deepEqual(await figures(), expected, preset);
        assert.equal(`${await frame.locator("rect.waste").count()}`, expected[0], preset);
      }
    }));

  test("sectors: a whole struct of 12 bytes takes three requests", () =>
    withExplorer("sectors", {}, async ({ frame, field, figures, sentence, choose }) => {
      await choose("Whole struct");
      assert.deepEqual(await figures(), ["3", "36", "1,152", "384", "33.3%"]);
      assert.match(await sentence(), /take 3 requests of 4 bytes.*only 12 different sectors/);
      assert.equal(await frame.locator("rect.waste").count(), 36);
      assert.equal(await field("code").evaluate((box) => box.scrollHeight - box.clientHeight), 0);
      await field("code").fill("struct alignas(16) Point { float x, y, z; } *p;\nint i = lane;");
      assert.deepEqual(await figures(), ["16", "512", "512", "100%"]);
      assert.match(await sentence(), /4 bytes of padding/);
    }));

  test("sectors: a block's shape, its last warp, and faults in each box", () =>
    withExplorer(
      "sectors",
      {},
      async ({ page, frame, field, figures, sentence, message, choose }) => {
        await choose("Consecutive");
        await field("block").fill("dim3(40)");
        await field("warp").fill("1");
        assert.deepEqual(await figures(), ["1", "32", "32", "100%"]);
        assert.match(await sentence(), /this warp, which has 8 threads/);
        await field("block").fill("4 × 8");
        assert.match(await message("warp"), /from 0 to 0. A block of 32 threads has 1 warp/);
        for (const text of ["", "0", "33, 32", "1,1,65", "1,1,1,1", "-1", "2.5", "0x20"]) {
          await field("block").fill(text);
          assert.notEqual(await message("block"), "", text);
        }
        await choose("Consecutive");
        await field("code").fill("int n = 4;\nflaot* in;\nint i = 0;");
        assert.equal(await frame.locator("samp").textContent(), "flaot* in;");
        assert.deepEqual(await accessibilityFaults(page, ".explorer"), []);
      },
    ));

  test("sectors: a folded setting is in sight when it shapes the answer", async () => {
    await withExplorer("sectors", {}, async ({ field }) => {
      assert.equal(await field("if").isVisible(), false);
    });
    await withExplorer("sectors", { query: "?sectors.if=lane<8" }, async ({ field, figures }) => {
      assert.equal(await field("if").isVisible(), true);
      assert.equal(await field("index").inputValue(), "lane + 1");
      assert.equal((await figures())[0], "2");
    });
  });

  test("banks: on a phone, every lane of a conflict is labelled", () =>
    withExplorer("banks", { width: phone }, async ({ frame, field }) => {
      for (const stride of [32, 16, 8, 2, 1]) {
        await field("index").fill(`${stride} * lane + 21`);
        const labels = (await frame.locator(".piece text").allTextContents()).map(Number);
        assert.deepEqual(
          labels.sort((a, b) => a - b),
          [...Array(32).keys()],
          `stride ${stride}`,
        );
      }
    }));

  test("sectors: shows the profiler's count for each measured pattern", () =>
    withExplorer("sectors", {}, ({ frame }) => checkMeasuredPatterns(frame, "global")));

  test("occupancy: the limit that binds, and what would lift it", () =>
    withExplorer("occupancy", {}, async ({ frame, field, figures, sentence, message, choose }) => {
      async function enter(capability, needs) {
        await field("cc").selectOption(capability);
        for (const [name, value] of Object.entries(needs)) await field(name).fill(`${value}`);
      }
      const binding = () => frame.locator("tr.binds").allTextContents();

      await enter("8.0", { threads: 224, registers: 92, shared: 0 });
      assert.deepEqual(await figures(), ["21.9%", "2", "14"]);
      assert.equal(await sentence(), "Limited by registers. At 80 registers, 3 blocks would fit.");
      assert.match((await binding()).join("|"), /^Registers[^|]*2 blocks ◂ binds$/);
      assert.equal(await frame.locator(".slots .served").count(), 14);

      await enter("8.6", { threads: 128, registers: 32, shared: 16384 });
      assert.deepEqual(await figures(), ["41.7%", "5", "20"]);
      assert.equal(
        await sentence(),
        "Limited by shared memory. At 16,000 bytes, 6 blocks would fit.",
      );

      await choose("Tiny blocks");
      assert.match(await sentence(), /Limited by block slots/);
      await choose("Too large to launch");
      assert.match(await sentence(), /The launch fails.*At 64 registers, 1 block would fit/);

      for (const text of ["0", "-32", "1e2", "1,000", "32.5", ""]) {
        await field("threads").fill(text);
        assert.match(await message("threads"), /whole number from 1 to/, text);
      }
      await field("threads").fill("1025");
      assert.match(await sentence(), /The launch fails. A block may have at most 1,024 threads/);

      await enter("9.0", { threads: 64, shared: 98304 });
      assert.equal((await figures())[1], "2");
      await field("cc").selectOption("7.5");
      assert.deepEqual(await figures(), ["0%", "0", "0"]);
      assert.match(
        await sentence(),
        /The launch fails.* 98,304 bytes of shared memory.* 7.5 allows it at most 65,536/,
      );
      assert.equal(await frame.locator("[aria-invalid], [inert]").count(), 0);
      await field("cc").selectOption("9.0");
      assert.equal((await figures())[1], "2");
    }));

  test("roofline: places a kernel under the recorded roof", () =>
    withExplorer("roofline", {}, async ({ frame, field, figures, sentence, message, choose }) => {
      const results = read("chapters/03-roofline/results/h100.csv");
      const recorded = (name) => Number(results.match(`summary,,,${name},(.*)`)[1]);
      const threeFigures = (value) => `${Number(value.toPrecision(3))}`;
      await field("gpu").selectOption("H100");

      await choose("Triad");
      const slope = recorded("triad_gb_per_s") / 1000;
      assert.deepEqual((await figures()).slice(0, 2), ["0.167", threeFigures(slope / 6)]);
      assert.match(await sentence(), /memory is the limit/);
      const fastestMs = 1.2 / slope;
      await field("ms").fill(`${2 * fastestMs}`);
      assert.equal((await figures())[3], "50%");
      const heightOf = async (kind) =>
        Number(await frame.locator(`circle.${kind}`).getAttribute("cy"));
      assert.ok((await heightOf("reached")) > (await heightOf("here")));
      await field("ms").fill(`${fastestMs / 2}`);
      assert.match(await sentence(), /above the roof/);

      await choose("Matrix product, full reuse");
      assert.deepEqual((await figures()).slice(0, 2), [
        "667",
        threeFigures(recorded("fp32_tflop_per_s")),
      ]);
      assert.match(await sentence(), /arithmetic is the limit/);
      for (const text of ["-1", "NaN", "1e999", "0x10", "1,5"]) {
        await field("bytes").fill(text);
        assert.match(await message("bytes"), /Type a number from/, text);
      }
    }));

  test("roofline: a copy has a bound, and the book's streaming kernels are at the roof", () =>
    withExplorer("roofline", {}, async ({ field, figures, sentence, message, choose }) => {
      for (const gpu of ["H100", "H200"]) {
        const results = read(`chapters/03-roofline/results/${gpu.toLowerCase()}.csv`);
        const recorded = (row) => results.match(`${row},(.*)`)[1].trim();
        await field("gpu").selectOption(gpu);
        const kernels = { Copy: "copy", "Vector add": "add", Triad: "triad", "Dot product": "dot" };
        for (const [preset, kernel] of Object.entries(kernels)) {
          await choose(preset);
          await field("elements").fill(recorded("summary,,,elements"));
          await field("ms").fill(recorded(`stream,${kernel},,median_ms`));
          assert.match(await sentence(), /is at the roof\.$/, `${kernel} on the ${gpu}`);
        }
      }
      await choose("Copy");
      await field("gpu").selectOption("T4 data sheet");
      assert.deepEqual(await figures(), ["0", "320", "2.5 ms"]);
      await field("bytes").fill("0");
      assert.match(await message("bytes"), /With no FLOP/);
      await field("flops").fill("81");
      assert.deepEqual(await figures(), ["∞", "8.1", "1 ms"]);
    }));

  test("roofline: any card by its figures, kept in the link", () =>
    withExplorer("roofline", {}, async ({ page, visit, frame, field, figures, choose }) => {
      assert.equal(await field("gbps").isVisible(), false);
      await choose("32-tap filter");
      await field("gpu").selectOption("other");
      await field("gbps").fill("250");
      await field("tflops").fill("1.6");
      const link = await addressOf(page);
      await page.goto("about:blank");
      await visit(link);
      assert.deepEqual(await figures(), ["8", "1.6", "4 ms"]);
      assert.match(await frame.locator(".roofs").textContent(), /250 GB.* 1.6 TFLOP.*your figures/);
    }));

  test("roofline: each card has its own line, and a label lies by its own line alone", () =>
    withExplorer("roofline", {}, async ({ page, frame, field }) => {
      const cards = await field("gpu").evaluate((list) => [...list].map(({ value }) => value));
      let labelsSeen = 0;
      for (const width of [phone, desktop]) {
        await page.setViewportSize({ width, height: 900 });
        for (const card of cards) {
          await field("gpu").selectOption(card);
          const { drawn, keyed, gaps } = await frame.evaluate((element) => {
            const lines = (within) => [
              ...element.querySelectorAll(`${within} :is(.curve, .other-roof)`),
            ];
            const dashes = (within) =>
              lines(within)
                .map((line) => getComputedStyle(line).strokeDasharray)
                .sort();
            const gaps = [...element.querySelectorAll("text.of-roof")].map((text) => {
              const { x, y, width, height } = text.getBoundingClientRect();
              const distance = (line) =>
                Math.min(
                  ...Array.from({ length: Math.ceil(line.getTotalLength() / 4) }, (_, i) => {
                    const at = line.getPointAtLength(4 * i).matrixTransform(line.getScreenCTM());
                    return Math.hypot(at.x - x - width / 2, at.y - y - height / 2);
                  }),
                );
              const all = lines("[role=img]").map(distance);
              return { own: all.pop(), others: Math.min(...all) };
            });
            return { drawn: dashes("[role=img]"), keyed: dashes(".roofs"), gaps };
          });
          assert.equal(new Set(drawn).size, drawn.length, card);
          assert.deepEqual(keyed, drawn, card);
          for (const { own, others } of gaps) assert.ok(own < others + 0.5, `${card} at ${width}`);
          labelsSeen += gaps.length;
          const source = { H100: "measured", H200: "measured", other: "your figures" }[card];
          assert.match(
            await frame.locator(".roofs small").first().textContent(),
            new RegExp(source ?? "data sheet"),
          );
        }
      }
      assert.ok(labelsSeen > 2 * cards.length);
    }));

  for (const name of ["banks", "sectors", "occupancy", "roofline"]) {
    test(`${name}: the screen follows the address through Back and Forward`, () =>
      withExplorer(name, {}, async ({ page, frame, figures, values }) => {
        const state = async () => [await addressOf(page), await figures(), await values()];
        const states = [await state()];
        for (const preset of [0, 3]) {
          await page.evaluate((preset) => (location.hash = `place${preset}`), preset);
          await frame.locator(".presets button").nth(preset).click();
          states.push(await state());
        }
        assert.notDeepEqual(states[1].slice(1), states[2].slice(1));
        for (const [move, expected] of [
          ["goBack", 1],
          ["goBack", 0],
          ["goForward", 1],
          ["goForward", 2],
        ]) {
          await page[move]();
          assert.deepEqual(await state(), states[expected], `${move} to ${expected}`);
        }
      }));
  }

  test("a change of address that the browser refuses is made later", () =>
    withExplorer("occupancy", {}, async ({ page, field }) => {
      await page.evaluate(() => {
        history.replaceState({ ofTheTheme: 1 }, "");
        history.replaceState = () => delete history.replaceState;
      });
      await field("threads").fill("96");
      await page.waitForURL(/occupancy\.threads=96/);
      assert.deepEqual(await page.evaluate(() => history.state), { ofTheTheme: 1 });
    }));

  // From the frame's first button: Tab to a preset and press it, then on to a field and change it.
  const keyboardWork = {
    banks: ["Column", "block", "8", ["8", "7"]],
    sectors: ["Stride 2", "index", "0", ["1", "32", "4", "12.5%"]],
    occupancy: ["Light kernel", "Registers in a thread, slider", "ArrowRight", ["75%", "6", "48"]],
    roofline: ["Triad", "bytes", "4", ["0.5"]],
  };
  for (const [name, [preset, target, key, expected]] of Object.entries(keyboardWork)) {
    test(`${name}: works from the keyboard, and its link restores it`, () =>
      withExplorer(
        name,
        { query: "?course=7#sources" },
        async ({ page, visit, frame, figures, values }) => {
          const focused = () =>
            page.evaluate(() => {
              const { ariaLabel, name, textContent } = document.activeElement;
              return ariaLabel || name || textContent;
            });
          async function tabTo(wanted) {
            for (let presses = 0; (await focused()) !== wanted; ++presses) {
              assert.ok(presses < 15, `Tab never reaches ${wanted}`);
              await page.keyboard.press("Tab");
            }
          }
          const copy = frame.getByRole("button", { name: "Copy link" });
          await copy.focus();
          await tabTo(preset);
          await page.keyboard.press("Enter");
          await tabTo(target);
          await page.keyboard.press(key);
          const state = [await figures(), await values()];
          assert.deepEqual(state[0].slice(0, expected.length), expected);

          assert.match(page.url(), new RegExp(`\\?course=7&${name}\\..*#sources$`));
          await copy.press("Space");
          await frame.getByText("Copied").waitFor();
          const link = await clipboardOf(page);
          assert.equal(link, page.url().replace("#sources", `#${name}-explorer`));
          await page.goto("about:blank");
          await visit(link);
          assert.deepEqual([await figures(), await values()], state);
          await page.waitForFunction(
            (element) => Math.abs(element.getBoundingClientRect().top) < innerHeight / 2,
            await frame.elementHandle(),
          );
        },
      ));
  }

  for (const [name, list, box] of [
    ["banks", "width", "index"],
    ["sectors", "follow", "if"],
    ["occupancy", "cc", "threads"],
    ["roofline", "gpu", "flops"],
  ]) {
    const query = `?${name}.${list}=<b>99&${name}.__proto__=1&${name}.${box}=%E0%A4%`;
    test(`${name}: a damaged link gets messages in place`, () =>
      withExplorer(
        name,
        { query, width: phone, theme: "dark" },
        async ({ page, frame, message }) => {
          assert.match(
            await frame.getByRole("alert").textContent(),
            new RegExp(`“${list}=<b>99” and “__proto__=1”`),
          );
          assert.notEqual(await message(box), "");
          assert.deepEqual(await accessibilityFaults(page, ".explorer"), []);
          await frame.locator(".presets button").first().click();
          assert.equal(await frame.locator(".link-notice:not(:empty), [inert]").count(), 0);
          assert.doesNotMatch(page.url(), /proto|99&/);
        },
      ));
  }

  for (const [name, extreme] of [
    ["banks", "?banks.index=lane*1792&banks.follow=31"],
    ["sectors", "?sectors.index=lane*34359738367&sectors.width=1"],
    ["sectors", "?sectors.code=struct+S{char+a[64];}*p&sectors.index=p[lane*499999999ll]"],
    ["occupancy", "?occupancy.threads=999999999&occupancy.shared=999999999"],
    ["occupancy", "?occupancy.shared=999999999"],
    ["roofline", "?roofline.gpu=other&roofline.gbps=1&roofline.tflops=1e6&roofline.flops=0"],
    ["roofline", "?roofline.gpu=other&roofline.gbps=1e6&roofline.tflops=0.001&roofline.bytes=0"],
    ["occupancy", "?occupancy.threads=1&occupancy.registers=255&occupancy.shared=232448"],
    [
      "roofline",
      "?roofline.flops=1e15&roofline.bytes=0.001&roofline.elements=1e15&roofline.ms=0.0001",
    ],
  ]) {
    test(`${name}: ${extreme} and every preset stay inside the frame at both widths`, () =>
      withExplorer(name, { query: extreme }, async ({ page, frame }) => {
        for (const width of [phone, desktop]) {
          await page.setViewportSize({ width, height: 900 });
          const outside = await frame.evaluate(async (element) => {
            for (let frames = 0; frames < 3; ++frames) await new Promise(requestAnimationFrame);
            const found = [];
            for (const preset of [null, ...element.querySelectorAll(".presets button")]) {
              preset?.click();
              const { left, right } = element.getBoundingClientRect();
              for (const part of element.querySelectorAll(".result *")) {
                const box = part.getBoundingClientRect();
                const cramped = part.matches("td") && part.scrollWidth > part.clientWidth;
                const shrunk = part.matches("tr") && box.width < 0.9 * (right - left);
                if (cramped || shrunk || (box.width && (box.left < left || box.right > right)))
                  found.push(part.outerHTML.slice(0, 99));
              }
              if (/NaN|undefined|Infinity|aria-invalid/.test(element.innerHTML))
                found.push(element.textContent);
            }
            return found;
          });
          assert.deepEqual(outside, [], `at ${width} pixels`);
        }
      }));
  }
});
