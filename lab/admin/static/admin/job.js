// Follows something that is being made, and shows its page again when it is ready.

import { minutes, say } from "../lab/dom.js";

const working = document.getElementById("working");

async function follow() {
  try {
    const reply = await fetch(working.dataset.progress);
    const { step, share, seconds } = reply.ok && !reply.redirected ? await reply.json() : {};
    if (!step) return location.reload();
    say(document.getElementById("step"), step);
    say(document.getElementById("elapsed"), minutes(seconds));
    if (share) working.querySelector("progress").value = share;
  } catch {
    say(document.getElementById("step"), "No connection to the server. Trying again");
  }
  setTimeout(follow, 500);
}

if (working) follow();
