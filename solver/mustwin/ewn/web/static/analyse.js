// Any position, edited at will, with its values. The position lives in the URL.

import { arrows, grid, headline } from "./answer.js";
import { get, post, showFailure, upload } from "./api.js";
import { Board } from "./board.js";
import { button, field, fill, form, h, isTyping, note, row, select, sideBySide } from "./dom.js";
import { DICE, analysisLink, isRed, moveName, numberOf, parse, positionAfter, write } from "./notation.js";
import { reviewPanel } from "./review.js";
import { t } from "./language.js";

const EXAMPLE = "...../.2.../..5.c/...a./...e. r";
const QUICK_SECONDS = 0.05;

const state = { position: EXAMPLE, die: null, seconds: 1, heatStone: 0 };
const record = JSON.parse(sessionStorage.getItem("record")) ?? { games: [], number: 0, ply: 0, review: null };
const board = new Board({ onPick: pick, onDrop: relocate });
const [controls, recordPanel] = [h("div"), h("div")];
const [results, reviewed] = [h("div", { class: "wide" }), h("div", { class: "wide" })];
let [answer, heat, remark, selected] = [null, null, null, null];
let longSearch = null; // One at a time, and a quick one first, so that edits do not pile them up.
let epoch = 0; // Counts changes, so that a reply to an earlier state is dropped.

const stoneAt = (cells, place) => (place >= 0 ? cells[place] : cells.includes(-place) ? 0 : -place);

function pick(place) {
  if (selected !== null) return relocate(selected, place);
  if (stoneAt(parse(state.position).cells, place)) selected = place;
  drawBoard();
}

// Two stones on the board change places. Anywhere off it, a stone is removed.
function relocate(from, to) {
  const parsed = parse(state.position);
  const [{ cells }, isOnBoard] = [parsed, to !== null && to >= 0];
  const stone = stoneAt(cells, from);
  if (from >= 0) cells[from] = isOnBoard ? cells[to] : 0;
  if (isOnBoard && stone) cells[to] = stone;
  return show({ position: write(parsed) });
}

async function paste(text) {
  const { position, die } = await get("position", { position: text });
  await show({ position, die });
}

async function playOn(move) {
  const { moves } = await get("position", { position: state.position });
  await show({ position: moves.find((option) => option.move === move).after, die: null });
}

async function show(changes) {
  const now = ++epoch;
  const isWanted = () => now === epoch;
  Object.assign(state, changes);
  if (!parse(state.position).cells.includes(state.heatStone)) state.heatStone = 0;
  const { position, die, seconds, heatStone } = state;
  [answer, heat, remark, selected] = [null, null, null, null];
  showFailure(null);
  history.replaceState(null, "", analysisLink(position, die));
  drawControls();
  draw();
  try {
    const { winner } = await get("position", { position });
    if (winner) throw new Error(t("gameOver", t(winner)));
    for (const time of [QUICK_SECONDS, seconds]) {
      if (time > QUICK_SECONDS) await longSearch;
      if (!isWanted()) return;
      const asked = answer?.bounds ? answer : get("analyse", { position, die, seconds: time }, isWanted);
      if (time > QUICK_SECONDS) longSearch = Promise.allSettled([asked]);
      const reply = await asked;
      const map = heatStone && (await get("heatmap", { position, stone: heatStone, seconds: Math.max(time, 0.3) }, isWanted));
      if (!isWanted()) return;
      [answer, heat] = [reply, map ? map.cells : null];
      draw();
    }
  } catch (error) {
    if (!isWanted()) return;
    remark = error.message;
    draw();
  }
}

function drawBoard() {
  const { cells } = parse(state.position);
  const movable = [...cells.keys(), ...Array.from({ length: 12 }, (_, n) => -n - 1)].filter((place) => stoneAt(cells, place));
  board.draw({ position: state.position, hasTray: true, movable, selected, heat, arrows: answer && !heat ? arrows(answer) : [] });
}

function draw() {
  drawBoard();
  const key = note(t(heat ? "heatKey" : "answerKey"));
  fill(results, answer ? [headline(answer), grid(answer, playOn), key] : h("p", { id: "remark" }, remark ?? t("thinking")));
}

