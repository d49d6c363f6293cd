// A board on which one of a list of moves is chosen, by two clicks or by a drag.

import { Board } from "./board.js";

export class MovePicker {
  #moves = [];
  #scene = null;
  #selected = null;

  // `otherwise` has a board's handlers, for when there are no moves to choose from.
  constructor(onMove, otherwise = {}) {
    const play = (from, to) => {
      const move = this.#moves.find((option) => option.from === from && option.to === to);
      if (move) onMove(move);
      return move;
    };
    const pick = (cell) => {
      if (play(this.#selected, cell)) return;
      if (this.#moves.some((move) => move.from === cell)) this.#selected = cell;
      this.draw(this.#scene, this.#moves);
    };
    this.board = new Board({
      onPick: (cell) => (this.#moves.length ? pick(cell) : otherwise.onPick?.(cell)),
      onDrop: (from, to) => (this.#moves.length ? play(from, to) : otherwise.onDrop?.(from, to)),
    });
  }

  draw(scene, moves = []) {
    const movable = [...new Set(moves.map((move) => move.from))];
    if (scene.position !== this.#scene?.position || !movable.includes(this.#selected)) {
      this.#selected = movable[0] ?? null;
    }
    [this.#scene, this.#moves] = [scene, moves];
    const targets = moves.filter((move) => move.from === this.#selected).map((move) => move.to);
    this.board.draw({ movable, selected: this.#selected, targets, ...scene });
  }
}
