// @ts-check
// Making elements. A string always becomes text, so nothing that a reader supplies can be markup.
"use strict";

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {(Node | string)[]} Children */

const Markup = (() => {
  /** @type {<E extends Element>(element: E, attributes: Attributes, children: Children) => E} */
  function filled(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
    element.append(...children);
    return element;
  }

  /**
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag
   * @param {Attributes} attributes
   * @param {Children} children
   */
  const html = (tag, attributes = {}, ...children) =>
    filled(document.createElement(tag), attributes, children);

  /** @type {(tag: string, attributes: Attributes, ...children: Children) => SVGElement} */
  const svg = (tag, attributes, ...children) =>
    filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

  /** @type {(width: number, height: number, alt: string, parts: Children) => SVGElement} */
  const picture = (width, height, alt, parts) =>
    svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}`, width, role: "img", "aria-label": alt },
      ...parts,
    );

  /** @type {(x: number, y: number, text: string, classes: string) => SVGElement} */
  const label = (x, y, text, classes) => svg("text", { x, y, class: classes }, text);

  /**
   * A key to a picture, from each swatch's class and its meaning.
   * @type {(entries: [string, string][]) => HTMLElement}
   */
  const legend = (entries) =>
    html(
      "div",
      { class: "key" },
      ...entries.map(([kind, text]) => html("span", {}, html("i", { class: kind }), text)),
    );

  /** @type {(value: number) => string} */
  const whole = (value) => value.toLocaleString("en-US");

  /** @type {(count: number, noun: string) => string} */
  const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

  /**
   * A count and what it counts, for the head of an answer.
   * @type {(count: number, noun: string, rest?: string) => [string, string]}
   */
  const figure = (count, noun, rest = "") => [
    whole(count),
    `${noun}${count === 1 ? "" : "s"} ${rest}`.trim(),
  ];

  /** @type {(items: (string | number)[]) => string} */
  const listed = (items) => new Intl.ListFormat("en-GB").format(items.map(String));

  /** @type {(fraction: number) => string} */
  const percent = (fraction) =>
    fraction.toLocaleString("en-US", { style: "percent", maximumSignificantDigits: 3 });

  return { html, svg, picture, label, legend, whole, counted, figure, listed, percent };
})();
