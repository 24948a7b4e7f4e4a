// The server's JSON routes, as openapi.json describes them.

/**
 * @typedef {{source: string, target: string}} Pair Two languages, or the two sides of a term.
 * @typedef {{word?: string, gap?: number, label?: string}} Part A word of a rule, or a gap.
 * @typedef {{label: string, source: Part[], target: Part[], children?: Tree[]}} Tree
 * @typedef {{source: number, target: number}} Link
 * @typedef {{text: string, tokens: string, score: number, features: Record<string, number>, links?: Link[], tree?: Tree}} Hypothesis
 * @typedef {{id: number, text: string, source: string[], hypotheses: Hypothesis[], failure?: string}} Translation
 * @typedef {{generation: number, translations: Translation[]}} Reply
 * @typedef {Pair & {text: string[], glossary: Pair[], nbest?: number, links?: boolean, tree?: boolean}} Request
 * @typedef {{filler: string, gap: string, weight: number}} PairWeight
 * @typedef {{match: number, mismatch: number, pairs: PairWeight[]}} SubstitutionWeights
 * @typedef {{code: string, name: string, targets: string[]}} Language
 * @typedef {object} Model
 * @property {number} generation
 * @property {Pair} languages
 * @property {string} system
 * @property {boolean} labeled
 * @property {boolean} learns
 * @property {string} match
 * @property {Record<string, number>} weights
 * @property {SubstitutionWeights[]} substitutions
 * @property {Record<string, number>} limits
 */

export class KeyError extends Error {}

/** Client makes the calls of one action of the user's, which `signal` cancels. */
export class Client {
  /**
   * @param {string} key
   * @param {AbortSignal} signal
   */
  constructor(key, signal) {
    this.key = key.trim();
    this.signal = signal;
  }

  /** @returns {Promise<Language[]>} */
  languages() {
    return this.#call("languages");
  }

  /**
   * @param {Pair} languages
   * @returns {Promise<Model>}
   */
  model(languages) {
    return this.#call(`v1/model?${new URLSearchParams(languages)}`);
  }

  /**
   * @param {string[]} text
   * @param {Pair} languages
   * @returns {Promise<{sentences: string[][]}>}
   */
  split(text, languages) {
    return this.#call("v1/split", JSON.stringify({ text, ...languages }));
  }

  /**
   * @param {Request} request
   * @returns {Promise<Reply>}
   */
  translate(request) {
    return this.#call("v1/translate", JSON.stringify(request));
  }

  /**
   * @param {Pair} correction
   * @param {Pair} languages
   * @returns {Promise<unknown>}
   */
  suggest({ source, target }, languages) {
    return this.#call("suggest", JSON.stringify({ q: source, s: target, ...languages }));
  }

  /**
   * @template T
   * @param {string} path
   * @param {string} [body]
   * @returns {Promise<T>}
   */
  async #call(path, body) {
    const unreachable = () => {
      throw new Error("The server cannot be reached. Check that it is still running, and try again.");
    };
    // Without a key of our own, a proxy's password must get through.
    const headers = new Headers({ "Content-Type": "application/json" });
    if (this.key) headers.set("Authorization", `Bearer ${this.key.replace(/[^ -~]/g, "?")}`);
    const response = await fetch(path, { method: body ? "POST" : "GET", headers, body, signal: this.signal }).catch(unreachable);
    if (response.ok) return response.json().catch(unreachable);
    if (response.status === 401) throw new KeyError(this.key ? "The key is wrong." : "This server needs its key.");
    const refusal = await response.json().catch(() => ({}));
    throw new Error(refusal.error ?? `The server answered ${response.status}.`);
  }
}
