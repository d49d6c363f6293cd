// Any position, edited at will, with its values. Every change goes through the address.

import { addressOf, correctAddress, go } from "./address.js";
import {
  moveTree,
  navigation,
  playedFrom,
  recordPanel,
  reviewPanel,
  stepsFrom,
} from "./analyse-record.js";
import { arrows, grid, headline, kindOf, principalLine } from "./answer.js";
import { Refusal } from "./api.js";
import { board, stoneName } from "./board.js";
import {
  button,
  field,
  form,
  input,
  note,
  row,
  select,
  sideBySide,
  stepByKey,
  submit,
} from "./controls.js";
import { h } from "./dom.js";
import { gameEnding, outcomeOn } from "./game-text.js";
import { t } from "./language.js";
import { DICE, EMPTY, parse, positionAfter, write } from "./notation.js";
import { games } from "./play.js";
import { Store } from "./storage.js";
import { setRecord, tryMove } from "./study.js";
import { Task } from "./tasks.js";

const EXAMPLE = "...../.2.../..5.c/...a./...e. r";
const STANDARD_FORM =
  /^((?:[.1-6a-f]{3}\/){2}.{3}|(?:[.1-6a-f]{4}\/){3}.{4}|(?:[.1-6a-f]{5}\/){4}.{5}) [rb]$/;
const [QUICK_SECONDS, LEAST_HEAT_SECONDS, SAMPLING_SECONDS] = [0.05, 0.3, 10];
const USUAL_SECONDS = [0.2, 1, 3, 10];

const last = new Store("sessionStorage", "analysed"); // Its state, and Play's position at the time.
const [valuing, pasting, sampling] = [new Task(), new Task(), new Task()];
const typed = { position: "" };
let state = { position: EMPTY, die: null, seconds: 1, heat: null };
let found = {}; // What is known of it so far: moves, winner, answer, heat and sample.
let selected = null;
let longSearch = null; // The server finishes a search that is no longer wanted, so they take turns.

const change = (changes) => go("analyse", { ...state, ...changes });
const show = (position, die = null) => change({ position, die });

const stoneAt = (cells, place) => (place >= 0 ? cells[place] : cells.includes(-place) ? 0 : -place);

function pick(place) {
  if (selected === null) selected = stoneAt(parse(state.position).cells, place) ? place : null;
  else if (selected === place) selected = null;
  else relocate(selected, place);
}

// Two stones on the board change places. Anywhere off it, a stone is removed.
function relocate(from, to) {
  const parsed = parse(state.position);
  const [{ cells }, isOnBoard] = [parsed, to !== null && to >= 0];
  const stone = stoneAt(cells, from);
  if (from >= 0) cells[from] = isOnBoard ? cells[to] : 0;
  if (isOnBoard && stone) cells[to] = stone;
  change({ position: write(parsed) });
}

function paste() {
  pasting.run(async (server) => {
    const { position, die } = await server.get("position", typed);
    document.activeElement.blur();
    show(position, die);
  });
}

function playOn(name) {
  const move = found.moves.find((option) => option.move === name);
  tryMove(state.position, move, state.die);
  show(move.after);
}

function playLine(steps) {
  for (const step of steps)
    tryMove(step.position, step, step.dice.length === 1 ? step.dice[0] : null);
  show(steps.at(-1).after);
}

// A quick answer first, so that the board never waits for a long search.
async function value(server) {
  const { position, die, seconds, heat } = state;
  const mapIn = async (time) =>
    heat &&
    (
      await server.get("heatmap", {
        position,
        stone: heat,
        seconds: Math.max(time, LEAST_HEAT_SECONDS),
      })
    ).cells;
  found.answer = await server.get("analyse", { position, die, seconds: QUICK_SECONDS });
  found.heat = await mapIn(QUICK_SECONDS);
  await server.pause(250); // Someone who steps through a game needs no more.
  await server.after(longSearch);
  const asked = server.get("analyse", { position, die, seconds, line: true });
  longSearch = Promise.allSettled([asked]);
  found.answer = await asked;
  if (found.heat?.some((cell) => cell && !cell.bounds)) found.heat = await mapIn(seconds);
}

function narrow() {
  sampling.run(async (server) => {
    found.sample = await server.get("bound", {
      position: state.position,
      die: state.die,
      seconds: SAMPLING_SECONDS,
    });
  });
}

// Without a position in the address: Play's game if it has gone on, else the last position.
function usualState() {
  const [game, { state: earlier, seen } = {}] = [games.current, last.get() ?? undefined];
  if (!game || positionAfter(game) === seen) return earlier ?? { position: EXAMPLE };
  setRecord([game]);
  const die = game.hasRolled ? game.dice[game.plies.length] : null;
  return { ...earlier, position: positionAfter(game), die };
}

