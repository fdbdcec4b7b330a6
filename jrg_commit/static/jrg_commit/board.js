import { el, enable, say } from "/static/lab/dom.js";
import { mountLanes } from "/jrg/boards/race/lanes.js";

export function mount(root, { texts, play, nameOf }) {
  const drawLanes = mountLanes(root, { texts, nameOf });
  // A plain, empty box: a default, a slider, arrows or an earlier number would anchor the choice.
  const dice = el("input", {
    id: "dice", class: "form-control", inputmode: "numeric", autocomplete: "off", maxlength: 3,
    "aria-describedby": "dice-error",
  });
  const button = el("button", { id: "commit", class: "option" }, texts.roll_dice);
  const error = el("p", { id: "dice-error", class: "explanation", role: "alert", hidden: "" });
  const form = el(
    "form",
    { class: "commitment", onsubmit: submit },
    el("label", { for: "dice" }, texts.how_many),
    el("div", { class: "options" }, dice, button),
    error,
  );
  root.append(form);
  let shown = null;

  function submit(event) {
    event.preventDefault();
    if (!shown.enabled) return;
    const typed = dice.value.normalize("NFKC").trim();
    const move = /^\d+$/.test(typed) && `commit ${Number(typed)}`;
    say(error, !shown.legal.includes(move) && texts.bad_number);
    play(move);
  }

  return (game) => {
    if (game.count !== shown?.count) {
      dice.value = "";
      say(error, null);
    }
    shown = game;
    drawLanes(game);
    form.hidden = game.over;
    dice.readOnly = !game.legal.length;
    enable(button, game.enabled);
  };
}
