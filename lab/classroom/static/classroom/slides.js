// Draws one slide of a class's results: bar charts in columns, or the rankings.

import { el } from "../lab/dom.js";

export function slideOf({ title, text, columns = [], tables = [], remark }) {
  return [
    el("h1", {}, title),
    el("p", { class: "lead" }, text),
    el("div", { class: "columns" }, columns.map(columnOf), tables.map(rankingOf)),
    el("p", { class: "aside" }, remark),
  ];
}

/** A long name gets smaller letters, since a second line would push the last row off the screen. */
export function fitNames(slide) {
  for (const name of slide.querySelectorAll(".ranking td:nth-child(2) bdi")) {
    const room = 0.93 * name.parentElement.clientWidth;
    if (name.offsetWidth > room) name.style.fontSize = `${room / name.offsetWidth}em`;
  }
}

function columnOf({ title, charts }) {
  return el("div", {}, title !== "" && el("h2", {}, title), charts.map(chartOf));
}

function chartOf({ title, bars }) {
  const row = ({ label, length, text, benchmark }) =>
    el(
      "tr",
      { class: benchmark && "benchmark" },
      el("th", { scope: "row" }, label),
      el("td", {}, el("span", { class: "bar", style: `--length: ${length}` }), text),
    );
  return el("table", { class: "chart" }, title !== "" && el("caption", {}, title), el("tbody", {}, bars.map(row)));
}

function rankingOf({ title, headings, rows, more }) {
  const row = (cells) => el("tr", {}, cells.map((cell) => el("td", {}, el("bdi", {}, cell))));
  const head = el("tr", {}, headings.map((heading) => el("th", { scope: "col" }, heading)));
  return el(
    "div",
    {},
    el("h2", {}, title),
    el("table", { class: "ranking" }, el("thead", {}, head), el("tbody", {}, rows.map(row))),
    el("p", { class: "aside" }, more),
  );
}
