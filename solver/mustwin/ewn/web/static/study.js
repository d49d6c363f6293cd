// What Analyse studies: the games of a record, and the moves that were tried. The tab keeps both.
//
// No position comes twice in a game, so a position is its own name in the tree of moves.

import { analysisLink, positionAfter } from "./notation.js";
import { Store } from "./storage.js";

const MOST_TRIED = 1000;

const [storedRecord, storedTried] = ["record", "tried"].map(
  (name) => new Store("sessionStorage", name),
);

// A tried move has `before`, `move`, `after` and `die`.
let tried = storedTried.get() ?? [];
export let record = storedRecord.get() ??
  JSON.parse(storedRecord.unversioned()) ?? { games: [], number: 0 };

export function setRecord(games, number = 0) {
  record = { games, number };
  storedRecord.remove(); // The new one may be too large to keep.
  storedRecord.set(record);
}

export const recordedGame = () => record.games[record.number];

export function recordedMoves() {
  const game = recordedGame();
  return (game?.plies ?? []).map((ply, n) => ({
    ...ply,
    before: positionAfter(game, n),
    number: n + 1,
  }));
}

// The attributes of a link from another view to a ply of its game.
export function linkToStudy(game, ply) {
  const href = analysisLink(positionAfter(game, ply), game.plies[ply]?.die);
  return { href, onclick: () => setRecord([structuredClone(game)]) };
}

function keep(moves) {
  tried = moves.slice(-MOST_TRIED);
  storedTried.set(tried);
}

// A position that is reached in another way moves there, with all that follows it.
export function tryMove(before, { move, after }, die) {
  if (movesFrom(before).some((known) => known.move === move)) return;
  keep([...tried.filter((known) => known.after !== after), { before, move, after, die }]);
}

export function forgetMove(move) {
  for (const next of movesFrom(move.after).filter(({ number }) => !number)) forgetMove(next);
  keep(tried.filter((known) => known !== move));
}

// The record's come first.
function allMoves() {
  const recorded = recordedMoves();
  const isNew = (own) =>
    !recorded.some(({ before, move }) => before === own.before && move === own.move);
  return [...recorded, ...tried.filter(isNew)];
}

export const movesFrom = (position) => allMoves().filter((move) => move.before === position);

export const moveTo = (position) => allMoves().find((move) => move.after === position);

export function rootOf(position) {
  const move = moveTo(position);
  return move ? rootOf(move.before) : position;
}

export function endOf(position) {
  const [move] = movesFrom(position);
  return move ? endOf(move.after) : position;
}
