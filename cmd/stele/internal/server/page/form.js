// The fields that the user fills in.

/** @import { Language, Model, Pair } from "./api.js" */

import { direction } from "./direction.js";
import { byId, html, show } from "./draw.js";

/** @type {(id: "text" | "glossary" | "nbest" | "pair" | "key") => HTMLInputElement} */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * keep makes a field outlast a reload, though not its tab.
 * @type {(kept: HTMLInputElement) => void}
 */
export function keep(kept) {
  try {
    const value = sessionStorage.getItem(kept.id);
    const possible = !(kept instanceof HTMLSelectElement) || [...kept.options].some((option) => option.value === value);
    if (value !== null && possible) kept.value = value;
    kept.addEventListener("input", () => sessionStorage.setItem(kept.id, kept.value));
  } catch {
    // The browser is set to store nothing.
  }
}

/** @type {(languages: Language[]) => void} */
export function offerPairs(languages) {
  const names = new Map(languages.map(({ code, name }) => [code, name]));
  const options = languages.flatMap(({ code: source, name, targets }) =>
    targets.map((target) => html("option", { value: JSON.stringify({ source, target }) }, `${name} → ${names.get(target)}`)));
  show("pair", options);
  field("pair").hidden = options.length < 2;
  keep(field("pair"));
}

/**
 * chosenPair has empty codes for a lone model, which may have none.
 * @type {() => Pair}
 */
export const chosenPair = () => (field("pair").hidden ? { source: "", target: "" } : JSON.parse(field("pair").value));

/** @type {(model: Model | undefined) => void} */
export function orientText(model) {
  field("text").dir = direction(field("text").value, model?.languages.source ?? "");
}

/**
 * listLength returns the length of the n-best list, and corrects the field if the server would refuse what it says.
 * @type {(model: Model) => number}
 */
export function listLength({ limits }) {
  const most = Math.min(limits["max-nbest"], limits["max-hypotheses"]);
  const length = Math.min(Math.max(Math.round(field("nbest").valueAsNumber) || 1, 1), most);
  field("nbest").max = String(most);
  field("nbest").valueAsNumber = length;
  return length;
}
