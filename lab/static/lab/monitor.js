// The experimenter's live monitor.

import { connect } from "./connection.js";
import { el, minutes, say } from "./dom.js";

const LONG_WAIT = 45;

const byId = (id) => document.getElementById(id);
const { socket, entry } = byId("monitor").dataset;
byId("entry").value = location.origin + entry;
// Rows are updated in place, since replacing a button between press and release loses the click.
const subjectRows = new Map();
let view = null;

const send = connect(socket, {
  silence: 10000,
  onMessage(message) {
    const cause = message.failure ?? message.missing_code.join(" ");
    say(byId("trouble"), cause && `Play stands still. ${cause}`);
    if (!message.failure) render((view = message));
  },
  onLost: () => say(byId("trouble"), "No connection to the server. Trying again…"),
});

byId("pause").onclick = () => send({ type: view.paused ? "resume" : "pause" });
byId("door").onclick = () => send({ type: view.closed ? "open" : "close" });

function render({ paused, closed, slots, cost, games, subjects }) {
  const count = (test) => subjects.filter(test).length;
  say(byId("pause"), paused ? "Resume the session" : "Pause the session");
  say(byId("door"), closed ? "Admit people again" : "Start with those here");
  say(byId("summary"), [
    paused && "PAUSED",
    `${subjects.length} of ${slots} came`,
    `${count((s) => s.stage === "lobby" && s.connected)} in the lobby`,
    `${count((s) => s.stage === "games")} playing`,
    `${count((s) => s.stage === "ended")} done`,
    `${count((s) => s.connected === false)} disconnected`,
    `cost so far ${cost}`,
  ].filter(Boolean).join(" · "));
  byId("games").replaceChildren(...games.map(gameRow));
  subjects.forEach(updateSubject);
}

function gameRow({ id, players, score, awaited, seconds, fault }) {
  const who = awaited.join(", ") + (fault ? `, which failed and tries again: ${fault}` : "");
  const cells = [id, players.join(", "), score, who, minutes(seconds)];
  return el("tr", { class: seconds >= LONG_WAIT && "attention" }, cells.map((cell) => el("td", {}, cell)));
}

function where(subject) {
  if (subject.in_apps) return "the study's own apps";
  if (subject.stage === "ended" || subject.outcome !== "unfinished") return subject.outcome.replace("_", " ");
  return view.parts > 1 && subject.treatment ? `part ${subject.part}: ${activity(subject)}` : activity(subject);
}

function activity({ stage, game, idle }) {
  if (stage !== "games") return stage === "quiz" ? "instructions and quiz" : stage;
  return idle === null ? `game ${Math.max(game, 1)}` : `not ready for game ${game + 1} (${minutes(idle)})`;
}

function updateSubject(subject) {
  const name = subject.label || subject.code;
  const connection = { true: "connected", false: "disconnected", null: "" }[subject.connected];
  const cells = [
    name, subject.treatment, where(subject), connection, subject.quiz_tries, minutes(subject.waited),
    subject.timeouts, subject.earned,
  ];
  if (!subjectRows.has(subject.code)) {
    const button = el("button", { type: "button", class: "btn btn-sm btn-outline-danger" });
    button.onclick = () => {
      if (confirm(`${button.textContent}: ${name}? This cannot be undone.`)) {
        send({ type: "remove", subject: subject.code });
      }
    };
    const row = el("tr", {}, cells.map(() => el("td")), el("td", {}, button));
    subjectRows.set(subject.code, byId("subjects").appendChild(row));
  }
  const row = subjectRows.get(subject.code);
  cells.forEach((text, place) => {
    if (row.cells[place].textContent !== String(text)) row.cells[place].textContent = text;
  });
  row.classList.toggle("attention", subject.connected === false || subject.idle >= LONG_WAIT);
  const action = subject.matched && !subject.in_apps ? "Replace with a computer" : "Send to payment";
  say(row.querySelector("button"), subject.removable && action);
}
