// The word alignment, and the heat map of substitution weights.

import { grid, html, largest, precise, shade, svg } from "./draw.js";

const PART_SEPARATOR = "&&", MOST_LABELS = 14, MOST_CELLS = 40000;

const note = (text) => html("p", { class: "quiet" }, text);

export function drawAlignment(source, { tokens, links = [] }) {
  const target = tokens.split(" ");
  if (!links.length) return note("The rules of this translation have no word links.");
  if (source.length * target.length > MOST_CELLS) return note("The sentence is too long for a matrix.");
  const linked = new Set(links.map((link) => `${link.target} ${link.source}`));
  return grid(target, source, "Word alignment", (row, column, box) => linked.has(`${row} ${column}`)
    ? svg("rect", { ...box, class: "cell linked" }, svg("title", {}, `${source[column]} → ${target[row]}`))
    : svg("rect", { ...box, class: "cell" }));
}

// chooseLabels keeps the labels that the derivation uses, and then those with the most weight.
function chooseLabels(pairs, used, role) {
  const mass = new Map();
  for (const pair of pairs) mass.set(pair[role], (mass.get(pair[role]) ?? 0) + Math.abs(pair.weight));
  const ranked = new Set([...used.map((pair) => pair[role]), ...[...mass.keys()].sort((a, b) => mass.get(b) - mass.get(a))]);
  return { labels: [...ranked].slice(0, MOST_LABELS).sort(), total: ranked.size };
}

function drawPart({ match, mismatch, pairs }, used, heading) {
  const summary = `${heading}A match weighs ${precise(match)} and a mismatch ${precise(mismatch)}.`;
  if (!pairs.length) return [note(`${summary} No pair of labels has a weight of its own.`)];
  const key = ({ gap, filler }) => `${gap} ${filler}`, gapName = (gap) => gap || "(glue)";
  const weights = new Map(pairs.map((pair) => [key(pair), pair.weight])), outlined = new Set(used.map(key));
  const gaps = chooseLabels(pairs, used, "gap"), fillers = chooseLabels(pairs, used, "filler");
  const weightOf = (gap, filler) => weights.get(key({ gap, filler })) ?? 0;
  const strongest = largest(gaps.labels.flatMap((gap) => fillers.labels.map((filler) => Math.abs(weightOf(gap, filler)))));

  const figure = grid(gaps.labels.map(gapName), fillers.labels, "Substitution weights", (row, column, box) => {
    const gap = gaps.labels[row], filler = fillers.labels[column], weight = weightOf(gap, filler);
    const cell = svg("rect", { ...box, class: "cell" }, svg("title", {}, `${filler} into ${gapName(gap)}: ${precise(weight)}`));
    if (weight) cell.style.fill = shade(Math.sign(weight) * (0.08 + (0.92 * Math.abs(weight)) / strongest));
    const outline = { x: box.x + 2, y: box.y + 2, width: box.width - 4, height: box.height - 4, rx: 2, class: "used" };
    return outlined.has(key({ gap, filler })) ? [cell, svg("rect", outline)] : cell;
  });
  return [
    note(`Fillers across (${fillers.labels.length} of ${fillers.total}), gaps down (${gaps.labels.length} of ${gaps.total}). ` +
      `Blue is rewarded and red penalised, by up to ${precise(strongest)}; the derivation uses the outlined pairs. ${summary}`),
    html("div", { class: "figure" }, figure),
  ];
}

export function drawHeatMap(model, filled) {
  if (!model.labeled) return [note("This model's rules have no labels.")];
  if (model.match !== "soft") return [note(`Only soft matching weighs substitutions, and this model's is ${model.match}.`)];
  return model.substitutions.flatMap((weights, i) => {
    const part = (label) => label.split(PART_SEPARATOR)[i] ?? label;
    const used = [...filled.values()].map(({ gap, filler }) => ({ gap: part(gap), filler: part(filler) }));
    return drawPart(weights, used, model.substitutions.length > 1 ? `Part ${i + 1} of the labels. ` : "");
  });
}
