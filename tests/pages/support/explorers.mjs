// Opens an explorer in its lesson.
import { onPage } from "./browser.mjs";

const lessons = {
  banks: "bank_conflicts",
  sectors: "coalescing",
  occupancy: "occupancy",
  roofline: "roofline",
  mask: "divergence",
  reduction: "reduction",
  scan: "scan",
  tiles: "sgemm",
};

/** Runs `check` with the means to work one explorer, opened with `query` in its URL. */
export const withExplorer = (name, { query = "", ...view }, check) =>
  onPage(`${lessons[name]}.html${query}`, view, (page, visit) => {
    const frame = page.locator(`#${name}-explorer`);
    const button = (text) => frame.getByRole("button", { name: text, exact: true });
    return check({
      page,
      visit,
      frame,
      button,
      field: (field) => frame.locator(`[name="${field}"]`),
      figures: () => frame.locator(".figures b").allTextContents(),
      sentence: () => frame.locator(".sentence").textContent(),
      message: (field) => frame.locator(`#${name}-${field}-message`).textContent(),
      values: () => frame.locator("[name]").evaluateAll((all) => all.map(({ value }) => value)),
      unfold: () => frame.locator(".more").evaluate((more) => (more.open = true)),
      choose: (preset) => button(preset).click(),
    });
  });
