// Cents as the sheet writes them.

import { fill } from "/static/lab/dom.js";

export function amount(texts, cents) {
  return fill(texts.amount, { dollars: Math.floor(cents / 100), cents: String(cents % 100).padStart(2, "0") });
}

export function coinValue(texts, cents) {
  if (cents < 100) return fill(texts.small_coin, { cents });
  return cents % 100 ? amount(texts, cents) : fill(texts.large_coin, { dollars: cents / 100 });
}
