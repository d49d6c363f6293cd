// Moves and the end of a game, as every view shows them.

import { ending } from "./controls.js";
import { h } from "./dom.js";
import { t } from "./language.js";

export const sideLabel = (colour, name = t(colour)) => [
  h("span", { class: `chip ${colour}` }),
  name,
];

// `linkTo` gives the attributes of the link to the position after so many of the moves.
export function moveList(id, moves, linkTo, current = null, from = 1) {
  const entry = (cell, n) =>
    h(
      "a",
      { ...linkTo(n + 1), "aria-current": n + 1 === current && "step" },
      h("small", {}, `${from + n}. `),
      cell,
    );
  return h("div", { id, class: "line" }, moves.map(entry));
}

export function gameEnding(winner, row, verdict = t("wins", t(winner))) {
  if (!winner) return ending(t("draw"), t("boardFull"));
  return ending(verdict, t("byFive", t(winner), row[0], row.at(-1)));
}
