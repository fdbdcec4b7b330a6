// A bidding game: the players and their piles, the board, the auction and the history.

import { el, fill, say } from "/static/lab/dom.js";
import { mountBidForm } from "./bid_form.js";
import { mountChess } from "./chess.js";
import { mountHex } from "./hex.js";
import { hasMove, lastTurnInWords, mountHistory } from "./history.js";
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

/** Tells the style sheet where the game starts, which changes as notices come and go above it. */
function fitBelowHeading(node) {
  const measure = () => node.style.setProperty("--above", `${node.getBoundingClientRect().top + scrollY}px`);
  const observer = new ResizeObserver(() => (node.isConnected ? requestAnimationFrame(measure) : observer.disconnect()));
  observer.observe(document.body);
  measure();
}

function build(root, page, first) {
  const kind = first.board.board;
  const [players, area, action, history] = ["players", "area", "action", "history"].map((name) =>
    el("div", { class: name }),
  );
  const news = el("p", { id: "news", "aria-live": "polite" });
  const prompt = el("p", { id: "prompt" });
  const screen = el("div", { class: "screen" }, players, area, el("div", { class: "controls" }, news, action));
  const whole = el("div", { class: "bidding", "data-board": kind }, screen, history);
  action.append(prompt);
  root.append(whole);
  fitBelowHeading(whole);

  const board = BOARDS[kind](area, { ...page, ask: (text) => say(prompt, text) }, first);
  const form = mountBidForm(action, page);
  const parts = [mountPlayers(players, page, board), board.draw, form.draw, mountHistory(history, page)];
  let focused = null;

  return (game) => {
    parts.forEach((part) => part(game));
    say(news, lastTurnInWords(game, page) || fill(board.goal, { mark: board.sideName(game.seat) }));
    if (game.legal.length && focused !== game.count) {
      focused = game.count;
      const idle = document.activeElement === document.body || root.contains(document.activeElement);
      if (hasKeyboard && idle) (hasMove(game) ? board : form).focus();
    }
  };
}
