// Translates the whole text, and then asks for the derivations of one sentence at a time.

/** @import { Model, Request, Translation } from "./api.js" */
/** @import { Term } from "./glossary.js" */

import { Client, KeyError } from "./api.js";
import { direction } from "./direction.js";
import { byId, html, show } from "./draw.js";
import { clearFigures, showFigures } from "./figures.js";
import { chosenPair, field, keep, listLength, offerPairs, orientText } from "./form.js";
import { readGlossary, withLines } from "./glossary.js";

const PATIENCE_MS = 5000;

/** @type {Model | undefined} */
let model;
/** @type {Term[]} those that the text on show was translated with */
let terms = [];
let pending = new AbortController();

/** @type {(message?: string) => void} */
function showError(message = "") {
  show("error", message);
  byId("error").hidden = !message;
}

/**
 * act cancels the action under way and runs another, showing that it waits, and why it failed if it does.
 * @type {(waiting: string, action: (client: Client) => Promise<unknown>) => Promise<void>}
 */
async function act(waiting, action) {
  pending.abort();
  pending = new AbortController();
  const { signal } = pending;
  byId("form").ariaBusy = "true";
  show("status", waiting);
  show("learnt", "");
  showError();
  clearFigures(model);
  const slow = setTimeout(() => signal.aborted || show("status", "Still waiting for the server…"), PATIENCE_MS);
  try {
    await action(new Client(field("key").value, signal));
  } catch (error) {
    if (signal.aborted) return;
    if (error instanceof KeyError) byId("key-label").hidden = false;
    showError(withLines(/** @type {Error} */ (error).message, terms));
  } finally {
    clearTimeout(slow);
  }
  show("status", "");
  byId("form").ariaBusy = "false";
}

/** @type {(client: Client) => Promise<Model>} */
async function loadModel(client) {
  if (!field("pair").children.length) offerPairs(await client.languages());
  model = await client.model(chosenPair());
  const facts = [`${model.system} system`, model.labeled && `${model.match} label matching`, `${Object.keys(model.weights).length} weights`];
  show("model", facts.filter(Boolean).join(" · "));
  listLength(model);
  orientText(model);
  clearFigures(model);
  return model;
}

/** @type {(text: string[], model: Model) => Request} */
const requestFor = (text, { languages }) => ({ text, ...languages, glossary: terms.map(({ source, target }) => ({ source, target })) });

/**
 * explain draws the figures of the sentence whose translation is on a button.
 * @type {(client: Client, sentence: string, button: HTMLElement, known: Model) => Promise<void>}
 */
async function explain(client, sentence, button, known) {
  offerCorrection(sentence, button, known);
  for (const other of byId("translation").querySelectorAll("[role=button]")) other.ariaPressed = String(other === button);
  const reply = await client.translate({ ...requestFor([sentence], known), nbest: listLength(known), links: true, tree: true });
  // A reload or a restart may have changed the weights that explain the scores.
  const current = await loadModel(client);
  if (reply.generation !== current.generation) return explain(client, sentence, button, current);
  const [translation] = reply.translations;
  showFigures(translation, current, terms, (hypothesis) => {
    button.replaceChildren(hypothesis.text);
    field("correction").value = hypothesis.text;
  });
  showError(translation.failure && `The sentence is copied: ${translation.failure}.`);
}

/**
 * offerCorrection lets the user edit the translation on a button, if the server learns.
 * @type {(sentence: string, button: HTMLElement, known: Model) => void}
 */
function offerCorrection(sentence, button, known) {
  byId("correct").hidden = !known.learns;
  field("correction").value = button.textContent;
  byId("correct").onsubmit = (event) => {
    event.preventDefault();
    act("Learning…", async (client) => {
      const target = field("correction").value.trim();
      if (!target) throw new Error("Type the right translation.");
      await client.suggest({ source: sentence, target }, known.languages);
      button.replaceChildren(target);
      await explain(client, sentence, button, known);
      show("learnt", "Learnt. Translate again to use it in the other sentences.");
    });
  };
}

/**
 * sentenceButton is not a button element, since that could not flow from line to line.
 * @type {(sentence: string, translation: Translation, known: Model) => HTMLElement}
 */
function sentenceButton(sentence, { text }, known) {
  const button = html("span", { role: "button", tabindex: 0 }, text);
  button.onclick = () => act("Finding the derivation…", (client) => explain(client, sentence, button, known));
  button.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    button.click();
  };
  return button;
}

function clearTranslation() {
  show("translation", []);
  byId("correct").hidden = true;
}

/** @type {(client: Client) => Promise<void>} */
async function translate(client) {
  clearTranslation();
  const text = field("text").value.trim();
  if (!text) throw new Error("Type some text to translate.");
  terms = readGlossary(field("glossary").value);
  const known = await loadModel(client);
  const split = await client.split(text.split("\n"), known.languages);
  const lines = split.sentences.map((line) => line.map((sentence) => sentence.trim()).filter(Boolean));
  const sentences = lines.flat();
  const { translations } = await client.translate(requestFor(sentences, known));

  const buttons = translations.map((translation, i) => sentenceButton(sentences[i], translation, known));
  let shown = 0;
  show("translation", lines.map((line) => {
    const paragraph = html("p", {}, line.flatMap((_, i) => (i ? [" ", buttons[shown++]] : [buttons[shown++]])));
    paragraph.dir = direction(paragraph.textContent, known.languages.target);
    return paragraph;
  }));
  await explain(client, sentences[0], buttons[0], known);
}

byId("form").onsubmit = (event) => {
  event.preventDefault();
  act("Translating…", translate);
};
for (const [text, button] of [["text", "translate"], ["correction", "learn"]]) {
  field(text).onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId(button).click();
  };
}
field("text").oninput = () => orientText(model);
field("pair").onchange = () => {
  clearTranslation();
  act("Loading the model…", loadModel);
};

for (const kept of [field("text"), field("glossary"), field("nbest"), field("key")]) keep(kept);
byId("glossary-box").toggleAttribute("open", Boolean(field("glossary").value)); // terms must not apply unseen
act("Loading the model…", loadModel);
