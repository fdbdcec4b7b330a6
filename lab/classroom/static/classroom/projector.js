// The projector: who has joined, and then, when the teacher asks, one slide of results at a time.

import { el, enable, fill, say } from "../lab/dom.js";
import { fitNames, slideOf } from "./slides.js";

const POLL_MS = 1000;
// A presenter's remote control sends the Page keys.
const STEPS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };

const byId = (id) => document.getElementById(id);
const words = JSON.parse(document.body.dataset.words);
const sleep = () => new Promise((resolve) => setTimeout(resolve, POLL_MS));

let slides = [];
let page = 0; // 0 is the page for joining.
let working = false;

/** The server's answer, or null if it gives none. */
async function ask(path, options) {
  const reply = await fetch(`${location.pathname}/${path}`, options).catch(() => null);
  if (reply?.redirected || reply?.status === 403) location.reload();
  return reply?.ok && !reply.redirected ? reply.json().catch(() => null) : null;
}

async function follow() {
  for (;;) {
    const roster = await ask("progress");
    say(byId("notice"), roster ? roster.notice : words.offline);
    if (roster) showRoster(roster);
    await sleep();
  }
}

function showRoster({ count, students }) {
  say(byId("count"), count);
  // The more there are, the smaller each is drawn, so that all stay on the screen.
  byId("students").style.setProperty("--size", Math.min(1, Math.max(0.45, Math.sqrt(26 / students.length))));
  byId("students").replaceChildren(
    ...students.map(({ name, doing, text, share }) =>
      el("li", { "data-doing": doing, style: `--share: ${share}` }, el("bdi", {}, name), el("span", {}, text)),
    ),
  );
}

/** After a reload, the server's latest slides come back, at the page that was up. */
async function resume() {
  page = Number(location.hash.slice(1)) || 0;
  const state = await ask("results");
  if (state?.slides?.length) show(state.slides, page);
  else if (page || state?.working) askForResults();
}

async function askForResults(event) {
  event?.preventDefault();
  if (working) return;
  setWorking(true, words.working);
  let state = await ask("results", { method: "POST", body: new URLSearchParams(new FormData(byId("ask"))) });
  while (state?.working) {
    await sleep();
    state = await ask("results");
  }
  setWorking(false, !state ? words.failed : state.error || (!state.slides?.length && words.too_early));
  if (state?.slides?.length) show(state.slides, page || 1);
}

function show(made, at) {
  slides = made;
  say(byId("show"), words.update);
  byId("show").className = "btn btn-outline-dark";
  turnTo(at);
}

function setWorking(on, message) {
  working = on;
  enable(byId("show"), !on);
  byId("message").textContent = message || "";
}

function turnTo(wanted) {
  page = Math.max(0, Math.min(slides.length, wanted));
  byId("joining").hidden = page > 0;
  byId("slide").hidden = page === 0;
  byId("slide").replaceChildren(...(page ? slideOf(slides[page - 1]) : []));
  fitNames(byId("slide"));
  history.replaceState(null, "", page ? `#${page}` : location.pathname + location.search);
  byId("pages").hidden = slides.length === 0;
  say(byId("page"), page > 0 && fill(words.page, { page, pages: slides.length }));
  enable(byId("back"), page > 0);
  enable(byId("next"), page < slides.length);
}

byId("ask").onsubmit = askForResults;
byId("show").disabled = false;
byId("back").onclick = () => turnTo(page - 1);
byId("next").onclick = () => turnTo(page + 1);
addEventListener("keydown", (event) => {
  if (!(event.key in STEPS) || event.altKey || event.metaKey || slides.length === 0) return;
  event.preventDefault();
  turnTo(page + STEPS[event.key]);
});
follow();
resume();
