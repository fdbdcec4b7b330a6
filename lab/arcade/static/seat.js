// A visitor's page around the match: the invitation, the friend's doings, and resigning.

import { allowSound, callBack } from "/static/lab/call.js";
import { enable, fill, say } from "/static/lab/dom.js";
import { act, setup, start } from "/static/lab/match.js";
import { mountInvitation } from "./invitation.js";

const byId = (id) => document.getElementById(id);
const words = setup.texts.table;
let running = null;

if (setup.invite) mountInvitation(setup.invite, words);
if (byId("way-back")) {
  byId("way-back").value = location.origin + location.pathname;
  byId("way-back").onfocus = (event) => event.target.select();
}

start({
  onView(next, last) {
    if (last?.table.friend && last.stage === "lobby" && next.stage === "games" && document.hidden) {
      callBack(setup.texts.lobby.found);
    }
    // The news is at the top, and the buttons that cause it are below a board that can be tall.
    if (last && headline(next) !== headline(last)) scrollTo({ top: 0, behavior: "instant" });
  },
  status({ stage, game, ready, table }) {
    if (!game) return (stage !== "lobby" || !table.friend) && setup.texts.lobby.found;
    if (table.slow && !game.over && !game.legal.length) return words.slow;
    if (ready || table.resigned === null) return null;
    return table.resigned === game.seat ? words.you_resigned : words.friend_resigned;
  },
  render({ game, table }, { free }) {
    running = game && !game.over ? game.id : null;
    say(byId("friend"), newsOfFriend(game, table));
    byId("invitation").hidden = !setup.invite || table.friend !== "invited";
    byId("resign").hidden = !running;
    enable(byId("really-resign"), free);
    if (!running) byId("resigning").close();
    say(byId("tally"), Object.values(table.tally).some(Boolean) && fill(words.tally, table.tally));
  },
  leave: () => location.replace("/"),
});

function headline({ game, ready, table }) {
  return JSON.stringify([game?.id, ready, table.resigned, newsOfFriend(game, table)]);
}

function newsOfFriend(game, { friend, wants_rematch: wantsRematch }) {
  if (friend !== "away") return wantsRematch && words.wants_rematch;
  if (!game) return words.host_away;
  return game.over ? words.friend_gone : words.friend_away;
}

byId("copy").addEventListener("click", allowSound);
byId("resign").addEventListener("click", () => byId("resigning").showModal());
byId("really-resign").addEventListener("click", (event) => {
  if (!act({ type: "resign", game: running })) event.preventDefault();
});
