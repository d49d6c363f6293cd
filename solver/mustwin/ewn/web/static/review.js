// A game's review: the chance of one side, roll by roll and move by move.

import { h, note, svg, table } from "./dom.js";
import { analysisLink, moveName, percent } from "./notation.js";
import { t } from "./language.js";

const [WIDTH, HEIGHT] = [480, 170];
const LEAST_MISTAKE = 0.01;
const MOST_MISTAKES_LISTED = 6;

function points(chance, isExact, sign = "") {
  return chance === null ? "?" : `${isExact ? "" : "≈"}${chance >= 0 ? sign : "−"}${Math.abs(100 * chance).toFixed(1)}`;
}

function graph(moves, side, linkTo) {
  const step = WIDTH / moves.length;
  const lines = moves.map((move, ply) => {
    const y = (value) => HEIGHT * (move.colour === side ? 1 - value : value);
    const [before, rolled, played] = [move.best_value - (move.luck ?? 0), move.best_value, move.value].map(y);
    const [left, right] = [ply * step, (ply + 1) * step];
    return svg(
      "a",
      linkTo(move),
      svg("title", {}, `${move.ply}. ${moveName(move.position, move.move)} ${percent(move.value, move.exact)}`),
      svg("rect", { class: "strip", x: left, width: step, height: HEIGHT }),
      svg("path", { class: `luck ${move.luck_exact ? "" : "estimated"}`, d: `M${left} ${before}L${right} ${rolled}` }),
      svg("path", { class: "error", d: `M${right} ${rolled}V${played}` }),
      move.loss >= LEAST_MISTAKE && svg("text", { class: "mark", x: right, y: played }, "✕"),
    );
  });
  const levels = [0, 50, 100].map((level) => {
    const y = HEIGHT * (1 - level / 100);
    return [svg("path", { class: "level", d: `M0 ${y}H${WIDTH}` }), svg("text", { x: -22, y }, `${level}%`)];
  });
  const frame = { id: "graph", viewBox: `-44 -12 ${WIDTH + 56} ${HEIGHT + 24}`, "aria-label": t("chanceOf", t(side)) };
  return svg("svg", frame, levels, lines);
}

// With `stepTo`, a click goes to that ply rather than to another view.
export function reviewPanel(report, side, stepTo = null) {
  const linkTo = (move) => ({
    href: analysisLink(move.position, move.die),
    onclick: (event) => stepTo && (event.preventDefault(), stepTo(report.moves.indexOf(move))),
  });
  if (!report.moves.length) return null;
  const totals = ["red", "blue"].map((colour) => {
    const { error, luck, error_exact, luck_exact } = report[colour];
    return [t(colour), points(error, error_exact), points(luck, luck_exact, "+")];
  });
  const mistakes = report.moves
    .filter((move) => move.loss >= LEAST_MISTAKE)
    .toSorted((a, b) => b.loss - a.loss)
    .slice(0, MOST_MISTAKES_LISTED)
    .map((move) => [
      h("a", linkTo(move), `${move.ply}. ${moveName(move.position, move.move)}`),
      moveName(move.position, move.best_move),
      points(move.loss, move.loss_exact),
    ]);
  return [
    h("h2", {}, t("chanceOf", t(side))),
    graph(report.moves, side, linkTo),
    note(t("graphKey")),
    table("totals", ["", t("pointsLost"), t("luck")], totals),
    mistakes.length > 0 && table("mistakes", [t("mistake"), t("better"), t("pointsLost")], mistakes),
  ];
}
