// The advice that the server sent. It stands apart from the buttons, which keep one look.

import { el, fill } from "/static/lab/dom.js";

/** Adds the advice's box to `root`, and returns the function that draws a game's advice in it. */
export function mountAdvice(root, texts) {
  const title = el("p", { id: "advice-title", "aria-live": "polite" });
  const list = el("ul", { id: "chances", "aria-labelledby": "advice-title" });
  const box = el("div", { id: "advice", hidden: "" }, title, list);
  root.append(box);
  let drawn = null;

  function moveName(move) {
    const [action, number] = move.split(" ");
    return number ?? texts[action];
  }

  function chance([move, thousandths]) {
    const percent = fill(texts.percent, { whole: Math.floor(thousandths / 10), tenths: thousandths % 10 });
    return el("li", { "data-move": move }, el("b", {}, moveName(move)), " ", el("span", {}, percent));
  }

  return ({ board }) => {
    const { advice, advice_kind: kind, advice_timing: timing } = board;
    // Drawing the same list again would undo the subject's scrolling.
    if (kind === "none" || drawn === JSON.stringify(advice)) return;
    drawn = JSON.stringify(advice);
    const long = kind === "chances" && board.method !== "free-roll";
    box.hidden = false;
    box.classList.toggle("long", long);
    list.hidden = kind !== "chances";
    // A long list scrolls, so the keyboard must reach it. A short one is read out as it changes.
    list.setAttribute(...(long ? ["tabindex", "0"] : ["aria-live", "polite"]));
    list.replaceChildren(...(advice?.chances ?? []).map(chance));
    if (!advice) return title.replaceChildren();
    title.replaceChildren(texts[`${advice.best ? "best" : "chances"}_${timing}`]);
    if (advice.best) title.append(" ", el("b", { "data-move": advice.best }, moveName(advice.best)));
  };
}
