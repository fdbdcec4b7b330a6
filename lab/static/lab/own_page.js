// On a page of a study's own app: stops its timer in a pause or an outage, and leaves when sent on.

const { pulse, held: wasHeld, paused: pausedText } = document.getElementById("jrg-own-page").dataset;
const timer = window.jQuery?.(".otree-timer__time-left");
const notice = Object.assign(document.createElement("p"), { className: "alert alert-warning", textContent: pausedText });
notice.setAttribute("role", "alert");
let stoppedAt = null;
let end = null;
timer?.on("update.countdown", (event) => (end = event.finalDate.valueOf()));

async function ask() {
  const reply = await fetch(pulse, { method: "POST" }).catch(() => null);
  const { paused, held, sent_on: sentOn } = reply?.ok ? await reply.json() : {};
  // A server that has started again learns from the reload that this person is still waiting.
  if (sentOn || (reply?.ok && wasHeld && !held)) return location.replace(location.pathname);
  paused ? document.body.prepend(notice) : notice.remove();
  const running = reply?.ok && !paused;
  if (end && !running && !stoppedAt) {
    stoppedAt = Date.now();
    timer.countdown("pause");
  } else if (running && stoppedAt) {
    timer.countdown((end += Date.now() - stoppedAt));
    stoppedAt = null;
  }
  setTimeout(ask, timer?.length ? 1000 : 3000);
}

ask();
