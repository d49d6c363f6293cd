// An answer as a headline, as a grid of dice against moves, and as arrows.

import { h, table } from "./dom.js";
import { DICE, moveName, parse, percent, stepOf } from "./notation.js";
import { t } from "./language.js";

const isExact = (answer) => answer.bounds !== null;
const bestFor = (answer, die) => answer.moves.find((option) => option.dice.includes(die));

export function headline(answer) {
  const side = t(parse(answer.position).redToMove ? "red" : "blue");
  const trust = isExact(answer) ? t("exact", t(answer.source)) : t("estimate", t(answer.source), answer.depth);
  return h(
    "p",
    { id: "value", class: "headline" },
    h("strong", {}, percent(answer.value, isExact(answer))),
    h("span", {}, answer.die ? t("winsAfter", side, answer.die) : t("winsToMove", side)),
    h("span", { class: `badge ${isExact(answer) ? "exact" : "estimated"}` }, trust),
  );
}

export function grid(answer, onMove) {
  const dice = answer.die ? [answer.die] : DICE;
  const cell = (option, die) => {
    const text = option.dice.includes(die) && percent(option.value, isExact(answer));
    return option === bestFor(answer, die) ? h("strong", {}, `★${text}`) : text;
  };
  const rows = answer.moves
    .toSorted((a, b) => parseInt(a.move) - parseInt(b.move))
    .map((option) => [
      h("button", { class: "link", onclick: () => onMove(option.move) }, moveName(answer.position, option.move)),
      ...dice.map((die) => cell(option, die)),
    ]);
  return table("grid", [t("moveByDie"), ...dice], rows);
}

// With a die, all its moves. Without, the best for each face.
export function arrows(answer) {
  const shown = answer.die ? answer.moves : [...new Set(DICE.map((die) => bestFor(answer, die)))];
  return shown.map((option, rank) => ({
    ...stepOf(answer.position, option.move),
    label: percent(option.value, isExact(answer), 0),
    isExact: isExact(answer),
    isBest: rank === 0 || !answer.die,
  }));
}
