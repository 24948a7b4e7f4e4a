// Asks the server, and hands its answers to the figures.

import { drawDerivation, drawLegend, substitutions } from "./derivation.js";
import { drawAlignment, drawHeatMap } from "./matrices.js";
import { drawFeatures, drawList } from "./nbest.js";

const byId = (id) => document.getElementById(id);
const show = (id, content) => byId(id).replaceChildren(...[content].flat());

let model, pending;

async function call(path, options) {
  const response = await fetch(path, options);
  if (response.ok) return response.json();
  throw new Error((await response.json().catch(() => ({}))).error ?? `The server answered ${response.status}.`);
}

function showError(message = "") {
  show("error", message);
  byId("error").hidden = !message;
}

async function loadModel(signal) {
  model = await call("v1/model", { signal });
  model.weights = new Map(Object.entries(model.weights));
  show("model", [`${model.system} system`, model.labeled && `${model.match} label matching`, `${model.weights.size} weights`].filter(Boolean).join(" · "));
  byId("nbest").max = model.limits["max-nbest"];
  show("heatmap", drawHeatMap(model, new Map()));
}

function readGlossary() {
  return byId("glossary").value.split("\n").flatMap((line, i) => {
    if (!line.trim()) return [];
    const sides = line.trim().split([/\t+/, / = /].find((separator) => separator.test(line.trim())) ?? "=");
    if (sides.length !== 2) throw new Error(`Line ${i + 1} of the glossary needs one = or one tab between its source and its target.`);
    return { source: sides[0], target: sides[1] };
  });
}

function choose(result, index) {
  const hypothesis = result.hypotheses[index];
  const filled = hypothesis.tree ? substitutions(hypothesis.tree, model.labeled) : new Map();
  byId("list").querySelectorAll("tbody tr").forEach((row, i) => row.setAttribute("aria-current", i === index));
  show("translation", hypothesis.text);
  show("legend", drawLegend(filled, model.labeled));
  show("derivation", drawDerivation(hypothesis, filled));
  show("features", drawFeatures(hypothesis, model.weights));
  show("alignment", drawAlignment(result.source, hypothesis));
  show("heatmap", drawHeatMap(model, filled));
}

function showResult(result) {
  for (const section of document.querySelectorAll(".result")) section.hidden = !result;
  show("translation", "");
  if (!result) return;
  show("list", drawList(result.hypotheses, model.weights, (index) => choose(result, index)));
  choose(result, 0);
  showError(result.failure && `The sentence is copied: ${result.failure}.`);
}

async function translate(signal) {
  const request = { text: byId("text").value, nbest: byId("nbest").valueAsNumber, links: true, tree: true, glossary: readGlossary() };
  const reply = await call("v1/translate", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request), signal });
  // A reload or a restart may have changed the weights that explain the scores.
  await loadModel(signal);
  return reply.generation === model.generation ? reply.translations[0] : translate(signal);
}

byId("form").onsubmit = async (event) => {
  event.preventDefault();
  pending?.abort();
  const { signal } = (pending = new AbortController());
  byId("form").ariaBusy = "true";
  try {
    showResult(await translate(signal));
  } catch (error) {
    if (signal.aborted) return;
    showResult(null);
    showError(error.message);
  }
  byId("form").ariaBusy = "false";
};

pending = new AbortController();
loadModel(pending.signal).catch((error) => error.name === "AbortError" || showError(error.message));
