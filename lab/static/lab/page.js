// Every page of a session: sends its form until the server has it, and says that the page is open.

import { takeSigns } from "./signs.js";

const PULSE_MS = 5000;
const RETRY_MS = 2000;

const byId = (id) => document.getElementById(id);
let sending = false;

// A browser's own submission would end on its error page while the server is down.
byId("form")?.addEventListener("submit", (event) => {
  event.preventDefault();
  sendForm(event.submitter);
});

export async function sendForm(button = null) {
  if (sending) return;
  sending = true;
  const body = new URLSearchParams(new FormData(byId("form")));
  if (button?.name) body.append(button.name, button.value);
  body.append("jrg-signs", JSON.stringify(takeSigns()));
  while (!(await arrives(body))) {
    byId("offline").hidden = false;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  location.replace(location.pathname);
}

async function arrives(body) {
  const reply = await fetch(location.pathname, { method: "POST", body, redirect: "manual" }).catch(() => null);
  return reply !== null && reply.status < 500;
}

/** Whether the server answers plain requests. */
export async function pulse() {
  const reply = await fetch(byId("offline").dataset.pulse, { method: "POST" }).catch(() => null);
  if (reply?.ok) byId("paused").hidden = !(await reply.json()).paused || Boolean(byId("live"));
  return Boolean(reply?.ok);
}

// The live page has its socket for this, and the last page has nothing left to wait for.
if (byId("form") && !byId("live")) {
  pulse();
  setInterval(pulse, PULSE_MS);
}
