// The synchronous derivation: the source tree, the target tree upside down, and the word links between them.

/** @import { Hypothesis, Pair, Part, Tree } from "./api.js" */

import { isolated } from "./direction.js";
import { html, largest, note, sum, svg, textWidth } from "./draw.js";
import { explained } from "./explain.js";

/**
 * @typedef {{gap: string, filler: string, kind: "match" | "mismatch" | "neutral" | "term" | "learnt"}} Substitution
 * @typedef {Map<Tree, Substitution>} Filled
 * @typedef {object} Box A word, or a node with what is under it, as it is laid out.
 * @property {Tree} [tree] Absent for a word.
 * @property {Box[]} parts
 * @property {string} text
 * @property {string} kind
 * @property {number} pill The width of a node's own outline.
 * @property {number} width
 * @property {number} level The height above the words, in steps.
 * @property {number} x
 */

const GOAL = "GOAL", COPIED = "OOV", LEARNT = "LEARNT";
const CLASS_TOKEN = /⟨[^⟩]+⟩/; // such as ⟨number⟩
const STEP = 38, PILL = 20, LINKS = 76, MARGIN = 14, WORD_SIZE = 15, LABEL_SIZE = 12;

/** @type {(tree: Tree, gap: Part) => Tree} */
const fillerOf = (tree, { gap = 0 }) => /** @type {Tree[]} */ (tree.children)[gap - 1];

/**
 * isTerm tells a glossary's rule from one that copies a word, which has the same label.
 * @type {(tree: Tree, terms: Pair[]) => boolean}
 */
function isTerm(tree, terms) {
  /** @type {(text: string) => string} */
  const letters = (text) => text.normalize().toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const [source, target] = [tree.source, tree.target].map((side) => side.map((part) => part.word ?? "").join(""));
  const known = source.split(CLASS_TOKEN).map(letters);
  // A number or a mark that is merely copied has no letters to tell it by.
  if (tree.label !== COPIED || (source === target && !known.join(""))) return false;
  const pattern = new RegExp(`^${known.join(".*")}$`, "u");
  return terms.some((term) => pattern.test(letters(term.source)));
}

/**
 * substitutions maps each filler in a tree to its gap's label, which is empty
 * under glue, and to whether the two match. Glue, copied words, terms and learnt rules do neither.
 * @type {(tree: Tree, labeled: boolean, terms: Pair[], found?: Filled) => Filled}
 */
export function substitutions(tree, labeled, terms, found = new Map()) {
  for (const gap of tree.source.filter((part) => part.gap)) {
    const filler = fillerOf(tree, gap), glued = tree.label === GOAL;
    /** @type {Substitution["kind"]} */
    let kind = isTerm(filler, terms) ? "term" : "neutral";
    if (labeled && !glued && filler.label !== COPIED) kind = gap.label === filler.label ? "match" : "mismatch";
    if (filler.label === LEARNT) kind = "learnt";
    if (gap.label !== GOAL) found.set(filler, { gap: glued ? "" : gap.label ?? "", filler: filler.label, kind });
    substitutions(filler, labeled, terms, found);
  }
  return found;
}

/** @type {(filled: Filled, labeled: boolean) => HTMLElement[]} */
export function drawLegend(filled, labeled) {
  const kinds = [["match", "matching"], ["mismatch", "mismatching (gap ≠ filler)"], ["neutral", "glued or copied"], ["term", "from the glossary"], ["learnt", "learnt"]];
  return kinds.flatMap(([kind, name]) => {
    const count = [...filled.values()].filter((s) => s.kind === kind).length;
    const shown = kind === "term" || kind === "learnt" ? count > 0 : labeled;
    return shown ? html("span", { class: kind }, `${count} ${name}`) : [];
  });
}

/** @type {(tree: Tree, kind: string) => string} */
function ruleText(tree, kind) {
  /** @type {(parts: Part[]) => string} */
  const side = (parts) => parts.map((part) => (part.gap ? `[${part.label},${part.gap}]` : isolated(part.word ?? ""))).join(" ");
  return `${kind === "term" ? "term" : tree.label} → ${side(tree.source)}  |  ${side(tree.target)}`;
}

/**
 * measure gives each word and node a column of its own. A chain of glue rules becomes one node.
 * @type {(tree: Tree, side: "source" | "target", filled: Filled) => Box}
 */
