// The form for a new session. The server checks each change, and says what the session would cost.

import { el, enable, say } from "../lab/dom.js";

const byId = (id) => document.getElementById(id);
const form = byId("new-session");
const controls = [...form.querySelectorAll(".fields [name]")];
const button = byId("create");
const buttonText = button.textContent;
let latest = 0;
let creating = false;
let typing;

async function ask(extra = {}) {
  const body = new URLSearchParams([...new FormData(form), ...Object.entries(extra)]);
  for (const box of controls.filter((control) => control.type === "checkbox")) body.set(box.name, box.checked);
  try {
    const reply = await fetch(location.pathname, { method: "POST", body });
    if (reply.ok && !reply.redirected) return await reply.json();
    return { errors: { "": "The server refused this form. Reload the page, and log in if it asks." } };
  } catch {
    return { errors: { "": "No connection to the server. Look under Sessions before you try again." } };
  }
}

function show({ errors = {}, about, cost, assumptions, notes = [] }) {
  for (const control of controls) {
    const faulty = control.name in errors;
    control.classList.toggle("is-invalid", faulty);
    control.setAttribute("aria-invalid", faulty);
    say(byId(`${control.name}-error`), faulty && errors[control.name]);
  }
  const general = Object.entries(errors).find(([name]) => !controls.some((control) => control.name === name));
  say(byId("refusal"), general?.[1] ?? (Object.keys(errors).length > 0 && "Mend the marked fields first."));
  say(byId("about"), about);
  say(byId("cost"), cost);
  say(byId("assumptions"), assumptions);
  byId("notes").replaceChildren(...notes.map((note) => el("li", {}, note)));
}

async function check() {
  byId("completion_codes").hidden = !form.dataset.online.split(" ").includes(byId("platform").value);
  const asked = ++latest;
  const answer = await ask();
  if (asked === latest && !creating) show(answer);
}

async function create() {
  if (creating) return;
  clearTimeout(typing);
  latest++;
  setCreating(true);
  const answer = await ask({ create: true });
  if (answer.go) return location.assign(answer.go);
  setCreating(false);
  show(answer);
  form.querySelector(".is-invalid")?.focus();
}

function setCreating(now) {
  creating = now;
  enable(button, !now);
  button.textContent = now ? "Creating… A new game is solved first." : buttonText;
}

form.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(check, 400);
});
form.addEventListener("submit", (event) => event.preventDefault());
button.addEventListener("click", create);
button.disabled = false;
// Also when the Back button brings the page out of the browser's memory.
addEventListener("pageshow", () => {
  setCreating(false);
  check();
});
