// A subject's live page: the lobby, the clock and the notices around the match.

import { allowSound, beep, callBack, soundIsOn } from "./call.js";
import { fill, minutes, say } from "./dom.js";
import { setup, start } from "./match.js";
import { pulse, sendForm } from "./page.js";

const BLOCKED_AFTER_TRIES = 5;

const byId = (id) => document.getElementById(id);
const words = setup.texts.game;

let connected = false;
let deadline = null;
let clockRuns = false;
let failures = 0;

start({
  onView(next, last) {
    if (last?.stage === "lobby" && next.stage === "games" && last.lobby.waited > 1) {
      callBack(setup.texts.lobby.found);
    }
    connected = true;
    byId("blocked").hidden = true;
    deadline = next.seconds_left == null ? null : performance.now() + 1000 * next.seconds_left;
  },
  onLost() {
    if (!connected && setup.may_give_up) checkBlocked();
  },
  render(view, { running }) {
    say(byId("timeouts"), view.timeouts && fill(words.timeouts, view));
    byId("stand-in").hidden = !view.game?.someone_left;
    renderLobby(view.lobby);
    clockRuns = running;
    renderCountdown();
  },
  leave: () => sendForm(),
  // The server waits a little longer, for a move that is on its way. A fast line gains no time by it.
  timeIsUp: () => clockRuns && deadline !== null && performance.now() > deadline,
});

/** Sockets are blocked if they keep failing while the server answers plain requests. */
async function checkBlocked() {
  failures = (await pulse()) ? failures + 1 : 0;
  byId("blocked").hidden = connected || failures < BLOCKED_AFTER_TRIES;
}

function renderLobby(lobby) {
  byId("lobby").hidden = !lobby;
  if (!lobby) return;
  const text = setup.texts.lobby;
  say(byId("waited"), fill(text.waited, { time: minutes(lobby.waited) }));
  say(byId("cap"), lobby.cap && fill(lobby.in_group ? text.cap_group : text.cap, { time: minutes(lobby.cap) }));
  byId("sound").hidden = soundIsOn();
  byId("invitation").hidden = !setup.invite;
  if (setup.invite && !byId("invite").value) byId("invite").value = location.origin + setup.invite;
}

function renderCountdown() {
  const seconds = Math.max(0, Math.ceil((deadline - performance.now()) / 1000));
  say(byId("countdown"), deadline !== null && clockRuns && fill(words.seconds_left, { seconds }));
}

byId("sound").addEventListener("click", beep);
for (const gesture of ["click", "keydown"]) {
  byId("live").addEventListener(gesture, () => !byId("lobby").hidden && allowSound());
}
setInterval(renderCountdown, 250);
