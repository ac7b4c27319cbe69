// What must be true of every page: lessons, docs and reference.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, test } from "node:test";

import {
  accessibilityFaults,
  closeBrowser,
  desktop,
  openTab,
  phone,
  sidewaysScroll,
} from "./support/browser.mjs";
import { bookFolder, isFull, pagesOf, read } from "./support/project.mjs";

const pages = pagesOf(bookFolder);

test("every link within the book leads to a file, and to a place in it", () => {
  const valuesOf = (html, names) =>
    [...html.matchAll(new RegExp(`<[^<>]*?\\s(?:${names})="([^"]*)"`, "g"))].map(
      (match) => match[1],
    );
  const texts = new Map(pages.map((name) => [name, read(bookFolder, name)]));
  const places = new Map(pages.map((name) => [name, new Set(valuesOf(texts.get(name), "id"))]));
  const index = JSON.parse(read(bookFolder, "search_index.js").replace(/^[^{]*|;\s*$/g, ""));
  const links = [
    ...pages.flatMap((name) => valuesOf(texts.get(name), "href|src").map((link) => [name, link])),
    ...index.sections.map(({ url }) => ["search_index.js", url]),
  ];
  const broken = links.filter(([from, link]) => {
    if (/^https?:/.test(link)) return false;
    const [address, place] = link.split("#");
    const file = address.split("?")[0] || from;
    return place ? !places.get(file)?.has(place) : !fs.existsSync(path.join(bookFolder, file));
  });
  assert.ok(links.length > pages.length);
  const terms = links.flatMap(([, link]) => link.match(/(?<=^glossary\.html#)term_.*/) ?? []);
  assert.deepEqual(
    terms.filter((term) => !index.glossary[term]?.meaning),
    [],
  );
  assert.deepEqual(
    broken.map((pair) => pair.join(" -> ")),
    [],
  );
});

/** Runs in the page. */
function contentFaults() {
  const faults = [];
  const note = (what, elements) =>
    faults.push(...[...elements].map((e) => `${what}: ${e.outerHTML.slice(0, 150)}`));
  const all = (selector) => [...document.querySelectorAll(selector)];
  note(
    "broken image",
    all("img").filter((image) => image.naturalWidth === 0),
  );
  note("no alternative text", all('figure img:is(:not([alt]), [alt=""])'));
  note("empty explorer", all(".explorer:not(:has(svg))"));
  note("faulty formula", all(".MathJax_Error, .noError, .merror"));
  if (all("h1").length !== 1) faults.push(`${all("h1").length} titles`);

  const prose = document.querySelector("main").cloneNode(true);
  for (const code of prose.querySelectorAll("code, pre, script, .fragment")) code.remove();
  const leftOver = prose.textContent.match(
    /.{0,30}(\{\{|:::|\*\*\w|zz(piece|block)\d|\\[([]|[@\\](ref|snippet|f\$)).{0,30}/,
  );
  return leftOver ? [...faults, `markup left in the text: ${leftOver[0]}`] : faults;
}

/** Runs in the page. What scrolls sideways must say so, and nothing else may. */
async function cueFaults() {
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  const hasCue = (e) =>
    ["::before", "::after"].some((part) => getComputedStyle(e, part).content.includes("Scroll"));
  const scrolls = (e) =>
    e.scrollWidth > e.clientWidth + 1 && /auto|scroll/.test(getComputedStyle(e).overflowX);
  return [...document.querySelectorAll("main :not(.explorer *, .fragment *, svg *)")]
    .filter((e) => (scrolls(e) ? !hasCue(e) : e.matches(".too-wide")))
    .map((e) => `wrong cue for scrolling: ${e.outerHTML.slice(0, 150)}`);
}

// Contrast is most of axe-core's work, and a long listing only repeats the colours of its start.
const audited = { exclude: [".fragment > .line:nth-child(n + 25)"] };

// Doxygen makes the reference's pages from a few templates. Short of --full, the largest of each
// kind stands for the rest. Any other page is a kind of its own.
const kindOf = (name) =>
  name.match(/-members|_source|^(class|struct)measured|_8(hpp|cuh)(?=\.html)/g)?.join() ?? name;
const sizeOf = (name) => fs.statSync(path.join(bookFolder, name)).size;
const largestFirst = [...pages].sort((a, b) => sizeOf(b) - sizeOf(a));
const visited = pages.filter(
  (name) => isFull || name === largestFirst.find((other) => kindOf(other) === kindOf(name)),
);

// Short of --full, the pages take the two views in turn. An audit costs more than the rest of a
// page's test, so then only half of each view's pages get one.
const pagesAt = (view) =>
  visited.filter((_, index) => isFull || index % 2 === (view.width === phone ? 1 : 0));

describe("every page", { concurrency: true }, () => {
  after(closeBrowser);
  for (const view of [
    { width: desktop, theme: "light" },
    { width: phone, theme: "dark" },
  ]) {
    describe(`at ${view.width} pixels, ${view.theme}`, { concurrency: 1 }, () => {
      let tab;
      before(async () => {
        tab = await openTab();
        await tab.reset(view);
      });
      for (const [index, name] of pagesAt(view).entries()) {
        test(name, async () => {
          const { page, visit, takeFaults } = tab;
          await visit(name);
          const unfold = (selector) =>
            page.$$eval(selector, (folded) => folded.forEach((details) => (details.open = true)));
          await unfold("details:not(.source)");
          const faults = [
            ...(await page.evaluate(contentFaults)),
            ...(isFull || index % 2 === 0 ? await accessibilityFaults(page, audited) : []),
          ];
          await unfold("details");
          if (view.width === phone) faults.push(...(await page.evaluate(cueFaults)));
          const excess = await sidewaysScroll(page);
          if (excess > 0) faults.push(`scrolls sideways by ${excess} pixels`);
          assert.deepEqual([...faults, ...takeFaults()], []);
        });
      }
    });
  }
});