function settle(position, die, { seconds, heat }) {
  state = {
    position,
    die: DICE.includes(+die) ? +die : null,
    seconds: seconds > 0 ? Math.min(+seconds, USUAL_SECONDS.at(-1)) : 1,
    heat: parse(position).cells.includes(+heat || null) ? +heat : null,
  };
  typed.position = position;
}

export function open(address) {
  const wanted = address.position ? address : usualState();
  [found, selected] = [{}, null];
  sampling.cancel();
  pasting.cancel();
  // A board that is being set up is shown though it is no position yet.
  settle(STANDARD_FORM.test(wanted.position) ? wanted.position : EMPTY, wanted.die, wanted);
  valuing.run(async (server) => {
    if (wanted.position === EMPTY) return;
    const { position, die, winner, moves } = await server.get("position", wanted);
    const draft = typed.position !== state.position && typed.position;
    settle(position, die, wanted);
    typed.position = draft || position;
    correctAddress("analyse", state);
    last.set({ state, seen: games.current && positionAfter(games.current) });
    found = { winner, moves };
    if (!winner) await value(server);
  });
}

export const onKey = (event) => stepByKey(event, stepsFrom(state.position, show));

// A sample values the moves only if there is a die.
const movesAnswer = () => (found.sample?.moves.length ? found.sample : found.answer);

function stage() {
  const { position } = state;
  const { cells } = parse(position);
  const places = [...cells.keys(), ...Array.from({ length: 12 }, (_, n) => -n - 1)];
  const movable = places.filter((place) => stoneAt(cells, place));
  const played = playedFrom(position);
  const marks = [
    ...(played ? [{ ...played, kind: "played", isBest: true }] : []),
    ...(found.answer && !found.heat ? arrows(movesAnswer()) : []),
  ];
  const scene = { position, hasTray: true, movable, selected, heat: found.heat, arrows: marks };
  return [board({ ...scene, onPick: pick, onDrop: relocate }), note(t("editHelp"))];
}

function controls() {
  const parsed = parse(state.position);
  const stones = parsed.cells.filter(Boolean).sort((a, b) => a - b);
  const setting = (name, label, options) =>
    field(
      t(label),
      select(name, options, state[name], (chosen) => change({ [name]: chosen })),
    );
  const numbers = (list) => list.map((n) => [n, n]);
  const sides = [
    [true, t("red")],
    [false, t("blue")],
  ];
  const setMover = (redToMove) => change({ position: write({ ...parsed, redToMove }) });
  const text = input("position", typed, "position", {
    class: "typed",
    spellcheck: "false",
    "aria-label": t("position"),
  });
  return [
    form("paste", paste, row(text, submit("show", t("show")))),
    row(
      field(t("toMove"), select("mover", sides, parsed.redToMove, setMover)),
      setting("die", "die", [[null, t("notRolled")], ...numbers(DICE)]),
      setting("seconds", "seconds", numbers([...new Set([...USUAL_SECONDS, state.seconds])])),
      setting("heat", "heatMap", [
        [null, t("off")],
        ...stones.map((stone) => [stone, stoneName(stone)]),
      ]),
    ),
  ];
}

function results() {
  const { winner, answer, sample, heat } = found;
  if (winner) return gameEnding(outcomeOn(state.position, winner));
  if (!answer)
    return (
      valuing.sign() ||
      note(t(valuing.failure && !(valuing.failure instanceof Refusal) ? "halted" : "noPosition"))
    );
  const isEstimate = kindOf(answer) === "estimated";
  const canNarrow = isEstimate && !sample && !sampling.isBusy;
  return [
    headline(isEstimate && sample ? sample : answer),
    h(
      "div",
      { id: "progress", class: "row" },
      canNarrow && button("narrow", t("narrow"), narrow),
      sampling.sign(t("sampling", SAMPLING_SECONDS)),
      (isEstimate || heat) && valuing.sign(t("deepening", state.seconds)),
      isEstimate &&
        sample &&
        kindOf(sample) === "sampled" &&
        note(t("sampleKey", 100 * sample.confidence)),
      h(
        "a",
        { id: "play-from", href: addressOf("play", { position: state.position, die: state.die }) },
        t("playFromHere"),
      ),
    ),
    grid(isEstimate ? movesAnswer() : answer, playOn, playedFrom(state.position)?.move),
    note(t(heat ? "heatKey" : "answerKey")),
    answer.line && principalLine(answer.line, playLine),
  ];
}

export function render() {
  const { position } = state;
  return sideBySide(
    stage(),
    controls(),
    recordPanel(position, show),
    navigation(position, show),
    moveTree(position, show),
    reviewPanel(position, show),
    h("div", { id: "results" }, results()),
  );
}
