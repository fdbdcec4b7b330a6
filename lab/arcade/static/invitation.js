// The link for a friend: copying it, and saying how far it reaches.

import { say } from "/static/lab/dom.js";

const THIS_COMPUTER = /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;
// Private addresses, and names that only a local network resolves.
const THIS_NETWORK = /^((10\.\d+|172\.(1[6-9]|2\d|3[01])|192\.168|169\.254)(\.\d+){2}|\[f[cde].+|[^.[]+|.+\.(local|lan|internal))$/;

const byId = (id) => document.getElementById(id);

/** The name of the warning for a link to this host, or null. */
export function reachOf(host) {
  return THIS_COMPUTER.test(host) ? "only_this_computer" : THIS_NETWORK.test(host) ? "only_this_network" : null;
}

export function mountInvitation(path, words) {
  const field = byId("invite");
  field.value = location.origin + path;
  field.addEventListener("focus", () => field.select());
  say(byId("reach"), words[reachOf(location.hostname)]);
  byId("copy").addEventListener("click", async () => {
    byId("copied").textContent = (await copy(field)) ? words.copied : words.not_copied;
  });
}

async function copy(field) {
  try {
    await navigator.clipboard.writeText(field.value);
    return true;
  } catch {
    // Plain http, as on a local network, has no navigator.clipboard.
    field.select();
    return document.execCommand("copy");
  }
}
