// A room's two pages: the welcome, and the wait for a session.

import { connect } from "./connection.js";

const waiting = document.getElementById("room");
if (waiting) {
  connect(waiting.dataset.socket, {
    onMessage: (message) => message.status === "session_ready" && location.reload(),
    onLost() {},
  });
} else {
  const { elements } = document.getElementById("welcome");
  const query = new URLSearchParams(location.search);
  for (const name of ["participant_label", "hash"]) elements[name].value = query.get(name) ?? "";
  elements.participant_label.readOnly = query.has("participant_label");
}
