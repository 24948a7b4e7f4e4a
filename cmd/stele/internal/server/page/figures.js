// The cards that explain one sentence.

/** @import { Hypothesis, Model, Pair, Translation } from "./api.js" */

import { drawDerivation, drawLegend, substitutions } from "./derivation.js";
import { byId, show } from "./draw.js";
import { drawAlignment, drawHeatMap } from "./matrices.js";
import { drawFeatures, drawList } from "./nbest.js";

/** @type {(shown: boolean) => void} */
function showCards(shown) {
  for (const card of document.querySelectorAll(".result")) card.toggleAttribute("hidden", !shown);
}

/**
 * clearFigures leaves only what the model says of itself.
 * @type {(model: Model | undefined) => void}
 */
export function clearFigures(model) {
  showCards(false);
  show("heatmap", model ? drawHeatMap(model, []) : []);
}

/**
 * showFigures draws the best hypothesis, and then any that the user chooses. It tells onChoice of each.
 * @type {(translation: Translation, model: Model, terms: Pair[], onChoice: (hypothesis: Hypothesis) => void) => void}
 */
export function showFigures({ source, hypotheses }, model, terms, onChoice) {
  /** @type {(index: number) => void} */
  function choose(index) {
    const hypothesis = hypotheses[index];
    const filled = hypothesis.tree ? substitutions(hypothesis.tree, model.labeled, terms) : new Map();
    byId("list").querySelectorAll("tbody tr").forEach((row, i) => row.setAttribute("aria-current", String(i === index)));
    show("legend", drawLegend(filled, model.labeled));
    show("derivation", drawDerivation(hypothesis, filled));
    show("features", drawFeatures(hypothesis, model));
    show("alignment", drawAlignment(source, hypothesis));
    show("heatmap", drawHeatMap(model, [...filled.values()]));
    onChoice(hypothesis);
  }
  showCards(true);
  show("list", drawList(hypotheses, model, choose));
  choose(0);
}