function drawControls() {
  const parsed = parse(state.position);
  const text = h("input", { id: "position", value: state.position, spellcheck: "false", "aria-label": t("position") });
  const stones = parsed.cells.filter(Boolean).sort((a, b) => a - b);
  const named = stones.map((stone) => [stone, `${t(isRed(stone) ? "red" : "blue")} ${numberOf(stone)}`]);
  const setMover = (side) => show({ position: write({ ...parsed, redToMove: side === "r" }) });
  fill(
    controls,
    form(() => paste(text.value), row(text, h("button", {}, t("show")))),
    row(
      field(t("toMove"), select("mover", [["r", t("red")], ["b", t("blue")]], parsed.redToMove ? "r" : "b", setMover)),
      field(t("die"), select("die", [[0, t("notRolled")], ...DICE.map((n) => [n, n])], state.die, (die) => show({ die: +die || null }))),
      field(t("seconds"), select("seconds", [0.2, 1, 3, 10].map((n) => [n, n]), state.seconds, (n) => show({ seconds: +n }))),
      field(t("heatMap"), select("heat", [[0, t("off")], ...named], state.heatStone, (n) => show({ heatStone: +n }))),
    ),
  );
}

export function setGames(games) {
  Object.assign(record, { games, number: 0, ply: 0, review: null });
}

async function load(file) {
  setGames((await upload("records", file)).games);
  await stepTo(0);
}

async function stepTo(ply) {
  const game = record.games[record.number];
  record.ply = Math.min(Math.max(ply, 0), game.plies?.length ?? 0);
  drawRecord();
  if (!game.error) await show({ position: positionAfter(game, record.ply), die: game.plies[record.ply]?.die ?? null, heatStone: 0 });
}

async function reviewGame(game) {
  const report = await post("review", game);
  if (game === record.games[record.number]) record.review = report;
  drawRecord();
}

function stepper(game) {
  const [{ ply }, count] = [record, game.plies.length];
  const step = (id, label, target) => button(id, label, () => stepTo(target), { "aria-label": t(id) });
  return [
    row(
      [step("first", "«", 0), step("back", "‹", ply - 1), h("span", { id: "ply" }, `${ply} / ${count}`)],
      [step("forward", "›", ply + 1), step("last", "»", count), button("review", t("review"), () => reviewGame(game))],
    ),
    ply < count && note(t("played", game.plies[ply].die ?? "?", moveName(positionAfter(game, ply), game.plies[ply].move))),
  ];
}

function drawRecord() {
  const game = record.games[record.number];
  const titles = record.games.map((each, n) => [n, `${n + 1}. ${each.red ?? t("red")} – ${each.blue ?? t("blue")}`]);
  const choose = (number) => (Object.assign(record, { number: +number, review: null }), stepTo(0));
  const onchange = ({ target }) => target.files[0] && load(target.files[0]);
  fill(
    recordPanel,
    row(
      h("label", { class: "file" }, t("loadRecord"), h("input", { id: "record", type: "file", onchange })),
      game && select("game", titles, record.number, choose),
    ),
    game && (game.error ? h("p", { role: "alert" }, game.error) : stepper(game)),
  );
  fill(reviewed, record.review && reviewPanel(record.review, "red", stepTo));
  try {
    sessionStorage.setItem("record", JSON.stringify(record));
  } catch {
    sessionStorage.removeItem("record"); // Too large to keep. The user still has the file.
  }
}

function onKey(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && record.games.length && !isTyping(event)) stepTo(record.ply + step);
}

export function open(main, query) {
  fill(main, sideBySide([board.element, note(t("editHelp"))], h("section", { class: "panel" }, controls, recordPanel, results, reviewed)));
  drawRecord();
  drawControls();
  draw();
  const now = ++epoch;
  const linked = query.has("position") ? get("position", { position: query.get("position"), die: query.get("die") }) : state;
  Promise.resolve(linked).then(
    ({ position, die }) => now === epoch && show({ position, die }),
    (error) => (show({ position: "...../...../...../...../..... r" }), showFailure(error)),
  );
  document.addEventListener("keydown", onKey);
  return () => (epoch++, document.removeEventListener("keydown", onKey));
}
