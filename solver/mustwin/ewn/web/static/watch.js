// The games of `ewn match`, `ewn tournament` and `ewn serve`, and a person's seat in them.

import { setGames } from "./analyse.js";
import { get, pause, post, showFailure } from "./api.js";
import { dieFace } from "./board.js";
import { field, fill, h, note, select, sideBySide, table } from "./dom.js";
import { MovePicker } from "./move-picker.js";
import { analysisLink, moveName, positionAfter, startOf } from "./notation.js";
import { t } from "./language.js";

const POLL_MILLISECONDS = 200;

const [chooser, details] = [h("div"), h("div")];
const picker = new MovePicker(answer);
let [runs, chosenRun, seatedRun, chosenPair, answered] = [[], null, null, null, null];
let [shown, listed] = [null, null]; // As text, so that only a change is drawn.

const currentRun = () =>
  runs.find((run) => run.id === chosenRun) ?? runs.find((run) => run.id === seatedRun && run.is_running) ?? runs.find((run) => run.is_running) ?? runs[0];
const pairOf = (game) => [game.red, game.blue].sort().join(" – ");
const questionOf = (run) => (run.question && answered !== `${run.id} ${run.question.number}` ? run.question : null);

async function answer({ move }) {
  const { id, question } = currentRun();
  await post("watch", { run: id, question: question.number, move });
  answered = `${id} ${question.number}`;
  draw();
}

function currentGame(run) {
  const asking = run.playing.find((game) => positionAfter(game) === run.question?.position);
  return asking ?? run.playing.find((game) => pairOf(game) === chosenPair) ?? run.playing[0] ?? run.finished[0];
}

function finishedRow(game) {
  const title = `${game.number}. ${game.red} – ${game.blue}${game.is_knockout ? ` (${t("knockout")})` : ""}`;
  return [
    h("a", { href: analysisLink(game.start), onclick: () => setGames([game]) }, title),
    game[game.winner],
    `${t(game.reason) ?? game.reason}${game.detail && `: ${game.detail}`}`,
  ];
}

function description(run, game) {
  const [last, question] = [game?.plies.at(-1), questionOf(run)];
  const standings = run.standings.map((row) => [row.name, row.games, row.wins, row.forfeits]);
  return [
    game ? h("h2", { id: "players" }, `● ${game.red}  –  ■ ${game.blue}`) : note(t("waiting")),
    question && h("h2", { id: "status", "data-state": "chooseMove" }, dieFace(question.die), t("chooseMove")),
    last && note(t("lastMove", last.die, moveName(positionAfter(game, game.plies.length - 1), last.move))),
    standings.length > 0 && table("standings", ["player", "games", "wins", "forfeits"].map((name) => t(name)), standings),
    run.finished.length > 0 && table("finished", ["game", "winner", "endedBy"].map((name) => t(name)), run.finished.map(finishedRow)),
  ];
}

function drawChooser(run, game) {
  const titles = runs.map((each) => [each.id, `${each.command} ${each.id.slice(11, 19).replaceAll("-", ":")} · ${t(each.is_running ? "live" : "ended")}`]);
  const pairs = run?.playing.length > 1 ? run.playing.map(pairOf).sort().map((pair) => [pair, pair]) : [];
  const text = JSON.stringify([titles, pairs, run?.id]);
  if (text === listed) return;
  listed = text;
  fill(
    chooser,
    run && field(t("run"), select("run", titles, run.id, (id) => ((chosenRun = id), draw()))),
    pairs.length > 0 && field(t("game"), select("pair", pairs, pairOf(game), (pair) => ((chosenPair = pair), draw()))),
  );
}

function draw() {
  seatedRun = runs.find((each) => each.question)?.id ?? seatedRun;
  const run = currentRun();
  const game = run && currentGame(run);
  const scene = game ? { position: positionAfter(game), last: game.plies.at(-1) } : { position: startOf("", "", true) };
  picker.draw(scene, (run && questionOf(run)?.moves) ?? []);
  drawChooser(run, game);
  const examples = "ewn match best uct --watch\newn tournament best race uct --watch\newn serve --player human";
  fill(details, run ? description(run, game) : [h("h2", {}, t("nothingToWatch")), note(t("watchHelp")), h("pre", {}, examples)]);
}

export function open(main) {
  let isOpen = true;
  [shown, listed] = [null, null];
  fill(main, sideBySide(picker.board.element, h("section", { class: "panel" }, chooser, details)));
  (async () => {
    for (let hasFailed = false; isOpen; await pause(POLL_MILLISECONDS)) {
      const reply = await get("watch").catch(showFailure);
      if (reply && hasFailed) showFailure(null);
      hasFailed = !reply;
      if (!reply || JSON.stringify(reply) === shown) continue;
      [runs, shown] = [reply.runs, JSON.stringify(reply)];
      draw();
    }
  })();
  return () => (isOpen = false);
}
