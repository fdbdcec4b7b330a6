// The match on a live page: it shows what the server sends, and passes on what the player does.

import { connect } from "./connection.js";
import { enable, fill, say } from "./dom.js";
import { takeSigns } from "./signs.js";

// After a move, all controls rest this long, so that a double click is one move.
const REST_MS = 350;
// The button after a game can appear under the finger that made the last move.
const RESULT_MS = 700;

const byId = (id) => document.getElementById(id);
const page = byId("live");
export const setup = JSON.parse(page.dataset.setup);
const words = setup.texts.game;
const { mount } = await import(setup.board).catch((error) => {
  byId("broken").hidden = false;
  throw error;
});

let around = null;
let send = null;
let view = null;
let steps = [];
let board = null;
let trouble = words.connecting;
let unanswered = false;
let resting = 0;
let leaving = false;

/**
 * Starts the match. The page around it gives `render(view, { free, running })`, and `leave()` for
 * when the view belongs to another page. It may give `onView(next, last)`, `onLost()`, `timeIsUp()`, and
 * `status(view)` to replace the usual status.
 */
export function start(surroundings) {
  around = surroundings;
  send = connect(setup.socket, { silence: 10000, onMessage, onLost });
  // A connection that is merely slow to open is no cause for a warning.
  setTimeout(render, 1500);
}

/** Sends a message, unless the last one is still under way. Returns whether it did. */
export function act(message) {
  if (!free()) return false;
  send(message);
  unanswered = true;
  rest(REST_MS);
  render();
  return true;
}

function onMessage(message) {
  if (message.type === "beat") return send({ type: "beat" });
  if (message.type === "view") take(message);
  else trouble = words.retrying;
  render();
}

function onLost(retrying) {
  const onTheClock = setup.clock && view?.stage === "games";
  trouble = !retrying ? words.other_tab : onTheClock ? words.connecting_on_the_clock : words.connecting;
  render();
  around.onLost?.();
}

function rest(milliseconds) {
  resting += 1;
  setTimeout(() => {
    resting -= 1;
    render();
  }, milliseconds);
}

function take(next) {
  around.onView?.(next, view);
  if (next.game?.over && view?.game && !view.game.over && !setup.single_turns) rest(RESULT_MS);
  if (next.game) steps = steps.slice(0, next.game.steps_from).concat(next.game.steps);
  [view, trouble, unanswered] = [next, null, false];
}

function free() {
  return !trouble && !view.paused && !unanswered && !resting;
}

function play(move) {
  const { id, count, legal } = view.game;
  if (legal.includes(move) && free() && !around.timeIsUp?.()) {
    act({ type: "move", game: id, count, move, signs: takeSigns() });
  }
}

function nameOf(seat) {
  const { seats } = view.game;
  const name = words[seats[seat]];
  if (seats[seat] === "you" || seats.length < 3) return name;
  const number = seats.slice(0, seat + 1).filter((who) => who !== "you").length;
  return fill(words.numbered, { name, number });
}

function result({ seats, seat, winners }) {
  if (seats.length === 1 || !winners.length) return words.over;
  if (winners.length > 1 && winners.includes(seat)) return words.tied;
  return winners.includes(seat) ? words.won : fill(words.lost, { name: nameOf(winners[0]) });
}

function status() {
  const { game } = view;
  if (view.stage === "lobby") return setup.texts.lobby.title;
  if (view.ready) return words.waiting;
  if (!game) return view.stage === "practice" ? words.practice_intro : setup.texts.lobby.found;
  if (game.over) return result(game);
  if (game.legal.length) return words.your_turn;
  if (game.awaited[0] < 0) return words.rolling;
  return fill(words.their_turn, { name: nameOf(game.awaited[0]) });
}

function render() {
  say(byId("trouble"), trouble || (view.paused && words.paused));
  if (!view || leaving) return;
  if (!setup.stages.includes(view.stage) || view.part !== setup.part) {
    leaving = true;
    return around.leave();
  }
  const { game } = view;
  page.dataset.stage = view.stage;
  page.dataset.turn = !game || game.over ? "between" : game.legal.length ? "yours" : "theirs";
  page.dataset.free = free();
  page.dataset.steps = game ? steps.length : 0;
  say(byId("status"), around.status?.(view) || status());
  around.render(view, { free: free(), running: !trouble && !view.paused });
  if (game) renderGame(game);
  renderGoOn(game);
}

function renderGame(game) {
  const heading = view.stage === "practice" ? words.practice_number : words.number;
  say(byId("title"), setup.part_title + fill(heading, { number: view.games_begun, left: view.games - view.games_begun }));
  // Single turns share one board, so that the focus and a phone's keyboard stay where they are.
  if (!board || (board.id !== game.id && !setup.single_turns)) {
    byId("board").replaceChildren();
    board = { id: game.id, render: mount(byId("board"), { texts: setup.texts.board, play, nameOf }) };
    // The button that began the game is about to vanish, and Tab would go on from below the board.
    byId("status").focus({ preventScroll: true });
  }
  board.render({ ...game, steps, enabled: free() && game.legal.length > 0 });
}

function renderGoOn(game) {
  const button = byId("go-on");
  const due = view.stage !== "lobby" && (!game || (game.over && !setup.single_turns)) && !view.ready;
  const label = !game ? words.start : view.games_begun < view.games ? words.next_game : words.finish;
  say(button, due && label);
  enable(button, free());
}

byId("go-on").addEventListener("click", () => act({ type: "ready", games_begun: view.games_begun }));
// A key that is held down repeats, and would make move after move.
page.addEventListener("keydown", (event) => {
  if (event.repeat && ["Enter", " "].includes(event.key)) event.preventDefault();
}, true);
