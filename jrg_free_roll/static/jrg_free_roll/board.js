import { el, enable, say } from "/static/lab/dom.js";
import { mountLanes } from "/jrg/boards/race/lanes.js";

export function mount(root, { texts, play, nameOf }) {
  const drawLanes = mountLanes(root, { texts, nameOf });
  const stake = el("b", { id: "stake" });
  const buttons = ["roll", "hold"].map((move) =>
    el("button", { id: move, type: "button", class: "option", onclick: () => play(move) }, texts[move]),
  );
  const controls = el(
    "div",
    {},
    el("p", { class: "stake" }, `${texts.stake} `, stake),
    el("div", { class: "options" }, buttons),
  );
  root.append(controls);

  return (game) => {
    drawLanes(game);
    controls.hidden = game.over;
    say(stake, game.legal.length ? String(game.board.turn_total) : "–");
    for (const button of buttons) enable(button, game.enabled && game.legal.includes(button.id));
  };
}
