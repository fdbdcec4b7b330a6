// Small helpers for boards. Text only ever enters the page as text nodes.

const SVG_TAGS = new Set(["svg", "g", "rect", "circle", "path", "polygon", "polyline", "line", "text"]);

/** An element. Attributes that start with "on" are listeners; null and false ones are left out. */
export function el(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== null && child !== false));
  return node;
}

export function fill(text, values) {
  return text.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
}

/** Shows the text, or hides the element if there is none. An unchanged text is not announced again. */
export function say(node, text) {
  node.hidden = !text;
  if (node.textContent !== (text || "")) node.textContent = text || "";
}

/** Unlike `disabled`, this keeps the keyboard's focus where it is. */
export function enable(control, enabled) {
  control.setAttribute("aria-disabled", !enabled);
}

/** What was typed, with 0 to 9 for the digits of any script. */
export function plainDigits(text) {
  const isDigit = (point) => /\p{Nd}/u.test(String.fromCodePoint(point));
  // Unicode lists every script's digits in a row, from 0 to 9.
  const value = (point) => (isDigit(point - 1) ? (value(point - 1) + 1) % 10 : 0);
  return text.normalize("NFKC").trim().replace(/\p{Nd}/gu, (digit) => value(digit.codePointAt(0)));
}

export function minutes(seconds) {
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

export function die(face, label = String(face)) {
  const pip = (place) => el("circle", { cx: 9 + 7 * (place % 3), cy: 9 + 7 * Math.floor(place / 3), r: 2.6 });
  return el(
    "svg",
    { class: "die", viewBox: "0 0 32 32", role: "img", "aria-label": label, "data-face": face },
    el("rect", { x: 1, y: 1, width: 30, height: 30, rx: 6 }),
    PIPS[face].map(pip),
  );
}
