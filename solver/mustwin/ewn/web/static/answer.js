// An answer as a headline, as a table of moves, as arrows, and as its principal line.

import { button, note, table } from "./controls.js";
import { h } from "./dom.js";
import { moveLabel, rolledMove } from "./game-text.js";
import { t } from "./language.js";
import { DICE, moverOf, percent, stepOf } from "./notation.js";

// Each kind has a look of its own: 41.2%, 40.1–42.5% in two colours, and ≈41.2%.
const KINDS = { table: "exact", solved: "exact", bounded: "proven", sampled: "sampled" };
const kindOf = ({ source }) => KINDS[source] ?? "estimated";
export const isExact = (answer) => kindOf(answer) === "exact";

function chance({ value, bounds, interval = bounds }, kind) {
  if (kind === "exact" || kind === "estimated") return percent(value, kind === "exact");
  const ends = [Math.floor(1000 * interval[0]), Math.ceil(1000 * interval[1])]; // Never narrower.
  return `${ends.map((end) => (end / 10).toFixed(1)).join("–")}%`;
}

// The first draws give 0 to 100%, which says nothing.
export const isInformative = ({ interval: [low, high] }) => high - low < 0.5;

// Moves of the same value are equally good, whichever of them an answer lists first.
const isBest = (answer, option, die) =>
  option.dice.includes(die) &&
  option.value >= answer.moves.find(({ dice }) => dice.includes(die)).value;

export function headline(answer, id = "value") {
  const [side, kind] = [t(moverOf(answer.position)), kindOf(answer)];
  const trust = {
    exact: () => t("exact", t(answer.source)),
    proven: () => t("proven"),
    sampled: () => t("sampled", 100 * answer.confidence, answer.samples),
    estimated: () => t("estimate", t(answer.source), answer.depth),
  }[kind]();
  return h(
    "p",
    { id, class: "headline", "data-kind": kind },
    h("strong", { class: kind }, chance(answer, kind)),
    h("span", {}, answer.die ? t("winsAfter", side, answer.die) : t("winsToMove", side)),
    h("span", { class: `badge ${kind}` }, trust),
  );
}

// A row for each move, and a narrow column for each face. `sample` may add the moves' intervals,
// and `played` is the move of a record.
export function grid(answer, sample, onMove, played) {
  const samples = sample?.moves ?? [];
  const intervalOf = ({ move }) =>
    samples
      .filter((each) => each.move === move && isInformative(each))
      .map((each) => h("span", { class: kindOf(sample) }, chance(each, kindOf(sample)), " "));
  const [dice, kind] = [answer.die ? [answer.die] : DICE, kindOf(answer)];
  const mark = (option, die) =>
    isBest(answer, option, die) ? "★" : option.dice.includes(die) && "·";
  // Not by value, or a deeper answer would exchange the rows under the pointer.
  const rows = answer.moves
    .toSorted((a, b) => a.move.localeCompare(b.move, "en", { numeric: true }))
    .map((option) => ({
      key: option.move,
      class: option.move === played && "played",
      cells: [
        button(null, moveLabel(answer.position, option.move), () => onMove(option.move), {
          class: "link",
        }),
        [intervalOf(option), h("span", { class: kind }, chance(option, kind))],
        ...dice.map((die) => mark(option, die)),
      ],
    }));
  return table("grid", [t("move"), t("chance"), ...dice], rows);
}

// With a die, all its moves. Without, the best for each face.
export function arrows(answer) {
  const dice = answer.die ? [answer.die] : DICE;
  const kind = kindOf(answer);
  return answer.moves
    .map((option) => ({
      ...stepOf(answer.position, option.move),
      label: percent(option.value, kind === "exact", 0),
      kind,
      isBest: dice.some((die) => isBest(answer, option, die)),
    }))
    .filter((arrow) => answer.die || arrow.isBest);
}

// `onStep` gets the steps up to the one that is clicked.
export function principalLine(line, onStep) {
  const entry = (step, ply) =>
    button(
      null,
      rolledMove(step.position, step.dice.join(""), step.move),
      () => onStep(line.slice(0, ply + 1)),
      {
        class: kindOf(step),
        title: `${t(moverOf(step.position))} ${chance(step, kindOf(step))}`,
      },
    );
  return [
    h("h3", {}, t("principalLine")),
    h("div", { id: "line", class: "line" }, line.map(entry)),
    note(t("lineKey")),
  ];
}
