// What all the figures are made of. Strings only ever become text nodes and attribute values.

/**
 * @typedef {Record<string, string | number>} Attributes
 * @typedef {Node | string | (Node | string)[]} Content
 */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Content[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children.flat());
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Content[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Content[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string, content: Content) => void} */
export const show = (id, content) => byId(id).replaceChildren(...[content].flat());

/** @type {(text: string) => HTMLElement} */
export const note = (text) => html("p", { class: "quiet" }, text);

/** @type {(heads: HTMLElement[], rows: HTMLElement[]) => HTMLElement} */
export const table = (heads, rows) => html("table", {}, html("thead", {}, html("tr", {}, heads)), html("tbody", {}, rows));

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @type {(text: string, size: number) => number} */
export function textWidth(text, size) {
  ruler.font = `${size}px system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

/** @type {(numbers: number[]) => number} */
export const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** @type {(numbers: number[]) => number} */
export const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), 0);

/** @type {(number: number) => string} */
export const decimal = (number) => number.toFixed(2).replace(/^-([0.]*)$/, "$1").replace("-", "−");

/** @type {(number: number) => string} */
export const precise = (number) => String(Number(number.toPrecision(4))).replace("-", "−");

/**
 * shade is blue for a share above 0 and red for one below, and strongest at ±1.
 * @type {(share: number) => string}
 */
export function shade(share) {
  const strength = Math.round(100 * Math.min(Math.abs(share) || 0, 1));
  return `color-mix(in srgb, var(${share > 0 ? "--accent" : "--loss"}) ${strength}%, transparent)`;
}
