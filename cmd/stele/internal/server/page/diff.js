// Marks the words in which one translation differs from another.

import { html } from "./draw.js";

const MOST_COMPARISONS = 100_000;

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

/** @type {(text: string) => Intl.SegmentData[]} */
const wordsOf = (text) => [...segmenter.segment(text)].filter(({ segment }) => segment.trim());

/**
 * align returns, for each word of a, its place in b within a longest common subsequence, or -1.
 * @type {(a: string[], b: string[]) => number[]}
 */
function align(a, b) {
  const places = a.map(() => -1);
  let start = 0, endA = a.length, endB = b.length;
  for (; start < Math.min(endA, endB) && a[start] === b[start]; start++) places[start] = start;
  while (start < Math.min(endA, endB) && a[endA - 1] === b[endB - 1]) places[--endA] = --endB;
  const rows = endA - start, columns = endB - start;
  if (rows * columns > MOST_COMPARISONS) return places;

  // longest[i][j] is for what follows i words of a's middle and j words of b's.
  const longest = Array.from({ length: rows + 1 }, () => new Uint16Array(columns + 1));
  for (let i = rows - 1; i >= 0; i--) {
    for (let j = columns - 1; j >= 0; j--) {
      longest[i][j] = a[start + i] === b[start + j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  for (let i = 0, j = 0; i < rows && j < columns; ) {
    if (a[start + i] === b[start + j]) places[start + i++] = start + j++;
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return places;
}

/**
 * markDifferences returns text with the words marked that best lacks, and with an empty mark where it leaves out words of best.
 * @type {(text: string, best: string) => (HTMLElement | string)[]}
 */
export function markDifferences(text, best) {
  const words = wordsOf(text), bestWords = wordsOf(best);
  const places = align(words.map((word) => word.segment), bestWords.map((word) => word.segment));
  const omission = () => html("mark", { class: "omission", role: "img", "aria-label": "words left out" });
  const content = [];
  let written = 0;
  /** @type {number | undefined} the place that the next word has if none is left out; unknown after a marked word */
  let expected = 0;
  for (const [i, { segment, index }] of words.entries()) {
    const place = places[i];
    content.push(text.slice(written, index));
    if (expected !== undefined && place > expected) content.push(omission());
    content.push(place < 0 ? html("mark", {}, segment) : segment);
    written = index + segment.length;
    expected = place < 0 ? undefined : place + 1;
  }
  if (expected !== undefined && expected < bestWords.length) content.push(omission());
  return content;
}
