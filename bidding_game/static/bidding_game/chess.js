// The chessboard, seen from one's own side. The server says which moves there are.

import { el, fill, say } from "/static/lab/dom.js";
import { columnName, coordinate, mountCells } from "./cells.js";
import { allowDragging } from "./drag.js";
import { hasMove, lastMove } from "./history.js";
import { piece } from "./pieces.js";

export function mountChess(root, { texts, play, ask }, first) {
  const shownAt = (n) => (first.seat ? 7 - n : n);
  const sideName = (seat) => (seat ? texts.black : texts.white);
  const ofSide = (letter, seat) => (seat ? letter : letter.toUpperCase());
  const places = new Map();
  const coordinates = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((n) => [
    coordinate([100 * n, 774], columnName(shownAt(n))),
    coordinate([-70, 100 * n], 8 - shownAt(n)),
  ]);
  const svg = el("svg", { viewBox: "-88 -52 840 846" }, coordinates);
  const { frame, draw, focus } = mountCells(svg, {
    size: 8,
    label: texts.board_name,
    outline: (scale) => el("rect", { x: -50 * scale, y: -50 * scale, width: 100 * scale, height: 100 * scale }),
    choose,
    locate(row, column) {
      const name = `${columnName(shownAt(column))}${8 - shownAt(row)}`;
      places.set(name, 8 * shownAt(row) + shownAt(column));
      return { name, centre: [100 * column, 100 * row] };
    },
  });
  const promotion = el("div", { id: "promotion", role: "group", "aria-label": texts.promote, hidden: "" });
  const quiet = el("p", { id: "quiet" });
  root.append(frame, promotion, quiet);
  root.addEventListener("keydown", (event) => event.key === "Escape" && select(null));
  let game = first;
  let selected = null;

  const movesBy = (squares) => game.legal.filter((move) => move.startsWith(`move ${squares}`));

  allowDragging(svg, {
    canLift: (name) => game.enabled && movesBy(name).length > 0,
    lift(name) {
      select(name);
      return piece(game.board.cells[places.get(name)]);
    },
    drop(from, to) {
      if (from !== selected || to === from) return;
      if (to && movesBy(from + to).length) choose(to);
      else select(null);
    },
  });

  function select(name) {
    if (promotion.contains(document.activeElement)) focus();
    selected = name;
    promotion.hidden = true;
    draw(look);
  }

  function choose(name) {
    const moves = selected ? movesBy(selected + name) : [];
    if (moves.length === 1) play(moves[0]);
    else if (moves.length) offerPromotion(`move ${selected}${name}`);
    else select(name !== selected && movesBy(name).length ? name : null);
  }

  function offerPromotion(move) {
    const options = [..."qrbn"].map((letter) =>
      el(
        "button",
        { type: "button", class: "option", "aria-label": texts[letter], onclick: () => play(move + letter) },
        el("svg", { viewBox: "-50 -50 100 100", "aria-hidden": "true" }, piece(ofSide(letter, game.seat))),
      ),
    );
    promotion.replaceChildren(el("p", {}, texts.promote), el("div", { class: "options" }, options));
    promotion.hidden = false;
    options[0].focus();
  }

  function look(name) {
    const place = places.get(name);
    const letter = game.board.cells[place];
    const empty = letter === ".";
    const target = selected !== null && movesBy(selected + name).length > 0;
    const content = empty ? texts.empty : fill(texts.piece, { side: sideName(letter > "Z"), piece: texts[letter.toLowerCase()] });
    const label = fill(texts.cell, { cell: name, content });
    const hint = el("circle", { class: empty ? "step" : "capture", r: empty ? 15 : 43 });
    return {
      label: target ? fill(texts.target, { cell: label }) : label,
      shapes: [target && hint, !empty && piece(letter)].filter(Boolean),
      open: game.enabled && (target || movesBy(name).length > 0),
      classes: {
        dark: (place + Math.floor(place / 8)) % 2,
        selected: name === selected,
        last: lastMove(game)?.includes(name),
      },
    };
  }

  function drawGame(next) {
    const moved = next.count !== game.count;
    game = next;
    if (moved) select(null);
    else draw(look);
    ask(hasMove(game) && texts.choose_piece);
    say(quiet, game.board.quiet >= 10 && fill(texts.quiet, { count: game.board.quiet }));
  }

  return { goal: texts.goal_chess, icon: (seat) => piece(ofSide("k", seat)), sideName, focus, draw: drawGame };
}
