// The form for a move that names a number: the dice to commit to, or a plan's total.

import { el, enable, plainDigits, say } from "/static/lab/dom.js";

/** Returns the form, and the function that draws a game in it. `action` is the move's first word. */
export function numberForm({ id, action, question, button: buttonText, refusal }, play) {
  // A plain, empty box: a default, a slider, arrows or an earlier number would anchor the choice.
  const box = el("input", {
    id, class: "form-control", inputmode: "numeric", autocomplete: "off", maxlength: 4, placeholder: "…",
    "aria-describedby": `${id}-error`,
  });
  const button = el("button", { id: action, class: "option" }, buttonText);
  const error = el("p", { id: `${id}-error`, class: "explanation", role: "alert", hidden: "" });
  const form = el(
    "form",
    { class: "number-form", onsubmit: submit },
    el("label", { for: id }, question),
    el("div", { class: "options" }, box, button),
    error,
  );
  let shown = null;

  function submit(event) {
    event.preventDefault();
    if (!shown.enabled) return;
    const typed = plainDigits(box.value);
    const move = /^\d+$/.test(typed) && `${action} ${Number(typed)}`;
    say(error, !shown.legal.includes(move) && refusal);
    play(move);
  }

  function draw(game) {
    if (game.count !== shown?.count || game.id !== shown.id) {
      box.value = "";
      say(error, null);
    }
    shown = game;
    // A phone would put its keyboard away between single turns.
    box.readOnly = !game.legal.length && !game.board.one_turn;
    enable(button, game.enabled);
  }

  return { node: form, draw };
}
