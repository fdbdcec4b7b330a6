// What tic-tac-toe and Hex share: a move puts an X or an O in an empty cell.

import { el, fill } from "/static/lab/dom.js";
import { columnName, mountCells } from "./cells.js";
import { hasMove, lastMove } from "./history.js";

/** The seat's mark, `reach` from its centre. */
export function mark(seat, reach) {
  const r = 0.9 * reach;
  const cross = `M${-r} ${-r}L${r} ${r}M${r} ${-r}L${-r} ${r}`;
  const shape = seat ? el("circle", { r: reach }) : el("path", { d: cross });
  return el("g", { class: "mark", "stroke-width": 0.42 * reach }, shape);
}

export function sizeOf(game) {
  return Math.sqrt(game.board.cells.length);
}

export function owner(game, seat) {
  return seat === game.seat ? "you" : "rival";
}

export function mountMarks(root, { texts, play, ask }, first, { svg, centre, outline, shape, goal }) {
  const size = sizeOf(first);
  const places = new Map();
  const sideName = (seat) => (seat ? texts.o : texts.x);
  const icon = (seat) => el("g", { class: owner(first, seat) }, shape(seat));
  const { frame, draw, focus } = mountCells(svg, {
    size,
    outline,
    label: texts.board_name,
    choose,
    locate(row, column) {
      const name = `${columnName(column)}${row + 1}`;
      places.set(name, row * size + column);
      return { name, centre: centre(row, column) };
    },
  });
  root.replaceChildren(frame);
  let game = first;
  let proposed = null;

  const isOpen = (name) => game.enabled && game.legal.includes(`move ${name}`);

  // A move cannot be taken back, so a tap that may have missed only proposes it.
  function choose(name, unsure) {
    if (!isOpen(name)) return;
    if (!unsure || name === proposed) return play(`move ${name}`);
    proposed = name;
    drawGame(game);
  }

  function look(name) {
    const seat = "XO".indexOf(game.board.cells[places.get(name)]);
    return {
      label: fill(texts.cell, { cell: name, content: seat < 0 ? texts.empty : sideName(seat) }),
      shapes: seat >= 0 ? [icon(seat)] : name === proposed ? [icon(game.seat)] : [],
      open: isOpen(name),
      classes: {
        last: name === lastMove(game),
        proposed: name === proposed,
        winning: game.board.winning.includes(places.get(name)),
      },
    };
  }

  function drawGame(next) {
    if (next.count !== game.count) proposed = null;
    game = next;
    draw(look);
    ask(hasMove(game) && (proposed ? fill(texts.confirm_cell, { cell: proposed }) : texts.choose_cell));
  }

  return { goal, icon, sideName, focus, draw: drawGame };
}
