// The race to the goal: one lane for each player, with their score and their latest dice.

import { die, el, fill, say } from "/static/lab/dom.js";

/** Adds the lanes to `root`, and returns the function that draws a game in them. */
export function mountLanes(root, { texts, nameOf }) {
  const goal = el("p", { class: "race-goal" });
  const lanes = el("div");
  const spoken = el("p", { class: "visually-hidden", "aria-live": "polite" });
  root.append(goal, lanes, spoken);

  function turnEnd(turn) {
    return turn ? fill(texts[turn.end], turn) : texts.no_turn_yet;
  }

  function lane(game, seat) {
    const { goal: target, scores, mover, turn_total: total, turns } = game.board;
    const moving = seat === mover && !game.over;
    const [name, score] = [nameOf(seat), scores[seat]];
    const width = (points) => `width: ${(100 * Math.min(points, target)) / target}%`;
    const dice = (turns[seat]?.faces ?? []).map((face) => {
      const shown = die(face, fill(texts.die, { face }));
      shown.classList.toggle("bust", face === 1);
      return shown;
    });
    return el(
      "div",
      { class: `lane${seat === game.seat ? " you" : ""}${moving ? " moving" : ""}`, "data-seat": seat },
      el(
        "div",
        { class: "lane-head" },
        el("span", { class: "name" }, name),
        el("span", {}, el("span", { class: "score" }, score), el("span", { class: "of-goal" }, ` / ${target}`)),
      ),
      el(
        "div",
        { class: "track", role: "img", "aria-label": fill(texts.progress, { name, score, target }) },
        el("div", { class: "banked", style: width(score) }),
        el("div", { class: "at-stake", style: width(moving ? total : 0) }),
      ),
      el(
        "div",
        { class: "turn" },
        el("span", { class: "dice" }, dice),
        el("span", { class: "turn-end" }, turnEnd(turns[seat])),
      ),
    );
  }

  return (game) => {
    say(goal, fill(texts.goal, { target: game.board.goal }));
    lanes.replaceChildren(...game.seats.map((_, seat) => lane(game, seat)));
    const last = game.steps.at(-1);
    if (!last) return;
    const faces = last.faces.map((face) => fill(texts.die, { face })).join(", ");
    say(spoken, `${nameOf(last.seat)}: ${faces}. ${turnEnd(game.board.turns[last.seat])}`);
  };
}
