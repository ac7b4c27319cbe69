// Builds a book from results whose words look like HTML, Markdown, Doxygen, TeX and gnuplot.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, test } from "node:test";

import { closeBrowser, onPage, phone, sidewaysScroll } from "./support/browser.mjs";
import { isFull, read, root, scratchFolder } from "./support/project.mjs";

const scratch = scratchFolder();
const folder = path.join(scratch, "book");

const awkward = (word) =>
  `${word} </script><img id=planted src=x> "a" 'b' \`pwd\` @ref c @d \\(e\\) &lt; {{gpu}} end`;
const [gpu, note, claim] = ["Zgpu", "Znote", "Zclaim"].map(awkward);
const variant = `Zvariant <i id="planted"> 'b' \`pwd\` @d`;
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

/** The recorded file with those words in it. Each experiment's first variant gains a twin. */
function disguised(recorded) {
  const firstVariants = new Map();
  const lines = recorded.split(/\r?\n/).flatMap((line) => {
    if (line.startsWith("# gpu:")) return [`# gpu: ${gpu}`, `# note: ${note}`];
    if (line.startsWith("claim,")) {
      return line.replace(
        /^claim,("?)(.*?)\1(?=(,[^,]*){3}$)/,
        (_, __, sentence) => `claim,${quoted(`${claim} ${sentence}`)}`,
      );
    }
    const [, experiment, name, rest] = line.match(/^(\w+),(\w+),(.*,[-+.\de]+)$/) ?? [];
    if (experiment && !firstVariants.has(experiment)) firstVariants.set(experiment, name);
    const twinned = experiment && firstVariants.get(experiment) === name;
    return twinned ? [line, `${experiment},${quoted(variant)},${rest}`] : line;
  });
  return lines.join("\n");
}

describe("a reader's results stay text", () => {
  const slugs = [];
  let build;

  before(() => {
    const results = path.join(scratch, "results");
    fs.mkdirSync(results);
    for (const chapter of fs.readdirSync(path.join(root, "chapters"))) {
      const recorded = path.join(root, "chapters", chapter, "results/h100.csv");
      if (!fs.existsSync(recorded)) continue;
      slugs.push(chapter.replace(/^\d+-/, ""));
      fs.writeFileSync(path.join(results, `${slugs.at(-1)}.csv`), disguised(read(recorded)));
    }
    const options = ["--results", results, "--build-dir", scratch, "--no-install", "--keep-going"];
    build = spawnSync(path.join(root, "scripts/book"), options, { encoding: "utf8" });
  });
  after(closeBrowser);

  test("the book builds", () => {
    assert.equal(build.status, 0, build.stdout + build.stderr);
  });

  test("in the lessons, and at a glance", () =>
    onPage("index.html", { folder, width: phone }, async (page, visit) => {
      let variantsShown = 0;
      const lessons = slugs.filter((_, i) => isFull || i % 4 === 0);
      for (const name of [...lessons, "at_a_glance"]) {
        await visit(`${name}.html`);
        await page.$$eval("details:not(.source)", (all) => all.forEach((d) => (d.open = true)));
        const text = await page.locator("main").textContent();
        for (const words of name === "at_a_glance" ? [gpu, claim] : [gpu, claim, note]) {
          assert.ok(text.includes(words), `${name} lacks: ${words}`);
        }
        variantsShown += text.includes(variant);
        assert.equal(await page.locator("#planted").count(), 0, name);
        assert.equal(await sidewaysScroll(page), 0, name);
      }
      assert.ok(variantsShown > 0, "no table shows the variant");
    }));

  test("in search results", () =>
    onPage("index.html", { folder }, async (page) => {
      await page.getByRole("searchbox").fill("Zclaim");
      const first = await page.locator("#search-results a").first().textContent();
      assert.ok(first.includes(claim.slice(0, 50)), first);
      assert.equal(await page.locator("#planted").count(), 0);
    }));

  test("in the roofline explorer, which starts on the reader's GPU", () =>
    onPage("roofline.html", { folder }, async (page) => {
      const roofs = () => page.locator(".explorer .key span").allTextContents();
      assert.equal((await roofs())[0], `Your GPU: ${gpu}`);
      await page.locator('.explorer [name="gpu"]').selectOption("H100");
      assert.match((await roofs())[0], /^H100: NVIDIA/);
      assert.equal((await roofs())[1], `Your GPU: ${gpu}`);
      assert.equal(await page.locator("#planted").count(), 0);
    }));

  test("in the figures", () =>
    onPage("index.html", { folder }, async (page) => {
      const names = fs
        .readdirSync(path.join(folder, "figures"))
        .filter((name) => name.includes("-own"));
      const figures = await page.evaluate(
        (sources) =>
          sources.map((source) => {
            const svg = new DOMParser().parseFromString(source, "image/svg+xml");
            const faulty = svg.querySelector("parsererror, script, #planted") !== null;
            return { faulty, labels: [...svg.querySelectorAll("text")].map((e) => e.textContent) };
          }),
        names.map((name) => read(folder, "figures", name)),
      );
      assert.deepEqual(
        names.filter((_, i) => figures[i].faulty),
        [],
      );
      const labels = figures
        .flatMap((figure) => figure.labels)
        .filter((text) => text.includes("Zvariant"));
      assert.ok(labels.length > 0, "no figure shows the variant");
      for (const label of labels) assert.match(label, /<i id=.planted.> 'b' `pwd` @d/);
    }));
});
