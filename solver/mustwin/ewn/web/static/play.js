// A game against the computer. The person is red.

import { arrows, headline } from "./answer.js";
import { get, pause, post, showFailure } from "./api.js";
import { dieFace } from "./board.js";
import { button, field, fill, h, note, primary, row, select, sideBySide } from "./dom.js";
import { MovePicker } from "./move-picker.js";
import { DICE, HOME, moveName, parse, positionAfter, startOf } from "./notation.js";
import { reviewPanel } from "./review.js";
import { drawnSetup } from "./setups.js";
import { t } from "./language.js";

const LEVELS = [["random", "beginner"], ["greedy", "easy"], ["race:depth=2", "medium"], ["best:depth=2", "hard"], ["best", "strongest"]];
const PACE = 450;

const roll = () => 1 + Math.floor(6 * Math.random());
const shuffled = () => DICE.map((n) => [Math.random(), n]).sort(([a], [b]) => a - b).map(([, n]) => n).join("");

const state = JSON.parse(sessionStorage.getItem("play")) ?? { player: "race:depth=2", setup: "123456", game: null };
const panel = h("section", { class: "panel" });
const picker = new MovePicker(makeMove, { onPick: pickToSwap, onDrop: swap });
let [options, hint, review, selected] = [[], null, null, null];
let [hasFailed, showsRules] = [false, false];
let epoch = 0; // Counts changes, so that a reply to an earlier state is dropped.

function pickToSwap(cell) {
  if (selected !== null) return swap(selected, cell);
  if (!state.game && HOME.includes(cell)) selected = cell;
  draw();
}

function swap(...cells) {
  const [a, b] = cells.map((cell) => HOME.indexOf(cell));
  const numbers = [...state.setup];
  if (!state.game && a >= 0 && b >= 0) [numbers[a], numbers[b]] = [numbers[b], numbers[a]];
  selected = null;
  arrange(numbers.join(""));
}

function arrange(setup) {
  state.setup = setup;
  draw();
}

async function begin() {
  let [ours, theirs] = [0, 0];
  while (ours === theirs) [ours, theirs] = [roll(), roll()];
  const blue = state.player.startsWith("best") ? await drawnSetup(theirs > ours) : shuffled();
  state.game = { start: startOf(state.setup, blue, ours > theirs), plies: [], die: null, rolls: [ours, theirs] };
  await goOn();
}

function makeMove(move) {
  state.game.plies.push({ ...move, die: state.game.die });
  state.game.die = null;
  return goOn();
}

const lastOwnPly = (game) => game.plies.findLastIndex((ply) => parseInt(ply.move) <= 6);

// Back to the last own move, with the same roll.
function undo() {
  state.game.die = state.game.plies.splice(lastOwnPly(state.game))[0].die;
  return goOn();
}

async function goOn() {
  hasFailed = false;
  await takeNextStep().catch((error) => {
    hasFailed = true;
    draw();
    throw error;
  });
}

async function takeNextStep() {
  const [{ game }, now] = [state, ++epoch];
  [options, hint, review] = [[], null, null];
  draw();
  if (!game) return;
  const position = positionAfter(game);
  if (game.plies.at(-1)?.winner) {
    const report = await post("review", game);
    if (now === epoch) review = report;
  } else if (!parse(position).redToMove) {
    game.die ??= roll();
    draw();
    const question = { position, die: game.die, player: state.player };
    const [{ moves }, { move }] = await Promise.all([get("position", question), post("move", question), pause(PACE)]);
    if (now === epoch) return makeMove(moves.find((option) => option.move === move));
  } else if (game.die) {
    const { moves } = await get("position", { position, die: game.die });
    if (now === epoch) options = moves;
  }
  draw();
}

async function askForHint() {
  const now = epoch;
  const answer = await get("analyse", { position: positionAfter(state.game), die: state.game.die, seconds: 0.5 });
  if (now === epoch) hint = answer;
  draw();
}

function arranging() {
  const levels = LEVELS.map(([player, name]) => [player, t(name)]);
  return [
    h("h2", {}, t("arrange")),
    note(t("arrangeHelp")),
    row(
      button("book-setup", t("bookSetup"), async () => arrange(await drawnSetup(true))),
      button("shuffle", t("shuffle"), () => arrange(shuffled())),
    ),
    field(t("difficulty"), select("level", levels, state.player, (player) => (state.player = player))),
    row(primary("start", t("rollToStart"), begin)),
  ];
}

function playing(game) {
  const [last, isOurs] = [game.plies.at(-1), parse(positionAfter(game)).redToMove];
  const rollOurs = () => ((game.die = roll()), goOn());
  const prompt = last?.winner ? (last.winner === "red" ? "youWin" : "youLose") : !isOurs ? "thinking" : game.die ? "chooseMove" : "yourRoll";
  const before = positionAfter(game, game.plies.length - 1);
  return [
    h("h2", { id: "status", "aria-live": "polite", "data-state": prompt }, game.die && dieFace(game.die), t(prompt)),
    game.plies.length < 2 && note(t(game.rolls[0] > game.rolls[1] ? "youStart" : "itStarts", ...game.rolls)),
    last && note(t("lastMove", last.die, moveName(before, last.move))),
    row(
      !last?.winner && button("roll", t("roll"), rollOurs, { class: "primary", disabled: prompt !== "yourRoll" }),
      !last?.winner && button("hint", t("hint"), askForHint, { disabled: prompt !== "chooseMove" }),
      hasFailed && primary("retry", t("retry"), () => (showFailure(null), goOn())),
      button("undo", t("undo"), undo, { disabled: lastOwnPly(game) < 0 }),
      button("new-game", t("newGame"), () => ((state.game = null), goOn())),
    ),
    hint && [headline(hint), note(t("bestMove", moveName(hint.position, hint.moves[0].move)))],
    review && reviewPanel(review, "red"),
  ];
}

function draw() {
  const { game } = state;
  sessionStorage.setItem("play", JSON.stringify(state));
  if (game) picker.draw({ position: positionAfter(game), last: game.plies.at(-1), arrows: hint && arrows(hint) }, options);
  else picker.draw({ position: startOf(state.setup, "", true), movable: HOME, selected });
  const summary = h("summary", { onclick: () => (showsRules = Boolean(game) && !rules.open) }, t("rules"));
  const rules = h("details", { open: !game || showsRules }, summary, h("ol", {}, t("ruleList").map((rule) => h("li", {}, rule))));
  fill(panel, game ? playing(game) : arranging(), rules);
  if (document.activeElement === document.body) {
    document.querySelector(options.length ? `#place${options[0].from}` : "#roll:enabled")?.focus({ preventScroll: true });
  }
}

export function open(main) {
  fill(main, sideBySide(picker.board.element, panel));
  goOn();
  return () => epoch++;
}
