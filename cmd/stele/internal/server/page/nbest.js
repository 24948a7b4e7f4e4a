// The n-best list, with what each feature adds to each score.

import { decimal, html, largest, precise, shade, sum } from "./draw.js";

function contributions({ features }, weights) {
  return Object.entries(features).map(([name, value]) => {
    const weight = weights.get(name) ?? 0;
    return { name, value, weight, amount: value * weight };
  });
}

// family lets sparse features such as subst(NP,VP) share a column.
const family = (name) => name.replace(/\(.*/s, "(…)");

// breakable lets a long name wrap where its words join.
const breakable = (name) => name.split(/(?<=[a-z])(?=[A-Z])|(?<=_)/).flatMap((piece) => [piece, html("wbr")]);

const table = (heads, rows) => html("table", {}, html("thead", {}, html("tr", {}, heads)), html("tbody", {}, rows));

export function drawList(hypotheses, weights, choose) {
  const rows = hypotheses.map((h) => Map.groupBy(contributions(h, weights).filter((c) => c.amount), (c) => family(c.name)));
  const columns = [...new Set(rows.flatMap((row) => [...row.keys()]))].sort();
  const amount = (row, column) => sum((row.get(column) ?? []).map((c) => c.amount));
  const gain = (row, column) => amount(row, column) - amount(rows[0], column);
  const widest = largest(rows.flatMap((row) => columns.map((column) => Math.abs(gain(row, column)))));

  const cell = (row, column) => {
    const title = (row.get(column) ?? []).map((c) => `${c.name}: ${precise(c.value)} × ${precise(c.weight)}`).join("\n");
    const td = html("td", { title, class: "amount" }, row.has(column) ? decimal(amount(row, column)) : "");
    td.style.background = shade((0.45 * gain(row, column)) / widest);
    return td;
  };
  const heads = [html("th", {}, "#"), html("th", { class: "words" }, "Translation"), html("th", {}, "Score")];
  return table([...heads, ...columns.map((column) => html("th", {}, breakable(column)))], hypotheses.map((h, i) => {
    const tr = html("tr", {},
      html("td", {}, String(i + 1)),
      html("td", { class: "words" }, html("button", { dir: "auto" }, h.text)),
      html("td", { class: "total" }, decimal(h.score)),
      columns.map((column) => cell(rows[i], column)));
    tr.onclick = () => choose(i);
    return tr;
  }));
}

export function drawFeatures(hypothesis, weights) {
  const heads = [html("th", { class: "words" }, "Feature"), ...["Value", "Weight", "Contribution"].map((name) => html("th", {}, name))];
  const sorted = contributions(hypothesis, weights).sort((a, b) => Math.abs(b.amount) - Math.abs(a.amount));
  return table(heads, sorted.map((c) =>
    html("tr", {}, html("td", { class: "words" }, c.name), [c.value, c.weight, c.amount].map((number) => html("td", {}, precise(number))))));
}
