import { el } from "/static/lab/dom.js";
import { columnName, coordinate } from "./cells.js";
import { mark, mountMarks, owner, sizeOf } from "./marks.js";

// Neighbouring centres are 100 apart.
const RADIUS = 100 / Math.sqrt(3);

export function mountHex(root, page, first) {
  const size = sizeOf(first);
  // Stood on a corner, a large board gives a phone cells half as wide again.
  const tilt = size > 7 && innerWidth < 600 && innerHeight > innerWidth ? 60 : 0;
  const polar = (length, degrees) => [Math.cos, Math.sin].map((f) => length * f(((degrees + tilt) * Math.PI) / 180));
  const [across, down] = [polar(100, 0), polar(100, 60)];
  const centre = (row, column) => [0, 1].map((axis) => column * across[axis] + row * down[axis]);
  const corners = (scale) => [30, 90, 150, 210, 270, 330].map((degrees) => polar(RADIUS * scale, degrees));

  // The sides are bands between the board and this rhombus. Seat 0 has the first and the last row.
  const [near, far, middle] = [-1.25, size + 0.25, (size - 1) / 2];
  const rim = [centre(near, near), centre(near, far), centre(far, far), centre(far, near)];
  const sides = rim.map((corner, side) => {
    const points = [corner, rim[(side + 1) % 4], centre(middle, middle)];
    return el("polygon", { class: `side ${owner(first, side % 2)}`, points: points.join(" ") });
  });
  const [inner, outer] = [near + 0.32, far - 0.32];
  const sideMarks = Array.from({ length: size - 1 }, (_, n) => n + 0.5).flatMap((along) =>
    [[inner, along + 0.46], [along - 0.46, outer], [outer, along - 0.46], [along + 0.46, inner]].map((at, side) =>
      el("g", { class: "side-mark", transform: `translate(${centre(...at)})` }, mark(side % 2, 12)),
    ),
  );
  const labels = Array.from({ length: size }, (_, n) => [
    [centre(near - 0.38, n), columnName(n)],
    [centre(n, near - 0.42), n + 1],
  ]).flat();

  const [xs, ys] = [0, 1].map((axis) => [...rim, ...labels.map(([at]) => at)].map((point) => point[axis]));
  const [left, top] = [Math.min(...xs) - 20, Math.min(...ys) - 25];
  const viewBox = [left, top, Math.max(...xs) + 20 - left, Math.max(...ys) + 10 - top].join(" ");
  root.parentElement.classList.toggle("wide", size > 6);
  return mountMarks(root, page, first, {
    svg: el("svg", { viewBox }, sides, sideMarks, labels.map((label) => coordinate(...label))),
    centre,
    outline: (scale) => el("polygon", { points: corners(scale).join(" ") }),
    shape: (seat) => [el("circle", { class: "stone", r: 40 }), mark(seat, 17)],
    goal: page.texts.goal_hex,
  });
}
