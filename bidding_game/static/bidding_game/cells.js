// A square array of cells in an SVG, for the pointer and the keyboard. It is one stop for Tab.

import { el, enable, say } from "/static/lab/dom.js";

// In pixels: the smallest target that WCAG 2.2 allows.
const SMALL_CELL = 24;
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

// A button may give way to the board between the two taps of a double tap, as when a game starts or a
// phone's keyboard closes. A tap this soon after one on a button, and this close to it, is no move.
export const DOUBLE_TAP = { ms: 1000, pixels: 24 };
let buttonTap = null;
addEventListener("click", (event) => event.target.closest("button") && (buttonTap = event), true);

function repeatsButtonTap({ timeStamp, screenX, screenY }) {
  if (!buttonTap || timeStamp - buttonTap.timeStamp > DOUBLE_TAP.ms) return false;
  return Math.hypot(screenX - buttonTap.screenX, screenY - buttonTap.screenY) < DOUBLE_TAP.pixels;
}

export function columnName(column) {
  return String.fromCharCode(97 + column);
}

/** A coordinate beside the board. Each cell's own label already holds it. */
export function coordinate([x, y], text) {
  const node = el("text", { class: "coordinate", x, y, "aria-hidden": "true" });
  say(node, String(text));
  return node;
}

/**
 * `locate(row, column)` gives a cell's name and centre, with rows and columns as they are shown.
 * `outline(scale)` draws a cell about the origin, and `choose(name)` hears of a click or a key.
 * Its second argument is true for a finger on a cell too small to be sure of.
 */
export function mountCells(svg, { size, label, locate, outline, choose }) {
  const cells = Array.from({ length: size * size }, (_, index) => {
    const [row, column] = [Math.floor(index / size), index % size];
    const { name, centre } = locate(row, column);
    const content = el("g", { class: "content" });
    const node = el(
      "g",
      {
        class: "cell", role: "button", tabindex: index ? -1 : 0, "data-cell": name,
        transform: `translate(${centre})`, onclick: (event) => onClick(event, name),
      },
      el("g", { class: "face" }, outline(1)),
      content,
      el("g", { class: "ring" }, outline(0.88)),
    );
    return { name, row, column, node, content };
  });
  let current = cells[0];
  let byFinger = false;
  svg.addEventListener("pointerdown", (event) => (byFinger = event.pointerType === "touch"));

  function onClick(event, name) {
    const { width, height } = event.currentTarget.getBoundingClientRect();
    if (!repeatsButtonTap(event)) choose(name, byFinger && Math.min(width, height) * visualViewport.scale < SMALL_CELL);
  }

  function onKey(event) {
    const onCell = event.target === current.node;
    if (event.key in STEPS) {
      const [down, right] = onCell ? STEPS[event.key] : [0, 0];
      const next = cells.find((cell) => cell.row === current.row + down && cell.column === current.column + right);
      next?.node.focus();
    } else if (onCell && ["Enter", " "].includes(event.key)) choose(current.name);
    else return;
    event.preventDefault();
  }

  function onFocus(event) {
    current.node.setAttribute("tabindex", -1);
    current = cells.find((cell) => cell.node === event.target) ?? current;
    current.node.setAttribute("tabindex", 0);
  }

  svg.append(...cells.map((cell) => cell.node));
  const frame = el(
    "div",
    { class: "frame", role: "group", "aria-label": label, tabindex: -1, onkeydown: onKey, onfocusin: onFocus },
    svg,
  );

  /** `look(name)` gives a cell's label, its content, whether it can be chosen, and its classes. */
  function draw(look) {
    for (const { name, node, content } of cells) {
      const { label: text, shapes, open, classes } = look(name);
      node.setAttribute("aria-label", text);
      enable(node, open);
      for (const [kind, on] of Object.entries(classes)) node.classList.toggle(kind, Boolean(on));
      content.replaceChildren(...shapes);
    }
  }

  // The frame takes the focus, not a cell, so that a stray Enter makes no move.
  return { frame, draw, focus: () => frame.focus({ preventScroll: true }) };
}
