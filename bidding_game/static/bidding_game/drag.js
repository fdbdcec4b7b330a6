// Carrying a piece from cell to cell, by mouse, pen or finger.

import { el } from "/static/lab/dom.js";

// A press that strays less than this many pixels is still a click.
const SLACK = 8;

function cellAt({ clientX, clientY }) {
  return document.elementFromPoint(clientX, clientY)?.closest(".cell")?.dataset.cell;
}

/**
 * `canLift(name)` says whether a cell's piece may be dragged, and `lift(name)` returns its picture once it is.
 * `drop(from, to)` hears where it was let go, with no `to` if that was off the board.
 */
export function allowDragging(svg, { canLift, lift, drop }) {
  let press = null;
  let carried = null;

  function grab(event) {
    if (!event.isPrimary || event.button) return;
    const from = cellAt(event);
    press = from && canLift(from) ? { from, x: event.clientX, y: event.clientY } : null;
  }

  function carry(event) {
    if (!press || !event.isPrimary) return;
    if (!event.buttons) return release(event, null);
    if (!carried) {
      if (Math.hypot(event.clientX - press.x, event.clientY - press.y) < SLACK) return;
      carried = svg.appendChild(el("g", { class: "carried" }, lift(press.from)));
      svg.setPointerCapture(event.pointerId);
    }
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    carried.setAttribute("transform", `translate(${x} ${y}) scale(1.25)`);
  }

  function release(event, to) {
    if (!event.isPrimary) return;
    if (carried) drop(press.from, to);
    carried?.remove();
    press = carried = null;
  }

  svg.addEventListener("pointerdown", grab);
  svg.addEventListener("pointermove", carry);
  svg.addEventListener("pointerup", (event) => release(event, cellAt(event)));
  svg.addEventListener("pointercancel", (event) => release(event, null));
  // A finger on a piece drags it, and anywhere else on the board still scrolls the page.
  svg.addEventListener("touchmove", (event) => press && event.preventDefault(), { passive: false });
}
