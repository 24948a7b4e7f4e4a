// Which way text runs. A browser goes by the first letter, which a foreign name at the start misleads.

const SCRIPTS = ["Arab", "Hebr", "Syrc", "Thaa", "Nkoo", "Adlm", "Rohg", "Mand", "Samr"];
const RIGHT_TO_LEFT = new RegExp(`[${SCRIPTS.map((script) => `\\p{Script=${script}}`).join("")}]`, "u");

/** @type {(code: string) => string | undefined} */
function scriptOf(code) {
  try {
    return new Intl.Locale(code.replaceAll("_", "-")).maximize().script;
  } catch {
    return undefined; // not a language code
  }
}

/**
 * direction is that of the text's language or, if the model does not name one, that of most of its words.
 * @type {(text: string, language: string) => "ltr" | "rtl"}
 */
export function direction(text, language) {
  const script = scriptOf(language);
  if (script) return SCRIPTS.includes(script) ? "rtl" : "ltr";
  const words = text.match(/[\p{L}\p{M}]+/gu) ?? [];
  return 2 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length > words.length ? "rtl" : "ltr";
}

/**
 * isolated keeps a right-to-left word from turning round the words and symbols beside it.
 * @type {(word: string) => string}
 */
export const isolated = (word) => (RIGHT_TO_LEFT.test(word) ? `\u2068${word}\u2069` : word);
