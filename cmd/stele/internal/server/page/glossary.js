// Reads the glossary box, into which people type terms or paste them from a spreadsheet.

/** @import { Pair } from "./api.js" */

/** @typedef {Pair & {line: number}} Term */

const QUOTED = String.raw`"(?:[^"]|"")*"|[“„][^“”]*[“”]|«[^»]*»|'[^']*'`;
const IS_QUOTED = new RegExp(`^(?:${QUOTED})$`);

// The first kind that a line has is its separator, so a term can hold the later ones.
const SEPARATORS = [/\t+/, / (?:<?[-=]+>|[→⇒]) /, / :?= /, /<?[-=]+>|[→⇒]/, /:?=/];
const QUOTED_CELLS = new RegExp(String.raw`^(${QUOTED})\s*(?:[\t,;:=→⇒]|<?[-=]+>)\s*(${QUOTED})$`);

/** @type {(cell: string) => string} */
const unquote = (cell) => (IS_QUOTED.test(cell) ? cell.slice(1, -1).replaceAll('""', '"').trim() : cell);

/** @type {(line: string) => string[]} */
function cellsOf(line) {
  const separator = SEPARATORS.find((pattern) => pattern.test(line));
  return line.match(QUOTED_CELLS)?.slice(1) ?? (separator ? line.split(separator) : [line]);
}

/** @type {(text: string) => Term[]} */
export function readGlossary(text) {
  return text.split("\n").flatMap((content, i) => {
    if (!content.trim()) return [];
    const line = i + 1;
    const cells = cellsOf(content.trim()).map((cell) => cell.trim());
    if (cells.length !== 2) throw new Error(`Line ${line} of the glossary needs one = or one tab between its source and its target.`);
    if (cells.some((cell) => /^"[^"]*$/.test(cell))) throw new Error(`Line ${line} of the glossary has a quote that is not closed.`);
    const [source, target] = cells.map(unquote);
    if (!source || !target) throw new Error(`Line ${line} of the glossary needs a source and a target.`);
    return { source, target, line };
  });
}

/**
 * withLines rewords a message of the server's, which counts terms and not the blank lines between them.
 * @type {(message: string, terms: Term[]) => string}
 */
export const withLines = (message, terms) => message.replace(/^term (\d+) of/, (_, number) => `Line ${terms[number - 1].line} of`);
