import { el } from "/static/lab/dom.js";
import { columnName, coordinate } from "./cells.js";
import { mark, mountMarks, owner, sizeOf } from "./marks.js";

// Neighbouring centres are 100 apart.
const RADIUS = 100 / Math.sqrt(3);
const UPRIGHT_PHONE = matchMedia("(orientation: portrait) and (max-width: 699px)");

/** On an upright phone a large board is turned so that its columns run straight down, for larger cells. */
export function mountHex(root, page, first) {
  const large = sizeOf(first) > 6;
  const bestTilt = () => (large && UPRIGHT_PHONE.matches ? 30 : 0);
  root.closest(".bidding").classList.toggle("wide", large);
  let [game, tilt] = [first, bestTilt()];
  let board = mountTilted(root, page, game, tilt);

  function onTurn() {
    if (!root.isConnected) return UPRIGHT_PHONE.removeEventListener("change", onTurn);
    if (tilt === bestTilt()) return;
    tilt = bestTilt();
    board = mountTilted(root, page, game, tilt);
    board.draw(game);
  }

  UPRIGHT_PHONE.addEventListener("change", onTurn);
  return { ...board, focus: () => board.focus(), draw: (next) => board.draw((game = next)) };
}

function mountTilted(root, page, first, tilt) {
  const size = sizeOf(first);
  const polar = (length, degrees) => [Math.cos, Math.sin].map((f) => length * f(((degrees + tilt) * Math.PI) / 180));
  const [across, down] = [polar(100, 0), polar(100, 60)];
  const centre = (row, column) => [0, 1].map((axis) => column * across[axis] + row * down[axis]);
  const corners = (scale) => [30, 90, 150, 210, 270, 330].map((degrees) => polar(RADIUS * scale, degrees));

  // The sides are bands between the board and a rhombus, whose sharp corners are cut off to save room.
  // Seat 0 has the first and the last row.
  const [last, near, far] = [size - 1, -1.05, size + 0.05];
  const [start, end] = [near / 2, last - near / 2];
  const rims = [
    [[start, start], [near, 0], [near, far]],
    [[near, far], [last, far], [end, end]],
    [[end, end], [far, last], [far, near]],
    [[far, near], [0, near], [start, start]],
  ].map((rim) => rim.map((at) => centre(...at)));
  const sides = rims.map((rim, side) =>
    el("polygon", { class: `side ${owner(first, side % 2)}`, points: [...rim, centre(last / 2, last / 2)].join(" ") }),
  );
  const [inner, outer] = [near + 0.27, far - 0.27];
  const sideMarks = Array.from({ length: size - 1 }, (_, n) => n + 0.5).flatMap((along) =>
    [[inner, along + 0.39], [along - 0.39, outer], [outer, along - 0.39], [along + 0.39, inner]].map((at, side) =>
      el("g", { class: "side-mark", transform: `translate(${centre(...at)})` }, mark(side % 2, 12)),
    ),
  );
  const labels = Array.from({ length: size }, (_, n) => [
    [centre(near - 0.3, n), columnName(n)],
    [centre(n, near - 0.34), n + 1],
  ]).flat();

  const [xs, ys] = [0, 1].map((axis) => [...rims.flat(), ...labels.map(([at]) => at)].map((point) => point[axis]));
  const [left, top] = [Math.min(...xs) - 20, Math.min(...ys) - 20];
  const viewBox = [left, top, Math.max(...xs) + 5 - left, Math.max(...ys) + 5 - top].join(" ");
  return mountMarks(root, page, first, {
    svg: el("svg", { viewBox }, sides, sideMarks, labels.map((label) => coordinate(...label))),
    centre,
    outline: (scale) => el("polygon", { points: corners(scale).join(" ") }),
    shape: (seat) => [el("circle", { class: "stone", r: 40 }), mark(seat, 17)],
    goal: page.texts.goal_hex,
  });
}
