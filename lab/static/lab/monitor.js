// The experimenter's live monitor.

import { connect } from "./connection.js";
import { el, minutes, say } from "./dom.js";

const LONG_WAIT = 45;
const MOST_NAMES = 20;
// So that seat 2 comes before seat 10.
const bySeat = new Intl.Collator(undefined, { numeric: true }).compare;

const byId = (id) => document.getElementById(id);
const nameOf = (subject) => subject.label || subject.code;
const { socket, entry } = byId("monitor").dataset;
byId("entry").value = location.origin + entry;
// Rows are updated in place, since replacing a button between press and release loses the click.
const subjectRows = new Map();
let view = null;

const send = connect(socket, {
  silence: 10000,
  onMessage(message) {
    if (message.logged_out) return location.reload();
    const cause = message.failure ?? message.missing_code.join(" ");
    say(byId("trouble"), cause && `Play stands still. ${cause}`);
    if (!message.failure) render((view = message));
  },
  onLost: () => say(byId("trouble"), "No connection to the server. Trying again…"),
});

byId("entry").onfocus = (event) => event.target.select();
byId("search").oninput = byId("only-stuck").onchange = filter;
byId("pause").onclick = () => send({ type: view.paused ? "resume" : "pause" });
byId("door").onclick = () => {
  if (view.closed) send({ type: "open" });
  else if (confirm(closingQuestion())) send({ type: "close" });
};
byId("rehearsal").onclick = () => {
  const [type, question] = view.rehearsal
    ? ["unmark", "Count this session again? Its people will be paid and exported."]
    : ["mark", "Mark this session as a rehearsal? Payments, exports and reports will leave it out. You can undo this."];
  if (confirm(question)) send({ type });
};

function closingQuestion() {
  const readers = view.subjects.filter((subject) => subject.stage === "consent").map(nameOf).sort(bySeat);
  const named = readers.slice(0, MOST_NAMES).join(", ");
  const more = readers.length > MOST_NAMES ? ` and ${readers.length - MOST_NAMES} more` : "";
  return [
    "Start with those here? Nobody new is admitted. Whoever is left without a partner is sent to payment, with the show-up fee.",
    readers.length > 0
      ? `Still reading the consent: ${named}${more}. They can still agree. Those left over wait up to ` +
        `${Math.round(view.reading_seconds / 60)} minutes for them. One who agrees later may find no partner, and is then sent to payment.`
      : "Nobody is still reading the consent.",
  ].join("\n\n");
}

function render({ paused, closed, rehearsal, idle_settings, slots, cost, games, subjects }) {
  const count = (test) => subjects.filter(test).length;
  const finishing = count((s) => s.stage === "ended" && !s.done);
  say(byId("pause"), paused ? "Resume the session" : "Pause the session");
  say(byId("door"), closed ? "Admit people again" : "Start with those here");
  say(byId("rehearsal"), rehearsal !== null && (rehearsal ? "Count it as a real session" : "Mark as a rehearsal"));
  const remarks = [rehearsal && "This is a rehearsal, which is neither paid nor exported.", ...idle_settings];
  say(byId("remarks"), remarks.filter(Boolean).join(" "));
  say(byId("summary"), [
    paused && "PAUSED",
    `${subjects.length} of ${slots} came`,
    `${count((s) => s.stage === "lobby" && s.connected)} in the lobby`,
    `${count((s) => s.stage === "games")} playing`,
    finishing && `${finishing} not yet at the last page`,
    `${count((s) => s.done)} done`,
    `${count((s) => s.connected === false)} disconnected`,
    `cost so far ${cost}`,
  ].filter(Boolean).join(" · "));
  byId("games").replaceChildren(...games.map(gameRow));
  subjects.forEach(updateSubject);
  filter();
}

/** Shows the rows that hold every word of the search. */
function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const onlyStuck = byId("only-stuck").checked;
  for (const row of [...subjectRows.values(), ...byId("games").rows]) {
    const text = [...row.querySelectorAll("[data-searched]")].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word)) || (onlyStuck && !row.matches(".attention"));
  }
  const shown = [...subjectRows.values()].filter((row) => !row.hidden).length;
  say(byId("found"), (words.length > 0 || onlyStuck) && `People shown: ${shown} of ${subjectRows.size}`);
}

function gameRow({ id, players, score, awaited, seconds, fault }) {
  const who = awaited.join(", ") + (fault ? `, which failed and tries again: ${fault}` : "");
  const cells = [id, players.join(", "), score, who, minutes(seconds)];
  const cell = (text, place) => el("td", { "data-searched": place === 1 }, text);
  return el("tr", { class: (seconds >= LONG_WAIT || Boolean(fault)) && "attention" }, cells.map(cell));
}

function where(subject) {
  const outcome = subject.outcome.replace("_", " ");
  if (subject.done) return `done: ${outcome}`;
  if (subject.fault) return `an own app has failed. ${subject.fault}`;
  if (subject.held) return "an own app's page with no button: advance them on oTree's Monitor";
  if (subject.in_apps) return "the study's own apps";
  if (subject.in_survey) return "survey";
  if (subject.stage === "ended" || subject.outcome !== "unfinished") return `${outcome}, not yet at the last page`;
  return view.parts > 1 && subject.treatment ? `part ${subject.part}: ${activity(subject)}` : activity(subject);
}

function activity({ stage, game, idle }) {
  if (stage === "choice") return "list of prices";
  if (stage !== "games") return stage === "quiz" ? "instructions and quiz" : stage;
  return idle === null ? `game ${Math.max(game, 1)}` : `not ready for game ${game + 1} (${minutes(idle)})`;
}

function updateSubject(subject) {
  const connection = { true: "connected", false: "disconnected", null: "" }[subject.connected];
  const cells = [
    nameOf(subject), subject.treatment, where(subject), connection, subject.quiz_tries, minutes(subject.waited),
    subject.timeouts, subject.earned, subject.flags.join(" "),
  ];
  const row = subjectRows.get(subject.code) ?? addRow(subject, cells.length);
  cells.forEach((text, place) => {
    if (row.cells[place].textContent !== String(text)) row.cells[place].textContent = text;
  });
  const slow = Math.max(subject.idle, subject.awaited) >= LONG_WAIT;
  row.classList.toggle("attention", subject.connected === false || slow || subject.held || Boolean(subject.fault));
  const action = subject.matched && !subject.in_apps ? "Replace with a computer" : "Send to payment";
  say(row.querySelector("button"), subject.removable && action);
}

function addRow(subject, columns) {
  const name = nameOf(subject);
  const button = el("button", { type: "button", class: "btn btn-sm btn-outline-danger" });
  button.onclick = () => {
    if (confirm(`${button.textContent}: ${name}? This cannot be undone.`)) {
      send({ type: "remove", subject: subject.code });
    }
  };
  const cells = Array.from({ length: columns }, (_, place) => el("td", { "data-searched": place < 4 || place === columns - 1 }));
  const row = el("tr", { "data-name": name }, cells, el("td", {}, button));
  const next = [...byId("subjects").rows].find((other) => bySeat(other.dataset.name, name) > 0);
  subjectRows.set(subject.code, row);
  return byId("subjects").insertBefore(row, next ?? null);
}
