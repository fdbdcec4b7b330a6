// The race's board: the lanes, any advice, and below them the controls that are due.

import { el } from "/static/lab/dom.js";
import { mountAdvice } from "./advice.js";
import { mountLanes } from "./lanes.js";

/** `controlsFor(game)` returns the controls to show: their `node`, and their `draw(game)`. */
export function mountRace(root, { texts, nameOf }, controlsFor) {
  const drawLanes = mountLanes(root, { texts, nameOf });
  const foot = el("div", { class: "race-foot" });
  const drawAdvice = mountAdvice(foot, texts);
  const holder = el("div", { class: "race-controls", tabindex: -1 });
  foot.append(holder);
  root.append(foot);
  root.classList.add("race");

  return (game) => {
    drawLanes(game);
    drawAdvice(game);
    const controls = controlsFor(game);
    // After a single turn the next comes at once, so the controls stay.
    holder.hidden = game.over && !game.board.one_turn;
    foot.classList.toggle("playing", !holder.hidden);
    if (holder.firstChild !== controls.node) {
      holder.replaceChildren(controls.node);
      // Tab now leads to the controls, and none of them is suggested by having the focus.
      const reading = document.activeElement.closest("details");
      if (!reading) holder.focus({ preventScroll: true });
    }
    controls.draw(game);
  };
}
