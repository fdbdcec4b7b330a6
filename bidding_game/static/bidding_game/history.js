// What has happened: the latest turn in words, and all turns in a table.

import { el, fill } from "/static/lab/dom.js";

const FORFEIT = "forfeit";

export function withStar(bid, texts) {
  return bid.replace("*", texts.star);
}

export function hasMove(game) {
  return game.board.mover === game.seat;
}

/** The latest move that changed the board, if there is one. */
export function lastMove(game) {
  return game.board.history.findLast(({ move }) => move && move !== FORFEIT)?.move;
}

function moveName({ move, taken }, texts) {
  const [, from, to] = /^([a-h]\d)([a-h]\d)/.exec(move) ?? [];
  if (from) return `${from}${taken ? "×" : "–"}${to}`;
  return move === FORFEIT ? texts.forfeit : move;
}

/** What a chess move did besides going from square to square, or "". */
function moveEffects({ taken, castled, promoted }, texts) {
  const effects = [
    taken && fill(texts.takes, { piece: texts[taken] }),
    castled && texts.castles,
    promoted && fill(texts.becomes, { piece: texts[promoted] }),
  ];
  return effects.filter(Boolean).join(", ");
}

/** How the star settled equal bids: "added" or "kept". Null if the bids differed, or there were none. */
function starUse({ bids, mover }) {
  if (!bids.length || parseInt(bids[0]) !== parseInt(bids[1])) return null;
  return bids[mover].endsWith("*") ? "added" : "kept";
}

function rightInWords(turn, seat, texts) {
  const outcome = turn.mover === seat ? "won" : "lost";
  if (!turn.bids.length) return texts[`toss_${outcome}`];
  const [own, other] = [seat, 1 - seat].map((bidder) => withStar(turn.bids[bidder], texts));
  const use = starUse(turn);
  return fill(texts[use ? `star_${use}_${outcome}` : `auction_${outcome}`], { own, other });
}

export function lastTurnInWords(game, { texts, nameOf }) {
  const turn = game.board.history.at(-1);
  if (!turn) return null;
  const right = rightInWords(turn, game.seat, texts);
  // A toss follows a move at once, so the move to report is then the one before it.
  const moved = turn.bids.length || turn.move ? turn : game.board.history.at(-2);
  if (!moved?.move) return right;
  const key = `${moved.mover === game.seat ? "you" : "rival"}_${moved.move === FORFEIT ? "forfeited" : "moved"}`;
  const effects = moveEffects(moved, texts);
  const move = fill(texts[key], { name: nameOf(moved.mover), move: moveName(moved, texts) + (effects && ` (${effects})`) });
  return moved === turn ? `${right} ${move}` : `${move} ${right}`;
}

export function mountHistory(root, { texts, nameOf }) {
  return (game) => {
    const { history, turns } = game.board;
    const seats = turns === "bidding" ? [game.seat, 1 - game.seat] : [];
    const bidHeadings = seats.map((seat) => (seat === game.seat ? texts.own_bid : texts.rival_bid));
    const headings = [texts.turn, ...bidHeadings, texts.mover, texts.move];
    const remark = (text) => (text ? el("small", {}, text) : null);
    const row = (turn, index) =>
      el(
        "tr",
        { class: turn.mover === game.seat ? "you" : "rival" },
        el("td", {}, index + 1),
        seats.map((seat) => el("td", { class: seat === turn.mover && "paid" }, withStar(turn.bids[seat], texts))),
        el("td", { class: "mover" }, nameOf(turn.mover), remark(starUse(turn) && texts[`star_${starUse(turn)}`])),
        el("td", {}, turn.move && moveName(turn, texts), remark(moveEffects(turn, texts))),
      );
    root.hidden = !history.length;
    Object.assign(root, { tabIndex: 0, role: "region", ariaLabel: texts.history });
    root.replaceChildren(
      el(
        "table",
        { id: "history" },
        el("caption", {}, texts.history),
        el("thead", {}, el("tr", {}, headings.map((text) => el("th", { scope: "col" }, text)))),
        el("tbody", {}, history.map(row).reverse()),
      ),
    );
  };
}
