// What has happened: the latest turn in words, and all turns in a table.

import { el, fill } from "/static/lab/dom.js";

const FORFEIT = "forfeit";

export function withStar(bid, texts) {
  return bid.replace("*", texts.star);
}

/** The latest move that changed the board, if there is one. */
export function lastMove(game) {
  return game.board.history.findLast(({ move }) => move && move !== FORFEIT)?.move;
}

function moveInWords(move, texts) {
  const [, from, to, piece] = /^([a-h]\d)([a-h]\d)(\w?)$/.exec(move) ?? [];
  if (from) return `${from}–${to}${piece && `, ${texts[piece]}`}`;
  return move === FORFEIT ? texts.forfeit : move;
}

export function lastTurnInWords(game, { texts, nameOf }) {
  const turn = game.board.history.at(-1);
  if (!turn) return null;
  const won = turn.mover === game.seat;
  const [own, other] = [game.seat, 1 - game.seat].map((seat) => withStar(turn.bids[seat] ?? "", texts));
  const right = fill(texts[`${own ? "auction" : "toss"}_${won ? "won" : "lost"}`], { own, other });
  // A toss follows a move at once, so the move to report is then the one before it.
  const moved = own || turn.move ? turn : game.board.history.at(-2);
  if (!moved?.move) return right;
  const key = `${moved.mover === game.seat ? "you" : "rival"}_${moved.move === FORFEIT ? "forfeited" : "moved"}`;
  const move = fill(texts[key], { name: nameOf(moved.mover), move: moveInWords(moved.move, texts) });
  return moved === turn ? `${right} ${move}` : `${move} ${right}`;
}

export function mountHistory(root, { texts, nameOf }) {
  return (game) => {
    const { history, turns } = game.board;
    const seats = turns === "bidding" ? [game.seat, 1 - game.seat] : [];
    const bidHeadings = seats.map((seat) => (seat === game.seat ? texts.own_bid : texts.rival_bid));
    const headings = [texts.turn, ...bidHeadings, texts.mover, texts.move];
    const row = ({ mover, bids, move }, index) =>
      el(
        "tr",
        { class: mover === game.seat ? "you" : "rival" },
        el("td", {}, index + 1),
        seats.map((seat) => el("td", { class: seat === mover && "paid" }, withStar(bids[seat], texts))),
        el("td", { class: "mover" }, nameOf(mover)),
        el("td", {}, move && moveInWords(move, texts)),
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
