// Chess pieces, drawn in a square of 100.

import { el } from "/static/lab/dom.js";

const BASE = "M24 88h52v-5q0-7-7-7H31q-7 0-7 7z";
const ball = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;
const CROWN = [[17, 29], [35, 20], [50, 15], [65, 20], [83, 29]].map(([x, y]) => ball(x, y, 4)).join("");

// For each piece, its body and the lines on it.
const SHAPES = {
  p: ["M34 76C41 69 44 62 44 54H37q0-7 7-8a12.5 12.5 0 1 1 12 0q7 1 7 8H56C56 62 59 69 66 76z", ""],
  r: ["M32 76L36 42L28 35V17H39V25H45V17H55V25H61V17H72V35L64 42L68 76z", "M40 42H60"],
  n: [
    "M32 76C32 63 45 59 48 46C43 51 37 50 33 55C30 59 25 59 21 55C17 51 19 47 21 44L33 25L34 12L44 20C68 19 76 45 71 76z",
    `${ball(37, 34, 1)}M53 28C63 34 66 48 64 66`,
  ],
  b: ["M35 76C41 71 42 65 41 61C27 53 33 36 47 24a6 6 0 1 1 6 0C67 36 73 53 59 61C58 65 59 71 65 76z", "M55 35L48 47M44 61H56"],
  q: [`M32 76L29 61L17 30L36 49L35 21L45 46L50 16L55 46L65 21L64 49L83 30L71 61L68 76z${CROWN}`, "M34 63Q50 58 66 63"],
  k: [
    "M46 39V27H39V19H46V10H54V19H61V27H54V39C74 27 93 46 69 64L68 76H32L31 64C7 46 26 27 46 39z",
    "M50 43V58M35 64Q50 59 65 64",
  ],
};

/** `letter` is as in FEN: a capital for White. The piece is centred on the origin. */
export function piece(letter) {
  const [body, lines] = SHAPES[letter.toLowerCase()];
  return el(
    "g",
    { class: `piece ${letter < "a" ? "white" : "black"}`, transform: "translate(-50 -50)" },
    el("path", { d: body }),
    el("path", { d: BASE }),
    lines ? el("path", { class: "lines", d: lines }) : null,
  );
}
