// A student's last page: their play against the best, as soon as the server has worked it out.

import { el } from "../lab/dom.js";

const POLL_MS = 1500;
const section = document.getElementById("review");

async function follow() {
  const reply = await fetch(section.dataset.address).catch(() => null);
  const review = reply?.ok ? await reply.json().catch(() => null) : null;
  if (!review || review.working) return setTimeout(follow, POLL_MS);
  section.replaceChildren(...(review.title ? partsOf(review) : []), el("p", {}, review.remark));
  section.dataset.ready = true;
}

function partsOf({ title, headings, tables, costliest_title, costliest }) {
  const mistake = ({ game, text }) => el("li", {}, el("b", {}, game), el("br"), text);
  return [
    el("h2", {}, title),
    ...tables.map((table) => tableOf(table, headings)),
    el("h2", {}, costliest_title),
    el("ol", { id: "costliest" }, costliest.map(mistake)),
  ];
}

function tableOf({ title, rows }, [measure, ...sides]) {
  const head = [title || measure, ...sides].map((heading) => el("th", { scope: "col" }, heading));
  const row = ([name, ...values]) =>
    el("tr", {}, el("th", { scope: "row" }, name), values.map((value) => el("td", {}, value)));
  return el("table", { class: "table table-sm review" }, el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows.map(row)));
}

follow();
