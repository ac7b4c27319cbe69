// @ts-check
// What print.css cannot do to make a page a handout. It is all undone after printing.
"use strict";

(() => {
  /** @type {HTMLDetailsElement[]} */
  let toggled = [];
  /** Whether answers and hints are printed. If no button has said, those that are open are. */
  let withAnswers = /** @type {boolean | undefined} */ (undefined);

  /**
   * An explorer's settings in words, since its picture is printed without its controls.
   * @param {Element} explorer
   */
  function settingsOf(explorer) {
    const settings = [...explorer.querySelectorAll("label")].flatMap((label) => {
      const { control } = label;
      if (!control || control.closest("[hidden]") || !("value" in control)) return [];
      const value = control.querySelector("option:checked")?.textContent ?? control.value;
      return value ? [`${label.textContent}: ${value}`] : [];
    });
    const textContent = settings.join(" · ");
    return Object.assign(document.createElement("div"), { className: "on-paper", textContent });
  }

  function restore() {
    for (const fold of toggled.splice(0)) fold.open = !fold.open;
    for (const added of document.querySelectorAll(".on-paper")) added.remove();
  }

  addEventListener("beforeprint", () => {
    restore();
    toggled = [...document.querySelectorAll("details")].filter((fold) => {
      if (fold.matches(".answer")) return fold.open !== (withAnswers ?? fold.open);
      return fold.matches(".optional:not([open])"); // These are part of the lesson.
    });
    for (const fold of toggled) fold.open = !fold.open;
    for (const explorer of document.querySelectorAll(".explorer")) {
      explorer.firstElementChild?.after(settingsOf(explorer));
    }
  });
  addEventListener("afterprint", () => {
    restore();
    withAnswers = undefined;
  });

  if (document.querySelector("details.answer")) {
    const choice = Object.assign(document.createElement("div"), { className: "print-choice" });
    for (const wanted of [false, true]) {
      const textContent = `Print ${wanted ? "with" : "without"} answers`;
      const button = Object.assign(document.createElement("button"), {
        type: "button",
        textContent,
      });
      button.addEventListener("click", () => {
        withAnswers = wanted;
        print();
      });
      choice.append(button);
    }
    document.querySelector("main div.contents")?.append(choice);
  }

  for (const link of document.querySelectorAll('main a[href^="http"]')) {
    link.classList.toggle("is-address", link.textContent?.trim() === link.getAttribute("href"));
  }
})();
