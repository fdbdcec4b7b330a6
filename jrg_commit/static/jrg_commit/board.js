import { fill } from "/static/lab/dom.js";
import { numberForm } from "/jrg/boards/race/number_form.js";
import { mountRace } from "/jrg/boards/race/race.js";

export function mount(root, { texts, play, nameOf }) {
  let form = null;
  return mountRace(root, { texts, nameOf }, ({ board }) => (form ??= numberForm(asking(board, texts), play)));
}

function asking({ method, goal: most }, texts) {
  const [id, question, refusal] =
    method === "commit"
      ? ["dice", texts.how_many, texts.bad_number]
      : ["total", fill(texts.which_total, { most }), fill(texts.bad_total, { most })];
  return { id, action: method, question, button: texts.roll_dice, refusal };
}
