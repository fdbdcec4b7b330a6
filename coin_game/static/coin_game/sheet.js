// One player's sheet: a column for each coin, a row for each round, and the totals.

import { el } from "/static/lab/dom.js";
import { amount, coinValue } from "./money.js";

/** `empty(column)` gives what a free cell of the current row holds. */
export function sheet(texts, board, seat, name, empty) {
  const { rolls, latest, total } = board.sheets[seat];
  const named = board.coins.every((coin) => texts[`coin_${coin}`]);

  function heading(coin) {
    const label = named ? el("span", { class: "coin-name" }, texts[`coin_${coin}`]) : null;
    return el("th", { scope: "col" }, el("span", { class: "coin" }, coinValue(texts, coin)), label);
  }

  function cell(roll, row, column) {
    if (!roll) return el("td", {}, row + 1 === board.row ? empty(column) : null);
    return el(
      "td",
      { class: latest[0] === row && latest[1] === column ? "latest" : null },
      el("span", { class: "written" }, roll),
      el("span", { class: "product" }, amount(texts, roll * board.coins[column])),
    );
  }

  function line(written, row) {
    const sum = written.reduce((cents, roll, column) => cents + roll * board.coins[column], 0);
    return el(
      "tr",
      { class: row + 1 === board.row ? "current" : null },
      el("th", { scope: "row" }, row + 1),
      written.map((roll, column) => cell(roll, row, column)),
      el("td", { class: "row-total" }, sum ? amount(texts, sum) : null),
    );
  }

  const corner = el("th", { scope: "col", class: "corner" }, el("span", { class: "visually-hidden" }, texts.row));
  const grandTotal = el("th", { scope: "row", colspan: board.coins.length + 1 }, texts.grand_total);
  return el(
    "table",
    {},
    el("caption", {}, name),
    el("thead", {}, el("tr", {}, corner, board.coins.map(heading), el("th", { scope: "col", class: "sum" }, texts.total))),
    el("tbody", {}, rolls.map(line)),
    el("tfoot", {}, el("tr", {}, grandTotal, el("td", { class: "grand-total" }, amount(texts, total)))),
  );
}
