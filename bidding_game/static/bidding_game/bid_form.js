// The sealed bid.

import { el, enable, fill, say, plainDigits } from "/static/lab/dom.js";
import { DOUBLE_TAP } from "./cells.js";
import { withStar } from "./history.js";

export function mountBidForm(root, { texts, play }) {
  // A plain, empty box: a default, a slider or an earlier number would anchor the bid.
  const chips = el("input", {
    id: "bid", class: "form-control", inputmode: "numeric", autocomplete: "off", maxlength: 6,
    "aria-describedby": "bid-error", dir: "ltr", oninput: () => say(error, null),
  });
  const label = el("label", { for: "bid" });
  const star = el("input", { id: "add-star", type: "checkbox" });
  const starChoice = el("label", { class: "star-choice" }, star, texts.add_star);
  const button = el("button", { id: "send-bid", class: "option" }, texts.send_bid);
  const error = el("p", { id: "bid-error", class: "explanation", role: "alert", hidden: "" });
  const row = el("div", { class: "bid-row" }, chips, starChoice, button);
  const form = el("form", { class: "bid-form", onsubmit: submit }, label, row, error);
  const sealed = el("p", { id: "sealed", role: "status" });
  root.append(form, sealed);
  let shown = null;
  let sentAt = -Infinity;

  function submit(event) {
    event.preventDefault();
    // The second tap of a double tap can find the next auction's empty box, and is no mistake.
    if (!shown.enabled || (!chips.value && event.timeStamp - sentAt < DOUBLE_TAP.ms)) return;
    const [, digits, typedStar] = /^(\d+)\s*([*★]?)$/.exec(plainDigits(chips.value)) ?? [];
    const plain = `bid ${Number(digits)}`;
    const move = typedStar || star.checked ? `${plain}*` : plain;
    const most = shown.board.piles[shown.seat];
    const fault = shown.legal.includes(plain) ? texts.no_star : fill(texts.bad_bid, { most });
    say(error, !shown.legal.includes(move) && fault);
    if (shown.legal.includes(move)) sentAt = event.timeStamp;
    play(move);
  }

  function draw(game) {
    const { mover, own_bid: own, piles, star: holder } = game.board;
    if (game.count !== shown?.count) {
      form.reset();
      say(error, null);
    }
    shown = game;
    form.hidden = mover !== null || !game.legal.length;
    starChoice.hidden = holder !== game.seat;
    say(label, fill(texts.your_bid, { most: piles[game.seat] }));
    say(sealed, own && fill(texts.sealed, { bid: withStar(own, texts) }));
    enable(button, game.enabled);
  }

  return { draw, focus: () => chips.focus({ preventScroll: true }) };
}
