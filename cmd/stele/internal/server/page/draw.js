// What all the figures are made of. Strings only ever become text nodes and attribute values.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat());
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(text, size) {
  ruler.font = `${size}px system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

export const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

export const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), 0);

export const decimal = (number, digits = 2) => number.toFixed(digits).replace(/^-([0.]*)$/, "$1").replace("-", "−");

export const precise = (number) => String(Number(number.toPrecision(4))).replace("-", "−");

// shade is blue for a share above 0 and red for one below, and strongest at ±1.
export function shade(share) {
  const strength = Math.round(100 * Math.min(Math.abs(share) || 0, 1));
  return `color-mix(in srgb, var(${share > 0 ? "--accent" : "--loss"}) ${strength}%, transparent)`;
}

// grid draws a matrix with slanted column heads. cell(row, column, box) returns what fills a box.
export function grid(rows, columns, label, cell) {
  const side = 22, size = 12;
  const widest = (names) => largest(names.map((name) => textWidth(name, size)));
  const left = widest(rows) + 10, top = widest(columns) * 0.77 + 16;
  const parts = [
    ...rows.map((name, r) => svg("text", { x: left - 6, y: top + (r + 0.5) * side, "text-anchor": "end" }, name)),
    ...columns.map((name, c) => svg("text", { transform: `translate(${left + (c + 0.5) * side} ${top - 7}) rotate(-50)` }, name)),
    ...rows.flatMap((_, r) => columns.flatMap((_, c) => cell(r, c, { x: left + c * side, y: top + r * side, width: side, height: side, rx: 3 }))),
  ];
  const width = left + columns.length * side + top * 0.8, height = top + rows.length * side + 2;
  return svg("svg", { width, height, "font-size": size, role: "img", "aria-label": label }, parts);
}
