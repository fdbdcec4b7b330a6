// The race to the goal: one lane for each player, with their score and their latest dice.

import { el, fill, say } from "/static/lab/dom.js";
import { drawFace, faceName } from "./dice.js";

/** Many dice get smaller, in more rows of the same height in all, so that nothing below moves. */
function fitDice(box) {
  const { width, height } = box.getBoundingClientRect();
  let rows = 1;
  while (rows < 6 && rows * Math.floor(width / (height / rows + 2)) < box.children.length) rows += 1;
  box.style.setProperty("--rows", rows);
}

/** Adds the lanes to `root`, and returns the function that draws a game in them. */
export function mountLanes(root, { texts, nameOf }) {
  const heading = el("div", { class: "race-heading" });
  const lanes = el("div", { class: "lanes" });
  const spoken = el("p", { class: "visually-hidden", "aria-live": "polite" });
  root.append(heading, lanes, spoken);

  function turnEnd(board, turn) {
    if (!turn) return texts.no_turn_yet;
    return fill(turn.end === "bust" && !board.usual_die ? texts.crossed : texts[turn.end], turn);
  }

  function dieSides(board) {
    const faces = board.die.map((_, place) => drawFace(board, place + 1, texts));
    return el("p", { class: "die-sides" }, texts.die_sides, el("span", { class: "dice" }, faces));
  }

  // The row keeps its place when it is empty, so that the buttons below never move.
  function nextDie(board) {
    const face = board.next_face;
    return el("div", { class: "next-die" }, face ? [texts.next_die, drawFace(board, face, texts)] : []);
  }

  function lane(game, seat) {
    const { board } = game;
    const [own, moving] = [seat === game.seat, seat === board.mover && !game.over];
    const [name, score, target, turn] = [nameOf(seat), board.scores[seat], board.goal, board.turns[seat]];
    const size = (points) => `inline-size: ${(100 * Math.min(points, target)) / target}%`;
    return el(
      "div",
      { class: `lane${own ? " you" : ""}${moving ? " moving" : ""}`, "data-seat": seat },
      el(
        "div",
        { class: "lane-head" },
        el("span", { class: "name" }, name),
        own && board.plan > 0 && el("span", { class: "planned" }, fill(texts.planned, { total: board.plan })),
        el("span", {}, el("span", { class: "score" }, score), el("span", { class: "of-goal" }, ` / ${target}`)),
      ),
      el(
        "div",
        { class: "track", role: "img", "aria-label": fill(texts.progress, { name, score, target }) },
        el("div", { class: "banked", style: size(score) }),
        el("div", { class: "at-stake", style: size(moving ? board.turn_total : 0) }),
      ),
      el(
        "div",
        { class: "turn" },
        el("span", { class: "dice" }, (turn?.faces ?? []).map((face) => drawFace(board, face, texts))),
        el("span", { class: "turn-end" }, turnEnd(board, turn)),
      ),
      own && board.shows_next_die && nextDie(board),
    );
  }

  function lastStep({ board, steps, seat: own }) {
    // A plan's dice are thrown by chance, whose seat is negative.
    const { seat } = steps.findLast((step) => step.seat >= 0);
    const thrown = steps.at(-1).faces.map((face) => faceName(board, face, texts)).join(", ");
    const next = seat === own && board.next_face ? `. ${texts.next_die} ${faceName(board, board.next_face, texts)}` : "";
    return `${nameOf(seat)}: ${thrown}. ${turnEnd(board, board.turns[seat])}${next}`;
  }

  return (game) => {
    const { board } = game;
    if (!heading.children.length) {
      heading.append(el("p", { class: "race-goal" }, fill(texts.goal, { target: board.goal })));
      if (board.start) {
        const scores = board.start.map((score, seat) => `${nameOf(seat)} ${score}`).join(", ");
        heading.append(el("p", { id: "start" }, fill(texts.start, { scores })));
      }
      if (!board.usual_die) heading.append(dieSides(board));
    }
    lanes.replaceChildren(...game.seats.map((_, seat) => lane(game, seat)));
    lanes.querySelectorAll(".dice").forEach(fitDice);
    if (game.steps.length) say(spoken, lastStep(game));
  };
}
