// Both players' sides and piles, one's own first.

import { el } from "/static/lab/dom.js";

export function mountPlayers(root, { texts, nameOf }, { icon, sideName }) {
  function card(game, seat) {
    const { piles, star, turns, rival_has_bid: rivalHasBid } = game.board;
    const own = seat === game.seat;
    const starChip = el("span", { class: "star-chip", role: "img", "aria-label": texts.star_name }, texts.star);
    const pile = el(
      "div",
      { class: "pile" },
      el("span", { class: "chips" }, piles[seat]),
      el("span", { class: "unit" }, ` ${texts.chips_name} `),
      star === seat && starChip,
    );
    return el(
      "div",
      { class: `player ${own ? "you" : "rival"}${game.awaited.includes(seat) ? " awaited" : ""}` },
      el("svg", { viewBox: "-50 -50 100 100", role: "img", "aria-label": sideName(seat) }, icon(seat)),
      el("div", {}, el("div", { class: "name" }, nameOf(seat)), turns === "bidding" && pile),
      !own && rivalHasBid && el("span", { class: "has-bid" }, texts.has_bid),
    );
  }

  return (game) => root.replaceChildren(card(game, game.seat), card(game, 1 - game.seat));
}
