// The word alignment, and the heat map of substitution weights.

/** @import { Hypothesis, Model, PairWeight, SubstitutionWeights } from "./api.js" */

import { isolated } from "./direction.js";
import { html, largest, note, precise, shade, table } from "./draw.js";
import { explained } from "./explain.js";

/** @typedef {{gap: string, filler: string}} LabelPair */

const PART_SEPARATOR = "&&", USUAL_LABELS = 14, MOST_CELLS = 40000;

/**
 * matrix draws a table whose heads stay in view while it scrolls.
 * @type {(rows: string[], columns: string[], hint: string, cell: (row: number, column: number) => HTMLElement) => HTMLElement[]}
 */
function matrix(rows, columns, hint, cell) {
  const heads = [html("th"), ...columns.map((name) => html("th", { scope: "col" }, html("span", {}, name)))];
  const figure = table(heads, rows.map((name, row) =>
    html("tr", {}, html("th", { scope: "row" }, html("span", {}, name)), columns.map((_, column) => cell(row, column)))));
  figure.className = "matrix";
  return explained(figure, hint);
}

/** @type {(source: string[], hypothesis: Hypothesis) => HTMLElement[]} */
export function drawAlignment(source, { tokens, links = [] }) {
  const target = tokens.split(" ");
  if (!links.length) return [note("The rules of this translation have no word links.")];
  if (source.length * target.length > MOST_CELLS) return [note("The sentence is too long for a matrix.")];
  const linked = new Set(links.map((link) => `${link.target} ${link.source}`));
  return matrix(target, source, "Choose a cell for its words.", (row, column) => {
    const from = isolated(source[column]), to = isolated(target[row]);
    return linked.has(`${row} ${column}`)
      ? html("td", { class: "linked", "data-detail": `${from} → ${to}` })
      : html("td", { "data-detail": `${from} is not linked to ${to}` });
  });
}

/**
 * chooseLabels keeps every label that the derivation uses, and fills up with those that have the most weight.
 * @type {(pairs: PairWeight[], used: LabelPair[], role: keyof LabelPair) => {labels: string[], total: number}}
 */
function chooseLabels(pairs, used, role) {
  const mass = new Map();
  for (const pair of pairs) mass.set(pair[role], (mass.get(pair[role]) ?? 0) + Math.abs(pair.weight));
  const needed = new Set(used.map((pair) => pair[role]));
  const ranked = new Set([...needed, ...[...mass.keys()].sort((a, b) => mass.get(b) - mass.get(a))]);
  return { labels: [...ranked].slice(0, Math.max(USUAL_LABELS, needed.size)).sort(), total: ranked.size };
}

/** @type {(pair: LabelPair) => string} */
const key = ({ gap, filler }) => `${gap} ${filler}`;

/** @type {(gap: string) => string} */
const gapName = (gap) => gap || "(glue)";

/** @type {(weights: SubstitutionWeights, used: LabelPair[], heading: string) => HTMLElement[]} */
function drawPart({ match, mismatch, pairs }, used, heading) {
  const summary = `${heading}A match weighs ${precise(match)} and a mismatch ${precise(mismatch)}.`;
  if (!pairs.length) return [note(`${summary} No pair of labels has a weight of its own.`)];
  const weights = new Map(pairs.map((pair) => [key(pair), pair.weight])), outlined = new Set(used.map(key));
  const gaps = chooseLabels(pairs, used, "gap"), fillers = chooseLabels(pairs, used, "filler");
  const strongest = largest(gaps.labels.flatMap((gap) => fillers.labels.map((filler) => Math.abs(weights.get(key({ gap, filler })) ?? 0))));

  const figure = matrix(gaps.labels.map(gapName), fillers.labels, "Choose a cell for its weight.", (row, column) => {
    const pair = { gap: gaps.labels[row], filler: fillers.labels[column] }, weight = weights.get(key(pair)) ?? 0;
    const cell = html("td", { "data-detail": `${pair.filler} into ${gapName(pair.gap)}: ${precise(weight)}` });
    if (weight) cell.style.background = shade(Math.sign(weight) * (0.08 + (0.92 * Math.abs(weight)) / strongest));
    cell.classList.toggle("used", outlined.has(key(pair)));
    return cell;
  });
  return [
    note(`Fillers across (${fillers.labels.length} of ${fillers.total}), gaps down (${gaps.labels.length} of ${gaps.total}). ` +
      `Blue is rewarded and red penalised, by up to ${precise(strongest)}; the derivation uses the outlined pairs. ${summary}`),
    ...figure,
  ];
}

/** @type {(model: Model, used: LabelPair[]) => HTMLElement[]} */
export function drawHeatMap(model, used) {
  if (!model.labeled) return [note("This model's rules have no labels.")];
  if (model.match !== "soft") return [note(`Only soft matching weighs substitutions, and this model's is ${model.match}.`)];
  return model.substitutions.flatMap((weights, i) => {
    /** @type {(label: string) => string} */
    const part = (label) => label.split(PART_SEPARATOR)[i] ?? label;
    const usedParts = used.map(({ gap, filler }) => ({ gap: part(gap), filler: part(filler) }));
    return drawPart(weights, usedParts, model.substitutions.length > 1 ? `Part ${i + 1} of the labels. ` : "");
  });
}
