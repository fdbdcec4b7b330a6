import { el, enable, fill, say } from "/static/lab/dom.js";
import { numberForm } from "/jrg/boards/race/number_form.js";
import { mountRace } from "/jrg/boards/race/race.js";

export function mount(root, { texts, play, nameOf }) {
  const rolling = rollOrHold(texts, play);
  let planning = null;
  return mountRace(root, { texts, nameOf }, ({ board, legal }) => {
    if (!board.states_plans || legal.includes("roll")) return rolling;
    return (planning ??= statedPlan(texts, board.goal, play));
  });
}

function rollOrHold(texts, play) {
  const stake = el("b", { id: "stake" });
  const buttons = ["roll", "hold"].map((move) =>
    el("button", { id: move, type: "button", class: "option", onclick: () => play(move) }, texts[move]),
  );
  return {
    node: el("div", {}, el("p", { class: "stake" }, `${texts.stake} `, stake), el("div", { class: "options" }, buttons)),
    draw(game) {
      say(stake, game.legal.length ? String(game.board.turn_total) : "–");
      for (const button of buttons) enable(button, game.enabled && game.legal.includes(button.id));
    },
  };
}

function statedPlan(texts, most, play) {
  const [question, refusal] = [texts.which_plan, texts.bad_total].map((text) => fill(text, { most }));
  return numberForm({ id: "total", action: "plan", question, button: texts.state_plan, refusal }, play);
}
