// Opens the book's pages from disk in Chromium, and notes whatever goes wrong in them.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

import { bookFolder, findProgram, read } from "./project.mjs";

export const desktop = 1280;
export const phone = 390;

const axeSource = read(createRequire(import.meta.url).resolve("axe-core/axe.min.js"));

let launching;

function launch() {
  const executablePath =
    process.env.CHROMIUM ||
    findProgram("chromium", "chromium-browser", "google-chrome", "google-chrome-stable");
  assert.ok(
    executablePath,
    "Chromium is not on the PATH. Install it, or set CHROMIUM to its path.",
  );
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
  return chromium.launch({ executablePath, args });
}

export async function closeBrowser() {
  await (await launching)?.close();
}

/**
 * A tab in a profile of its own. `visit(address)` loads a page of the book that `reset` last named.
 * `takeFaults()` gives the errors, failed requests and requests outside the book since it was last called.
 */
export async function openTab() {
  const browser = await (launching ??= launch());
  const page = await browser.newPage({
    reducedMotion: "reduce",
    offline: true,
    permissions: ["clipboard-read", "clipboard-write"],
  });
  page.setDefaultTimeout(60_000);
  let base;
  const faults = [];
  page.on("pageerror", (error) => faults.push(`script error: ${error.message}`));
  page.on("console", (line) => line.type() === "error" && faults.push(`console: ${line.text()}`));
  page.on("requestfailed", (request) => {
    // Leaving a page abandons whatever it was still loading.
    if (request.failure().errorText !== "net::ERR_ABORTED") faults.push(`failed: ${request.url()}`);
  });
  page.on("request", (request) => {
    const url = request.url();
    if (!url.startsWith(base) && !url.startsWith("data:")) faults.push(`outside the book: ${url}`);
  });

  async function reset({ width = desktop, theme = "light", folder = bookFolder }) {
    if (page.url().startsWith("file:")) await page.evaluate(() => localStorage.clear());
    await page.goto("about:blank");
    await page.setViewportSize({ width, height: 900 });
    await page.emulateMedia({ media: null, colorScheme: theme });
    base = `${pathToFileURL(path.resolve(folder))}/`;
    faults.length = 0;
  }

  async function visit(address) {
    await page.goto(new URL(address, base).href);
    await page.evaluate(() => window.MathJax && new Promise((done) => MathJax.Hub.Queue(done)));
  }
  return { page, reset, visit, takeFaults: () => faults.splice(0) };
}

let sharedTab;

/**
 * Runs `check(page, visit)` on a page of the book, which must show no fault meanwhile. A new tab
 * costs more than most tests, so they take turns with one.
 */
export async function onPage(address, view, check) {
  const { page, reset, visit, takeFaults } = await (sharedTab ??= openTab());
  await reset(view);
  await visit(address);
  await check(page, visit);
  assert.deepEqual(takeFaults(), []);
}

export const sidewaysScroll = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);

export const clipboardOf = (page) => page.evaluate(() => navigator.clipboard.readText());

/** What axe-core rates serious or critical within `context`, a line for each rule. */
export async function accessibilityFaults(page, context = "html") {
  await page.evaluate(axeSource);
  return page.evaluate(async (context) => {
    // This rule is slow, and what it finds is never rated serious.
    const rules = { region: { enabled: false } };
    const options = { resultTypes: ["violations"], preload: false, rules };
    const { violations } = await window.axe.run(context, options);
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(
        ({ id, nodes: [first, ...more] }) =>
          `${id}, and ${more.length} more: ${first.html.slice(0, 200)} ${first.failureSummary}`,
      );
  }, context);
}
