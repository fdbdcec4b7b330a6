// Counts a few signs of scripts and outside help, which go to our server with a move or a form.
// It keeps no keys, no pasted text and nothing that identifies a browser.

let counts = {};
let input = false;
let hiddenAt = null;

const add = (name, amount) => (counts[name] = (counts[name] ?? 0) + amount);

// A screen reader and voice control send trusted events too. Only a script's are not.
for (const type of ["click", "keydown", "pointerdown", "input"]) {
  addEventListener(type, (event) => (input ||= event.isTrusted), true);
}
addEventListener("paste", () => add("pastes", 1), true);
document.addEventListener("visibilitychange", () => {
  if (document.hidden && document.querySelector('#live[data-turn="yours"]')) {
    hiddenAt = Date.now();
    add("page_leaves", 1);
  } else if (!document.hidden && hiddenAt) {
    add("seconds_away", Math.round((Date.now() - hiddenAt) / 1000));
    hiddenAt = null;
  }
});

/** All since the last call. */
export function takeSigns() {
  const signs = { ...counts, input, automated: Number(navigator.webdriver === true) };
  [counts, input] = [{}, false];
  return signs;
}
