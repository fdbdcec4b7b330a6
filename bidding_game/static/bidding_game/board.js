// A bidding game: the players and their piles, the board, the auction and the history.

import { el, fill, say } from "/static/lab/dom.js";
import { mountBidForm } from "./bid_form.js";
import { mountChess } from "./chess.js";
import { mountHex } from "./hex.js";
import { lastTurnInWords, mountHistory } from "./history.js";
import { mountPlayers } from "./players.js";
import { mountTicTacToe } from "./tic_tac_toe.js";

const BOARDS = { "tic-tac-toe": mountTicTacToe, hex: mountHex, chess: mountChess };

// On a touch screen, moving the focus would open the keyboard over the board.
let hasKeyboard = matchMedia("(pointer: fine)").matches;
addEventListener("keydown", (event) => (hasKeyboard ||= /^(Tab|Arrow)/.test(event.key)));

export function mount(root, page) {
  let draw = null;
  return (game) => (draw ??= build(root, page, game))(game);
}

function build(root, page, first) {
  const { texts } = page;
  const kind = first.board.board;
  const [players, area, controls, history] = ["players", "area", "controls", "history"].map((name) =>
    el("div", { class: name }),
  );
  const news = el("p", { id: "news", "aria-live": "polite" });
  const prompt = el("p", { id: "prompt" });
  controls.append(news, prompt);
  root.append(el("div", { class: "bidding", "data-board": kind }, players, area, controls, history));

  const board = BOARDS[kind](area, page, first);
  const form = mountBidForm(controls, page);
  const parts = [mountPlayers(players, page, board), board.draw, form.draw, mountHistory(history, page)];
  let focused = null;

  return (game) => {
    const moving = game.board.mover === game.seat;
    parts.forEach((part) => part(game));
    say(news, lastTurnInWords(game, page) || fill(board.goal, { mark: board.sideName(game.seat) }));
    say(prompt, moving && (kind === "chess" ? texts.choose_piece : texts.choose_cell));
    if (game.legal.length && focused !== game.count) {
      focused = game.count;
      const idle = document.activeElement === document.body || root.contains(document.activeElement);
      if (hasKeyboard && idle) (moving ? board : form).focus();
    }
  };
}
