// A socket that reconnects by itself. It never queues: a message made while away is dropped.

const REPLACED_BY_TAB = 4000;
// The game no longer exists, and its address now leads to a page that says so.
const CLEARED = 4001;

/** With `silence` (ms), a socket that says nothing for that long counts as lost. */
export function connect(path, { onMessage, onLost, silence = null }) {
  const url = `${location.protocol === "https:" ? "wss" : "ws"}://${location.host}${path}`;
  let socket, watchdog;

  function watch() {
    clearTimeout(watchdog);
    if (silence) watchdog = setTimeout(() => lose(true), silence);
  }

  function lose(retry) {
    clearTimeout(watchdog);
    socket.onmessage = socket.onclose = null;
    socket.close();
    onLost(retry);
    if (retry) reopen();
  }

  // Firefox waits longer after each socket that fails, up to a minute, which could cost a turn.
  // So no socket is tried until the server answers.
  async function reopen() {
    // The spread keeps a whole session from returning in the same instant.
    await new Promise((resume) => setTimeout(resume, 500 + 1000 * Math.random()));
    const options = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout?.(10000) };
    const reply = await fetch(import.meta.url, options).catch(() => null);
    (reply?.ok ? open : reopen)();
  }

  function open() {
    socket = new WebSocket(url);
    socket.onmessage = (event) => {
      watch();
      onMessage(JSON.parse(event.data));
    };
    socket.onclose = (event) => (event.code === CLEARED ? location.reload() : lose(event.code !== REPLACED_BY_TAB));
    watch();
  }

  open();
  return (message) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));
}
