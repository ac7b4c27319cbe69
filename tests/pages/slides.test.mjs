// Every deck fits its slides, and a deck does in the browser what a lecturer needs.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";

import { accessibilityFaults, closeBrowser } from "./support/browser.mjs";
import { bookFolder, isFull, root, run, scratchFolder } from "./support/project.mjs";
import { layoutFaults, onDeck } from "./support/slides.mjs";

after(closeBrowser);

const slugs = fs.readdirSync(path.join(root, "chapters")).flatMap((n) => n.split(/^\d+-/).slice(1));
const onlyInFull = { skip: !isFull && "only in scripts/test --full" };

async function faultsOfEveryDeck(folder, query) {
  const faults = [];
  for (const slug of slugs) {
    await onDeck(slug, query, folder, async (page) => {
      faults.push(...(await page.evaluate(layoutFaults)).map((fault) => `${slug}, ${fault}`));
    });
  }
  return faults;
}

test("no slide overflows", async () => {
  assert.deepEqual(await faultsOfEveryDeck(bookFolder, ""), []);
});

test("no slide overflows in print", onlyInFull, async () => {
  assert.deepEqual(await faultsOfEveryDeck(bookFolder, "?print-pdf"), []);
});

test("no slide overflows on a card that disagrees with every claim", onlyInFull, async () => {
  const scratch = scratchFolder();
  const paths = ["scripts", "tests/scripts"].map((folder) => path.join(root, folder));
  const turn = `import pathlib, sys; sys.path += sys.argv[2:]; import turned_results
turned_results.write_turned(pathlib.Path(sys.argv[1]))`;
  run("python3", ["-c", turn, scratch, ...paths]);
  const options = ["--results", scratch, "--build-dir", scratch, "--no-install"];
  run(path.join(root, "scripts/book"), [...options, "--course", "slides"]);
  assert.deepEqual(await faultsOfEveryDeck(path.join(scratch, "book"), ""), []);
});

test("too much text, a long line of code and a squeezed picture are all found", () =>
  onDeck("aliasing", "", bookFolder, async (page) => {
    await page.evaluate(() => {
      document.querySelector(".plain-slide li").append(" word".repeat(400));
      document.querySelector(".line").append("x".repeat(200));
      document.querySelector(".picture").style.maxHeight = "200px";
    });
    const faults = (await page.evaluate(layoutFaults)).join("\n");
    for (const kind of [
      /body overflows .* bottom/,
      /listing overflows .* right/,
      /picture is too small/,
    ]) {
      assert.match(faults, kind);
    }
  }));

test("each press lights the next lines of a listing, with their caption alone", () =>
  onDeck("aliasing", "#/2", bookFolder, async (page) => {
    const lit = () =>
      page.$$eval(".present .line", (lines) =>
        lines
          .filter((l) => getComputedStyle(l).boxShadow !== "none")
          .map((l) => l.textContent.trim()),
      );
    assert.deepEqual(await lit(), []);
    await page.keyboard.press("ArrowRight");
    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await lit(), ["out[i] = 0;"]);
    assert.equal(await page.locator(".present .step:visible").count(), 1);
    assert.deepEqual(await accessibilityFaults(page, "section.present"), []);
  }));

test("an explorer on a slide is live, and typing in it turns no page", () =>
  onDeck("bank_conflicts", "", bookFolder, async (page) => {
    const index = await page.evaluate(() => {
      const at = Reveal.getSlides().findIndex((s) => s.querySelector('[data-explorer="banks"]'));
      Reveal.slide(at);
      return at;
    });
    const explorer = page.locator("section.present .explorer");
    await explorer.getByRole("button", { name: "Row", exact: true }).click();
    await explorer.getByLabel("Access", { exact: true }).fill("");
    await page.keyboard.type("tile[threadIdx.x][0 + 0]");
    assert.match(await explorer.locator(".figures").innerText(), /^32\s+wavefronts/);
    assert.equal(await page.evaluate(() => Reveal.getIndices().h), index);
  }));

test("the speaker's window shows the slide's notes, from disk", () =>
  onDeck("aliasing", "#/2", bookFolder, async (page) => {
    const [speaker] = await Promise.all([page.waitForEvent("popup"), page.keyboard.press("s")]);
    await speaker.getByText("how you would smooth a noisy signal").waitFor();
    assert.match(await speaker.locator(".speaker-controls-notes").innerText(), /code review/);
    await speaker.close();
  }));

test("a deck prints one page for each slide", () =>
  onDeck("aliasing", "?print-pdf", bookFolder, async (page) => {
    const pdf = (await page.pdf({ preferCSSPageSize: true })).toString("latin1");
    assert.equal(pdf.match(/\/Type \/Page\b/g).length, await page.locator(".slide").count());
  }));
