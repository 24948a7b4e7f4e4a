// Shows what a node or a cell means, to a pointer, a finger and the keyboard alike.

import { html } from "./draw.js";

const ITEM = "[data-detail]";

/** @typedef {HTMLElement | SVGElement} Item */

/** @type {(event: Event) => Item | null} */
const itemOf = (event) => /** @type {Element} */ (event.target).closest(ITEM);

/**
 * neighbour returns where an arrow key leads: along a table's rows and columns, or else to the item before or after.
 * @type {(items: Item[], item: Item, key: string) => Item | undefined}
 */
function neighbour(items, item, key) {
  const row = item.closest("tr")?.querySelectorAll(ITEM).length ?? 1;
  const steps = new Map([["ArrowLeft", -1], ["ArrowRight", 1], ["ArrowUp", -row], ["ArrowDown", row]]);
  return items[items.indexOf(item) + (steps.get(key) ?? NaN)];
}

/**
 * explained puts a figure in a scrolling frame, above a line that gives the data-detail of the item last
 * pointed at, touched or focused. The items are one stop of the Tab key, and the arrow keys move among them.
 * @type {(figure: Element, hint: string) => HTMLElement[]}
 */
export function explained(figure, hint) {
  const frame = html("div", { class: "figure", tabindex: -1 }, figure); // or Firefox makes it a stop of its own
  const detail = html("p", { class: "detail", "aria-live": "polite", "data-hint": hint });
  const items = /** @type {Item[]} */ ([...figure.querySelectorAll(ITEM)]);
  let tabStop = items[0];
  for (const item of items) item.tabIndex = item === tabStop ? 0 : -1;

  frame.addEventListener("pointerover", (event) => {
    detail.textContent = itemOf(event)?.dataset.detail ?? detail.textContent;
  });
  frame.addEventListener("click", (event) => itemOf(event)?.focus());
  frame.addEventListener("focusin", (event) => {
    const item = itemOf(event);
    if (!item) return;
    tabStop.tabIndex = -1;
    tabStop = item;
    tabStop.tabIndex = 0;
    detail.textContent = item.dataset.detail ?? "";
  });
  frame.addEventListener("keydown", (event) => {
    const item = itemOf(event);
    const next = item && neighbour(items, item, event.key);
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  return [frame, detail];
}
