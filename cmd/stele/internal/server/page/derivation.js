// The synchronous derivation: the source tree, the target tree upside down, and the word links between them.

import { html, largest, sum, svg, textWidth } from "./draw.js";

const GOAL = "GOAL", COPIED = "OOV";
const STEP = 38, PILL = 20, LINKS = 76, MARGIN = 14, WORD_SIZE = 15, LABEL_SIZE = 12;

// substitutions maps each filler in a tree to its gap's label, which is empty
// under glue, and to whether the two match. Glue and copied words do neither.
export function substitutions(tree, labeled, found = new Map()) {
  for (const gap of tree.source.filter((element) => element.gap)) {
    const filler = tree.children[gap.gap - 1], glued = tree.label === GOAL;
    const compared = labeled && !glued && filler.label !== COPIED;
    const kind = !compared ? "neutral" : gap.label === filler.label ? "match" : "mismatch";
    if (gap.label !== GOAL) found.set(filler, { gap: glued ? "" : gap.label, filler: filler.label, kind });
    substitutions(filler, labeled, found);
  }
  return found;
}

export function drawLegend(filled, labeled) {
  if (!labeled) return [];
  const count = (kind) => [...filled.values()].filter((s) => s.kind === kind).length;
  return [["match", "matching"], ["mismatch", "mismatching (gap ≠ filler)"], ["neutral", "glued or copied"]]
    .map(([kind, name]) => html("span", { class: kind }, `${count(kind)} ${name}`));
}

function ruleText(tree) {
  const side = (elements) => elements.map((e) => (e.gap ? `[${e.label},${e.gap}]` : e.word)).join(" ");
  return `${tree.label} → ${side(tree.source)}  |  ${side(tree.target)}`;
}

// measure gives each word and node a column of its own. A chain of glue rules becomes one node.
function measure(tree, side, filled) {
  const parts = tree[side].flatMap((element) => {
    if (!element.gap) return { text: element.word, width: textWidth(element.word, WORD_SIZE) + 20, level: 0 };
    const part = measure(tree.children[element.gap - 1], side, filled);
    return part.tree.label === GOAL ? part.parts : part;
  });
  const { gap, kind = "neutral" } = filled.get(tree) ?? {};
  const text = kind === "mismatch" ? `${gap} ≠ ${tree.label}` : tree.label;
  const pill = textWidth(text, LABEL_SIZE) + 18, inner = sum(parts.map((part) => part.width));
  return { tree, parts, text, kind, pill, inner, width: Math.max(pill + 10, inner), level: 1 + largest(parts.map((part) => part.level)) };
}

function place(node, left) {
  node.x = left + node.width / 2;
  if (!node.parts?.length) return;
  let next = node.x - node.inner / 2;
  for (const part of node.parts) {
    place(part, next);
    next += part.width;
  }
  const middle = (node.parts[0].x + node.parts.at(-1).x) / 2, room = (node.width - node.pill - 10) / 2;
  const above = node.parts.find((part) => Math.abs(part.x - middle) < PILL)?.x ?? middle; // spares a branch a tiny jog
  node.x = Math.min(Math.max(above, node.x - room), node.x + room);
}

// drawSide draws a tree that grows up (-1) or down (1) from its line of words, and returns where those lie.
function drawSide(figure, root, baseline, direction, twins) {
  const y = (node) => baseline + direction * node.level * STEP, words = [];
  const label = (node, size) => svg("text", { x: node.x, y: y(node), "font-size": size, "text-anchor": "middle" }, node.text);
  (function draw(node) {
    if (!node.tree) {
      words.push(node.x);
      figure.append(svg("g", { class: "word" }, label(node, WORD_SIZE)));
      return;
    }
    const from = y(node) - (direction * PILL) / 2, fork = from - (direction * (STEP - PILL)) / 2;
    for (const part of node.parts) {
      figure.append(svg("path", { class: "branch", d: `M${node.x} ${from}V${fork}H${part.x}V${y(part) + (direction * PILL) / 2}` }));
      draw(part);
    }
    const pill = svg("g", { class: `node ${node.kind}` },
      svg("title", {}, ruleText(node.tree)),
      svg("rect", { x: node.x - node.pill / 2, y: y(node) - PILL / 2, width: node.pill, height: PILL, rx: PILL / 2 }),
      label(node, LABEL_SIZE));
    twins.set(node.tree, [...(twins.get(node.tree) ?? []), pill]);
    pill.onpointerenter = pill.onpointerleave = (event) =>
      twins.get(node.tree).forEach((twin) => twin.classList.toggle("lit", event.type === "pointerenter"));
    figure.append(pill);
  })(root);
  return words;
}

export function drawDerivation({ tree, links = [] }, filled) {
  if (!tree) return html("p", { class: "quiet" }, "This sentence has no derivation.");
  const source = measure(tree, "source", filled), target = measure(tree, "target", filled);
  const width = Math.max(source.width, target.width) + 2 * MARGIN;
  const upper = MARGIN + source.level * STEP, lower = upper + LINKS, height = lower + target.level * STEP + MARGIN;
  for (const root of [source, target]) place(root, (width - root.width) / 2);

  const figure = svg("svg", { width, height, role: "img", "aria-label": "Derivation" }), twins = new Map();
  const above = drawSide(figure, source, upper, -1, twins), below = drawSide(figure, target, lower, 1, twins);
  for (const link of links) {
    const from = above[link.source], to = below[link.target], middle = upper + LINKS / 2;
    figure.append(svg("path", { class: "link", d: `M${from} ${upper + 12}C${from} ${middle} ${to} ${middle} ${to} ${lower - 12}` }));
  }
  return figure;
}
