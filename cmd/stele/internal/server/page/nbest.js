// The n-best list, with what each feature adds to each score.

/** @import { Hypothesis, Model } from "./api.js" */

import { markDifferences } from "./diff.js";
import { direction } from "./direction.js";
import { decimal, html, largest, precise, shade, sum, table } from "./draw.js";
import { explained } from "./explain.js";

/**
 * @typedef {{name: string, value: number, weight: number, amount: number}} Contribution
 * @typedef {Map<string, Contribution[]>} Row A hypothesis's contributions, by column.
 */

/** @type {(hypothesis: Hypothesis, model: Model) => Contribution[]} */
function contributions({ features }, { weights }) {
  return Object.entries(features).map(([name, value]) => {
    const weight = Object.hasOwn(weights, name) ? weights[name] : 0;
    return { name, value, weight, amount: value * weight };
  });
}

/**
 * family lets sparse features such as subst(NP,VP) share a column.
 * @type {(name: string) => string}
 */
const family = (name) => name.replace(/\(.*/s, "(…)");

/**
 * breakable lets a long name wrap where its words join.
 * @type {(name: string) => (string | HTMLElement)[]}
 */
const breakable = (name) => name.split(/(?<=[a-z])(?=[A-Z])|(?<=_)/).flatMap((piece) => [piece, html("wbr")]);

/** @type {(row: Row, column: string) => number} */
const amount = (row, column) => sum((row.get(column) ?? []).map((c) => c.amount));

/** @type {(row: Row, column: string, share: number) => HTMLElement} */
function drawAmount(row, column, share) {
  const products = (row.get(column) ?? []).map((c) => `${c.name}: ${precise(c.value)} × ${precise(c.weight)}`);
  const cell = html("td", { "data-detail": products.join(";  ") || `${column}: 0` }, row.has(column) ? decimal(amount(row, column)) : "");
  cell.style.background = shade(0.45 * share);
  return cell;
}

/** @type {(hypotheses: Hypothesis[], model: Model, choose: (index: number) => void) => HTMLElement[]} */
export function drawList(hypotheses, model, choose) {
  const rows = hypotheses.map((h) => Map.groupBy(contributions(h, model).filter((c) => c.amount), (c) => family(c.name)));
  const columns = [...new Set(rows.flatMap((row) => [...row.keys()]))].sort();
  /** @type {(row: Row, column: string) => number} */
  const gain = (row, column) => amount(row, column) - amount(rows[0], column);
  const widest = largest(rows.flatMap((row) => columns.map((column) => Math.abs(gain(row, column)))));

  const heads = [html("th", {}, "#"), html("th", { class: "words" }, "Translation"), html("th", {}, "Score")];
  const list = table([...heads, ...columns.map((column) => html("th", {}, breakable(column)))], hypotheses.map((h, i) => {
    const words = html("button", { dir: direction(h.text, model.languages.target) }, markDifferences(h.text, hypotheses[0].text));
    const tr = html("tr", {},
      html("td", {}, String(i + 1)),
      html("td", { class: "words" }, words),
      html("td", { class: "total" }, decimal(h.score)),
      columns.map((column) => drawAmount(rows[i], column, gain(rows[i], column) / widest)));
    tr.onclick = () => choose(i);
    return tr;
  }));
  return explained(list, "Choose a cell for its value and weight.");
}

/** @type {(hypothesis: Hypothesis, model: Model) => HTMLElement} */
export function drawFeatures(hypothesis, model) {
  const heads = [html("th", { class: "words" }, "Feature"), ...["Value", "Weight", "Contribution"].map((name) => html("th", {}, name))];
  const sorted = contributions(hypothesis, model).sort((a, b) => Math.abs(b.amount) - Math.abs(a.amount));
  return table(heads, sorted.map((c) =>
    html("tr", {}, html("td", { class: "words" }, c.name), [c.value, c.weight, c.amount].map((number) => html("td", {}, precise(number))))));
}
