// The coin game: the die in play, and each player's sheet, the subject's own first.

import { die, el, enable, fill, say } from "/static/lab/dom.js";
import { amount, coinValue } from "./money.js";
import { sheet } from "./sheet.js";

const highestTotal = ({ coins, sheets }) => 6 * sheets[0].rolls.length * coins.reduce((sum, coin) => sum + coin);

export function mount(root, { texts, play, nameOf }) {
  const face = el("span", { class: "face" });
  const prompt = el("p", { class: "prompt", tabindex: -1 });
  const totals = el("div", { class: "totals" });
  const lesson = el("p", { class: "lesson", hidden: "" });
  const sheets = el("div", { class: "sheets" });
  const spoken = el("p", { class: "visually-hidden", "aria-live": "polite" });
  root.append(el("div", { class: "roll-bar" }, face, prompt, totals), sheets, lesson, spoken);
  const buttons = () => [...sheets.querySelectorAll("button")];
  let drawn = null;
  let row = null;

  // On the document, so that the arrows work before anything has the focus.
  document.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey || !buttons().length) return;
    const from = buttons().indexOf(document.activeElement);
    buttons().at(from < 0 ? Math.min(step, 0) : (from + step) % buttons().length).focus();
    event.preventDefault();
  };

  function button({ board }, column) {
    const label = fill(texts.put, { roll: board.roll, coin: coinValue(texts, board.coins[column]) });
    const onclick = () => play(board.moves[column]);
    return el("button", { type: "button", class: "option", "aria-label": label, onclick }, board.roll);
  }

  function paper(game, seat) {
    const own = seat === game.seat;
    const empty = (column) => (own && game.legal.includes(game.board.moves[column]) ? button(game, column) : null);
    const table = sheet(texts, game.board, seat, nameOf(seat), empty);
    return el("div", { class: `sheet${own ? " you" : ""}` }, table);
  }

  function draw(game) {
    const { board } = game;
    const seats = [...game.seats.keys()].sort((a, b) => (b === game.seat) - (a === game.seat));
    const total = (seat) => el("span", {}, `${nameOf(seat)} `, el("b", {}, amount(texts, board.sheets[seat].total)));
    const hadFocus = sheets.contains(document.activeElement);
    face.replaceChildren(board.roll ? die(board.roll, fill(texts.die, { face: board.roll })) : "");
    prompt.textContent = rollText(game);
    totals.replaceChildren(...seats.map(total));
    sheets.classList.toggle("playing", !game.over);
    sheets.classList.toggle("wide", board.coins.length > 5);
    sheets.classList.toggle("long-values", board.coins.some((coin) => coinValue(texts, coin).length > 3));
    sheets.style.setProperty("--coins", board.coins.length);
    sheets.style.setProperty("--letters", amount(texts, highestTotal(board)).length);
    sheets.replaceChildren(...seats.map((seat) => paper(game, seat)));
    // A placement that the clock made was nobody's choice, and gets neither praise nor blame.
    const late = game.steps.findLast((step) => step.seat === game.seat)?.move === "forfeit";
    say(lesson, !late && board.lesson && lessonText(board.lesson));
    lesson.classList.toggle("right", board.lesson?.loss === 0);
    say(spoken, [placedText(game), lesson.textContent, prompt.textContent].join(" "));
    // Focus goes to the die and never to a coin, which would make that coin the default.
    if (hadFocus) prompt.focus({ preventScroll: true });
    if (board.row !== row) sheets.querySelector(".you .current")?.scrollIntoView({ block: "nearest" });
    row = board.row;
  }

  function rollText({ board: { roll }, legal, awaited }) {
    if (!roll) return "";
    return fill(legal.length ? texts.your_roll : texts.their_roll, { roll, name: nameOf(awaited[0]) });
  }

  function placedText({ board, steps }) {
    const seat = steps.findLast((step) => step.seat >= 0)?.seat;
    if (seat === undefined) return "";
    const { rolls, latest: [line, column] } = board.sheets[seat];
    const [roll, coin] = [rolls[line][column], board.coins[column]];
    return fill(texts.placed, { name: nameOf(seat), roll, coin: coinValue(texts, coin), amount: amount(texts, roll * coin) });
  }

  function lessonText({ roll, coin, best, loss, decided, pay }) {
    const cost = (pay === "win" ? 100 * loss : loss).toLocaleString(document.documentElement.lang, {
      maximumSignificantDigits: 3,
    });
    const values = { roll, coin: coinValue(texts, coin), best: coinValue(texts, best), loss: cost };
    return fill(texts[`lesson_${decided ? "decided" : loss ? pay : "right"}`], values);
  }

  return (game) => {
    const now = JSON.stringify([game.board, game.seats, game.legal]);
    if (now !== drawn) draw(game);
    drawn = now;
    for (const control of buttons()) enable(control, game.enabled);
  };
}
