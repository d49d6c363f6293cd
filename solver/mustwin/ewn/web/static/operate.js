// The operator's desk at a contest. The server keeps all state, so a reload loses nothing.

import { get, post, showFailure } from "./api.js";
import { dieFace } from "./board.js";
import { button, fill, form, h, isTyping, note, row, select, sideBySide } from "./dom.js";
import { MovePicker } from "./move-picker.js";
import { DICE, moveName, positionAfter, startOf } from "./notation.js";
import { contestForm, gameForm } from "./operate-forms.js";
import { t } from "./language.js";

const KEYS = ["QWE", "ASD"]; // For each of two stones: sideways, diagonally, up or down.
const EMPTY = startOf("", "", true);

const panel = h("section", { class: "panel" });
const clock = h("strong", { id: "clock", class: "clock" });
const picker = new MovePicker((move) => send("move", { move: move.move }));
let [desk, players, receivedAt] = [null, [], 0];
let [isThinking, wantsNewContest, encoding] = [false, false, "gb18030"];
let queue = Promise.resolve();

function receive(reply) {
  [desk, receivedAt, isThinking] = [reply, performance.now(), false];
  draw();
}

// Keys may come faster than replies, so each waits its turn.
function inTurn(action) {
  queue = queue.then(action).catch(showFailure);
}

async function change(path, content = {}) {
  showFailure(null);
  try {
    const reply = await post(`contest/${path}`, { ...content, revision: desk.revision });
    wantsNewContest = false;
    receive(reply);
    if (path === "new") document.getElementById("theirs").focus();
  } catch (error) {
    const current = await get("contest");
    if (isThinking || current.revision !== desk.revision) receive(current); // Else keep what was typed.
    throw error;
  }
}

const send = (path, content) => inTurn(() => change(path, content));

function enterRoll(die) {
  isThinking = desk.contest.game.is_our_turn;
  draw();
  return change("roll", { die });
}

const runningGame = () => (desk?.contest?.game?.we_win === null && !wantsNewContest ? desk.contest.game : null);

function optionsOf(game) {
  const stones = [...new Set(game.moves.map((move) => move.from))];
  const key = ({ from, to }) => KEYS[stones.indexOf(from)][[1, 6, 5].indexOf(Math.abs(to - from))];
  const options = game.die && !isThinking ? game.moves.map((move) => ({ ...move, key: key(move) })) : [];
  return options.sort((a, b) => KEYS.join().indexOf(a.key) - KEYS.join().indexOf(b.key));
}

function onKey(event) {
  if (event.key === "Escape") event.target.blur();
  if (isTyping(event) || event.repeat || !desk || wantsNewContest) return;
  // By the key's place, so that an input method or another layout changes nothing.
  const key = event.code.replace(/^(Key|Digit|Numpad)/, "");
  inTurn(() => {
    const game = runningGame();
    const option = game && optionsOf(game).find((each) => each.key === key);
    if (key === "U" && desk.contest) return change("undo");
    if (key === "R" && desk.can_redo) return change("redo");
    if (option) return change("move", { move: option.move });
    if (game && DICE.includes(+key)) return enterRoll(+key);
  });
}

function drawClock() {
  const game = runningGame();
  if (!game) return;
  const passed = game.is_our_turn ? (performance.now() - receivedAt) / 1000 : 0;
  const left = Math.ceil(Math.max(game.seconds_left - passed, 0));
  clock.textContent = `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")}`;
}

function clockRow(game) {
  const attributes = { id: "new-clock", size: 5, required: true, placeholder: "3:20", pattern: "\\d{1,3}[:：]?[0-5]\\d" };
  const input = h("input", { ...attributes, autocomplete: "off", "aria-label": t("setClock") });
  const correct = () => {
    const [, minutes, seconds] = input.value.match(/(\d+?)\D?(\d\d)$/);
    input.blur();
    send("clock", { seconds: 60 * minutes + +seconds });
  };
  const state = note(t(game.is_our_turn ? "running" : "stopped"), " ", t("reserve", Math.round(game.reserve)));
  return [form(correct, row(clock, input, h("button", {}, t("setClock")))), state];
}

