import { el } from "/static/lab/dom.js";
import { columnName, coordinate } from "./cells.js";
import { mark, mountMarks } from "./marks.js";

const PITCH = 108;

export function mountTicTacToe(root, page, first) {
  const coordinates = [0, 1, 2].flatMap((n) => [
    coordinate([PITCH * n, -64], columnName(n)),
    coordinate([-64, PITCH * n], n + 1),
  ]);
  return mountMarks(root, page, first, {
    svg: el("svg", { viewBox: "-76 -76 346 346" }, coordinates),
    centre: (row, column) => [PITCH * column, PITCH * row],
    outline: (scale) => el("rect", { x: -50 * scale, y: -50 * scale, width: 100 * scale, height: 100 * scale, rx: 10 }),
    shape: (seat) => mark(seat, 26),
    goal: page.texts.goal_tic_tac_toe,
  });
}
