// The race's dice. The usual die has pips, and its 1 is the bust. On any other die a 1 may score,
// so it has numerals, and a cross for a bust.

import { die, el, fill } from "/static/lab/dom.js";

/** What a face is called. A face is a place on the die, from 1. */
export function faceName(board, face, texts) {
  if (board.usual_die) return fill(texts.die, { face });
  return String(board.die[face - 1] || texts.cross);
}

export function drawFace(board, face, texts) {
  const [points, name] = [board.die[face - 1], faceName(board, face, texts)];
  const drawn = board.usual_die ? die(face, name) : numberedDie(face, points, name);
  drawn.classList.toggle("bust", !points);
  return drawn;
}

function numberedDie(face, points, name) {
  const size = [20, 18, 13, 10][String(points).length - 1];
  const mark = points
    ? el("text", { x: 16, y: 16, "font-size": size }, String(points))
    : el("path", { d: "M10 10 22 22M22 10 10 22" });
  return el(
    "svg",
    { class: "die", viewBox: "0 0 32 32", role: "img", "aria-label": name, "data-face": face },
    el("rect", { x: 1, y: 1, width: 30, height: 30, rx: 6 }),
    mark,
  );
}