function measure(tree, side, filled) {
  const parts = tree[side].flatMap((part) => {
    const { word = "" } = part;
    if (!part.gap) return { text: word, width: textWidth(word, WORD_SIZE) + 20, level: 0, parts: [], kind: "", pill: 0, x: 0 };
    const box = measure(fillerOf(tree, part), side, filled);
    return box.tree?.label === GOAL ? box.parts : box;
  });
  const { gap, kind = "neutral" } = filled.get(tree) ?? {};
  const text = { match: tree.label, neutral: tree.label, mismatch: `${gap} ≠ ${tree.label}`, term: "term" }[kind];
  const pill = textWidth(text, LABEL_SIZE) + 18;
  const width = Math.max(pill + 10, sum(parts.map((part) => part.width)));
  return { tree, parts, text, kind, pill, width, level: 1 + largest(parts.map((part) => part.level)), x: 0 };
}

/** @type {(box: Box, left: number) => void} */
function place(box, left) {
  const { parts } = box;
  box.x = left + box.width / 2;
  if (!parts.length) return;
  let next = box.x - sum(parts.map((part) => part.width)) / 2;
  for (const part of parts) {
    place(part, next);
    next += part.width;
  }
  const middle = (parts[0].x + parts[parts.length - 1].x) / 2, room = (box.width - box.pill - 10) / 2;
  const above = parts.find((part) => Math.abs(part.x - middle) < PILL)?.x ?? middle; // spares a branch a tiny jog
  box.x = Math.min(Math.max(above, box.x - room), box.x + room);
}

/**
 * lightTogether lights a rule's node on both sides while either is pointed at or has the focus.
 * @type {(twins: SVGElement[]) => void}
 */
function lightTogether(twins) {
  for (const [type, lit] of Object.entries({ pointerenter: true, focus: true, pointerleave: false, blur: false })) {
    for (const pill of twins) pill.addEventListener(type, () => twins.forEach((twin) => twin.classList.toggle("lit", lit)));
  }
}

/**
 * drawSide draws a tree that grows up (-1) or down (1) from its line of words, and returns where those lie.
 * @type {(figure: SVGElement, root: Box, baseline: number, direction: number, twins: Map<Tree, SVGElement[]>) => number[]}
 */
function drawSide(figure, root, baseline, direction, twins) {
  /** @type {(box: Box) => number} */
  const y = (box) => baseline + direction * box.level * STEP;
  /** @type {(box: Box, size: number) => SVGElement} */
  const label = (box, size) => svg("text", { x: box.x, y: y(box), "font-size": size, "text-anchor": "middle" }, box.text);
  /** @type {(box: Box) => number[]} */
  function draw(box) {
    if (!box.tree) {
      figure.append(svg("g", { class: "word" }, label(box, WORD_SIZE)));
      return [box.x];
    }
    const from = y(box) - (direction * PILL) / 2, fork = from - (direction * (STEP - PILL)) / 2;
    const words = box.parts.flatMap((part) => {
      figure.append(svg("path", { class: "branch", d: `M${box.x} ${from}V${fork}H${part.x}V${y(part) + (direction * PILL) / 2}` }));
      return draw(part);
    });
    const pill = svg("g", { class: `node ${box.kind}`, role: "img", "aria-label": box.text, "data-detail": ruleText(box.tree, box.kind) },
      svg("rect", { x: box.x - box.pill / 2, y: y(box) - PILL / 2, width: box.pill, height: PILL, rx: PILL / 2 }),
      label(box, LABEL_SIZE));
    twins.set(box.tree, [...(twins.get(box.tree) ?? []), pill]);
    figure.append(pill);
    return words;
  }
  return draw(root);
}

/** @type {(hypothesis: Hypothesis, filled: Filled) => HTMLElement[]} */
export function drawDerivation({ tree, links = [] }, filled) {
  if (!tree) return [note("This sentence has no derivation.")];
  const source = measure(tree, "source", filled), target = measure(tree, "target", filled);
  const width = Math.max(source.width, target.width) + 2 * MARGIN;
  const upper = MARGIN + source.level * STEP, lower = upper + LINKS, height = lower + target.level * STEP + MARGIN;
  for (const root of [source, target]) place(root, (width - root.width) / 2);

  const figure = svg("svg", { width, height, role: "group", "aria-label": "Derivation" }), twins = new Map();
  const above = drawSide(figure, source, upper, -1, twins), below = drawSide(figure, target, lower, 1, twins);
  for (const link of links) {
    const from = above[link.source], to = below[link.target], middle = upper + LINKS / 2;
    figure.append(svg("path", { class: "link", d: `M${from} ${upper + 12}C${from} ${middle} ${to} ${middle} ${to} ${lower - 12}` }));
  }
  twins.forEach(lightTogether);
  return explained(figure, "Choose a node for its rule: point, touch, or use Tab and the arrow keys.");
}