function ourLastMove(game) {
  const last = game.plies.at(-1);
  if (!last || parseInt(last.move) <= 6 !== game.we_are_red) return null;
  const name = moveName(positionAfter(game, game.plies.length - 1), last.move);
  const source = h("span", { class: "badge" }, t(game.source) ?? game.source);
  return h("p", { id: "our-move", class: "headline" }, dieFace(last.die), h("span", {}, t("ourMove")), h("strong", {}, name), game.source && source);
}

function playing(game) {
  const options = optionsOf(game);
  const prompt = isThinking ? "thinking" : `enter${game.is_our_turn ? "Our" : "Their"}${game.die ? "Move" : "Roll"}`;
  const rollButton = (die) => button(`roll-${die}`, dieFace(die), () => inTurn(() => enterRoll(die)), { disabled: isThinking, "aria-pressed": `${die === game.die}` });
  const moveButton = ({ key, move }) => button(`key-${key}`, [h("kbd", {}, key), moveName(game.position, move)], () => send("move", { move }));
  return [
    ourLastMove(game),
    h("h2", { id: "status", "aria-live": "polite", "data-state": prompt }, t(prompt)),
    h("div", { class: "row dice" }, DICE.map(rollButton)),
    row(options.map(moveButton)),
    clockRow(game),
    note(t("keysHelp")),
  ];
}

function downloads(results) {
  const link = (result, index) => {
    const label = `${index + 1} ${t(result === null ? "underWay" : result ? "won" : "lost")} ↓`;
    const address = () => `/api/contest/record?game=${index + 1}&encoding=${encoding}`;
    const onclick = (event) => (event.currentTarget.href = address());
    return h("a", { class: "badge", href: address(), onclick, download: true, title: t("download") }, label);
  };
  // It gives the keyboard back, or the next roll would go to the menu.
  const choose = (chosen) => ((encoding = chosen), encodings.blur());
  const encodings = select("encoding", [["gb18030", "GB18030"], ["utf-8", "UTF-8"]], encoding, choose);
  return results.length > 0 && row(h("span", {}, t("records")), results.map(link), encodings);
}

function scoreboard({ settings, score, is_over }) {
  return [
    h("p", { id: "score", class: "headline" }, h("span", {}, settings.we), h("strong", {}, score.join(" : ")), h("span", {}, settings.they)),
    is_over && h("h2", { id: "status", "data-state": "over" }, t(score[0] > score[1] ? "contestWon" : "contestLost")),
  ];
}

function draw() {
  const [{ contest }, game] = [desk, runningGame()];
  const options = game ? optionsOf(game) : [];
  const arrows = options.map((option) => ({ ...option, label: option.key }));
  picker.draw({ position: contest?.game?.position ?? EMPTY, last: contest?.game?.plies.at(-1), arrows, targets: [] }, options);
  const toggleForm = () => ((wantsNewContest = !wantsNewContest), draw());
  const redo = desk.can_redo && button("redo", [h("kbd", {}, "R"), t("redo")], () => send("redo"));
  if (!contest || wantsNewContest) {
    return fill(panel, contestForm(players, contest?.settings, send), contest ? button("cancel", t("cancel"), toggleForm) : redo);
  }
  const nextGame = () => !contest.is_over && gameForm(contest, send, (position) => picker.draw({ position }));
  fill(
    panel,
    scoreboard(contest),
    game ? playing(game) : [contest.game && ourLastMove(contest.game), nextGame()],
    row(
      button("undo", [h("kbd", {}, "U"), t("undo")], () => send("undo")),
      redo,
      game && [true, false].map((we_win) => button(`ruling-${we_win}`, t(we_win ? "ruledWon" : "ruledLost"), () => send("ruling", { we_win }))),
      button("new-contest", t("newContest"), toggleForm),
    ),
    downloads(contest.results),
  );
  drawClock();
}

export function open(main) {
  fill(main, sideBySide(picker.board.element, panel));
  inTurn(async () => {
    ({ players } = await get("players"));
    receive(await get("contest"));
  });
  const ticking = setInterval(drawClock, 200);
  document.addEventListener("keydown", onKey);
  return () => (clearInterval(ticking), document.removeEventListener("keydown", onKey));
}
