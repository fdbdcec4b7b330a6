import { el, enable, fill, say } from "/static/lab/dom.js";

export function mount(root, { texts, play }) {
  const [heading, pumps, points] = [el("h2"), el("p", { id: "pumps" }), el("p", { id: "points" })];
  const last = el("p", { "aria-live": "polite" });
  const balloon = el("div", { class: "balloon" });
  const buttons = ["pump", "collect"].map((move) =>
    el("button", { id: move, class: "option", onclick: () => play(move) }, texts[move]),
  );
  const free = el("div", { class: "options" }, buttons);
  // The box starts empty, since a number in it would anchor the choice.
  const number = el("input", { id: "number", class: "form-control", type: "number", min: 0, required: "" });
  const send = el("button", { id: "send", class: "option" }, texts.pump);
  const inAdvance = el(
    "form",
    { onsubmit: (event) => (event.preventDefault(), play(`pump ${Number(number.value)}`)) },
    el("label", { for: "number" }, texts.how_many),
    el("div", { class: "options" }, number, send),
  );
  root.append(heading, el("div", { class: "sky" }, balloon), pumps, last, points, free, inAdvance);
  let finished = 0;

  return ({ board, enabled, over }) => {
    const [lastPumps, lost] = board.done.at(-1) ?? [];
    if (board.done.length !== finished) [finished, number.value] = [board.done.length, ""];
    say(heading, !over && fill(texts.balloon, { number: finished + 1 }));
    say(pumps, !over && board.pumping === "free" && fill(texts.pumps, board));
    say(last, finished > 0 && fill(lost ? texts.lost : texts.kept, { pumps: lastPumps }));
    say(points, fill(texts.points, board));
    balloon.parentNode.hidden = over;
    balloon.style.height = `${25 + (75 * board.pumps) / board.capacity}%`;
    number.max = board.capacity;
    free.hidden = over || board.pumping !== "free";
    inAdvance.hidden = over || board.pumping === "free";
    for (const button of [...buttons, send]) enable(button, enabled);
  };
}
