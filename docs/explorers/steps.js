// @ts-check
// Explorers that go a step at a time. The step is a field like any other, so a link keeps it.
"use strict";

/**
 * @typedef {object} Stepping
 * @property {string[]} restartOn The fields that make another sequence of steps.
 * @property {(controls: Record<string, Control>) => {last: number, at: (step: number) => Answer}} run
 */

const Steps = (() => {
  const { html } = Markup;

  /**
   * Sets a field as if the reader had.
   * @type {(control: Control, value: number) => void}
   */
  function enter(control, value) {
    control.value = `${value}`;
    control.input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /**
   * Puts Back and Next round the step's slider. Gives a function that tells them the last step.
   * @type {(step: Control, restartOn: Control[]) => (last: number) => void}
   */
  function addButtons(step, restartOn) {
    let last = 0;
    const now = () => Math.min(Math.max(parseInt(step.value) || 0, 0), last);
    /** @type {(name: string, move: number) => HTMLElement} */
    function button(name, move) {
      const element = html("button", { type: "button", class: name.toLowerCase() }, name);
      element.addEventListener("click", () => {
        const wanted = `${Math.min(Math.max(now() + move, 0), last)}`;
        if (wanted !== step.value) enter(step, Number(wanted));
      });
      return element;
    }
    const [back, next] = [button("Back", -1), button("Next", 1)];
    const count = html("span", { class: "count" });
    step.element.classList.add("stepper");
    step.input.setAttribute("inputmode", "numeric");
    step.input.after(count, back, next);

    // These run before the explorer's own listeners, which then find the step at 0.
    const restart = () => (step.value = "0");
    for (const { element } of restartOn) element.addEventListener("input", restart);
    step.element
      .closest(".explorer")
      ?.addEventListener(
        "click",
        ({ target }) => target instanceof Element && target.closest(".presets button") && restart(),
        { capture: true },
      );

    return (newLast) => {
      last = newLast;
      count.textContent = `of ${last}`;
      step.slider?.setAttribute("max", `${last}`);
      step.moveSlider();
      // A button that is really disabled would drop the keyboard's focus.
      back.setAttribute("aria-disabled", String(step.value === "0"));
      next.setAttribute("aria-disabled", String(step.value === `${last}`));
    };
  }

  /** @param {Omit<ExplorerPlan, "answer"> & Stepping} plan */
  function mount({ restartOn, run, ...plan }) {
    /** @type {WeakMap<Control, (last: number) => void>} */
    const steppers = new WeakMap();
    Explorer.mount({
      ...plan,
      fields: [
        ...plan.fields,
        { name: "step", label: "Step", initial: "0", slider: { min: 0, max: 1, step: 1 } },
      ],
      answer(controls) {
        const { step } = controls;
        const restarting = restartOn.map((name) => controls[name]);
        const setLast = steppers.get(step) ?? addButtons(step, restarting);
        steppers.set(step, setLast);
        const { last, at } = run(controls);
        setLast(last);
        return at(step.number(0, last, "whole number"));
      },
    });
  }

  /** @type {(values: number[], name: (value: number) => string) => [string, string][]} */
  const choices = (values, name) => values.map((value) => [`${value}`, name(value)]);

  /** @type {(count: number) => number[]} */
  const upTo = (count) => [...Array(count).keys()];

  return { mount, enter, choices, upTo };
})();
