// The board. A place is a cell's index, or minus a stone for its slot in the tray below.

import { fill, svg } from "./dom.js";
import { isRed, numberOf, parse, percent, squareName } from "./notation.js";
import { t } from "./language.js";

const CELL = 100;
const MARGIN = 28;
const TRAY = 130;
const LEAST_DRAG = 15;

// Red stones are round and blue ones square, so colour is not needed to tell them apart.
function stoneShape(stone, { x, y }, scale, classes) {
  const body = isRed(stone) ? svg("circle", { r: 36 }) : svg("rect", { x: -33, y: -33, width: 66, height: 66, rx: 10 });
  const kind = `stone ${isRed(stone) ? "red" : "blue"} ${classes}`;
  const transform = `translate(${x} ${y}) scale(${scale})`;
  return svg("g", { class: kind, transform, "data-stone": stone }, body, svg("text", {}, numberOf(stone)));
}

function arrowShape(from, to, { isExact, isBest, kind = "" }) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const angle = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  const [tip, head] = [length - 28, isBest ? 15 : 11];
  const shaft = svg(
    "g",
    { transform: `translate(${from.x} ${from.y}) rotate(${angle})` },
    svg("path", { class: "shaft", d: `M26 0H${tip - head}` }),
    svg("path", { class: "head", d: `M${tip} 0l${-1.4 * head} ${-head}v${2 * head}z` }),
  );
  const classes = `arrow ${kind} ${isExact === false ? "estimated" : ""} ${isBest ? "best" : ""}`;
  return svg("g", { class: classes }, shaft);
}

// On the target, clear of a stone's number there and of earlier labels.
function arrowLabels(arrows, cells, centre) {
  return arrows.map(({ from, to, label }, rank) => {
    const below = to < from ? -1 : 1;
    const earlier = arrows.slice(0, rank).filter((other) => other.to === to && other.label).length;
    const { x, y } = centre(to);
    return label && svg("text", { class: "label", x: x + 4, y: y + (cells[to] ? 34 * below * (earlier ? -1 : 1) : 22 * earlier) }, label);
  });
}

export class Board {
  element = svg("svg", { class: "board", role: "group" });
  #scene = null;
  #held = null;

  // `onPick` gets a click or a key. `onDrop` gets the end of a drag, with null for outside.
  constructor({ onPick = () => {}, onDrop = () => {} } = {}) {
    const { element } = this;
    element.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onPick(+event.target.dataset.place);
    });
    element.addEventListener("pointerdown", (event) => {
      const [place, start] = [this.#placeAt(event), this.#pointOf(event)];
      if (place === null || event.button) return;
      const stone = place < 0 ? -place : parse(this.#scene.position).cells[place];
      const shape = this.#scene.movable?.includes(place) && element.querySelector(`[data-stone="${stone}"]`);
      this.#held = { place, start, shape, isDragged: false };
      element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", (event) => {
      const [held, { x, y }] = [this.#held, this.#pointOf(event)];
      if (!held?.shape) return;
      held.isDragged ||= Math.hypot(x - held.start.x, y - held.start.y) > LEAST_DRAG;
      if (held.isDragged) element.appendChild(held.shape).setAttribute("transform", `translate(${x} ${y})`);
    });
    const release = (event) => {
      const [held, place] = [this.#held, this.#placeAt(event)];
      this.#held = null;
      if (!held) return;
      this.draw(this.#scene);
      if (event.type === "pointercancel") return;
      if (!held.isDragged) onPick(held.place);
      else if (place !== held.place) onDrop(held.place, place);
    };
    element.addEventListener("pointerup", release);
    element.addEventListener("pointercancel", release);
  }

  #pointOf(event) {
    return new DOMPoint(event.clientX, event.clientY).matrixTransform(this.element.getScreenCTM().inverse());
  }

  #placeAt(event) {
    const hit = document.elementFromPoint(event.clientX, event.clientY)?.dataset?.place;
    return hit === undefined ? null : +hit;
  }

  // A scene has a position, and may have: movable, selected, targets, arrows, last, heat, hasTray.
  draw(scene) {
    this.#scene = scene;
    if (this.#held) return;
    const { cells, size } = parse(scene.position);
    const width = size * CELL;
    const centre = (place) =>
      place < 0
        ? { x: ((numberOf(-place) - 0.5) * width) / 6, y: width + (isRed(-place) ? 40 : 100) }
        : { x: ((place % size) + 0.5) * CELL, y: (Math.floor(place / size) + 0.5) * CELL };
    const stone = (id, place) => {
      const marks = `${scene.movable?.includes(place) && !scene.hasTray ? "movable" : ""} ${scene.selected === place ? "selected" : ""}`;
      return stoneShape(id, centre(place), place < 0 ? 0.62 : 1, marks);
    };
    const spare = scene.hasTray ? Array.from({ length: 12 }, (_, n) => n + 1) : [];
    const arrows = [...(scene.last ? [{ ...scene.last, kind: "last" }] : []), ...(scene.arrows ?? [])];
    this.element.setAttribute("viewBox", `${-MARGIN} ${-MARGIN} ${width + MARGIN + 6} ${width + MARGIN + (scene.hasTray ? TRAY : 6)}`);
    this.element.setAttribute("aria-label", `${t("board")}: ${scene.position}`);
    this.element.dataset.position = scene.position;
    fill(
      this.element,
      coordinates(size),
      cells.map((id, cell) => square(cell, id, centre(cell), size, scene)),
      spare.map((id) => slot(id, centre(-id), width)),
      cells.map((id, cell) => id > 0 && stone(id, cell)),
      spare.map((id) => !cells.includes(id) && stone(id, -id)),
      scene.targets?.map((cell) => svg("circle", { class: "target", r: cells[cell] ? 45 : 13, cx: centre(cell).x, cy: centre(cell).y })),
      arrows.map((arrow) => arrowShape(centre(arrow.from), centre(arrow.to), arrow)),
      arrowLabels(arrows, cells, centre),
      scene.heat?.map((answer, cell) => answer && heatLabel(answer, centre(cell), cells[cell])),
    );
  }
}

const stoneName = (stone) => `${t(isRed(stone) ? "red" : "blue")} ${numberOf(stone)}`;

const control = (place, label) => ({ id: `place${place}`, "data-place": place, role: "button", "aria-label": label });

function coordinates(size) {
  const label = (x, y, text) => svg("text", { class: "coordinate", x, y }, text);
  return Array.from({ length: size }, (_, n) => [
    label((n + 0.5) * CELL, -MARGIN / 2, "ABCDE"[n]),
    label(-MARGIN / 2, (n + 0.5) * CELL, size - n),
  ]);
}

function square(cell, stone, { x, y }, size, scene) {
  const isActive = scene.hasTray || scene.movable?.includes(cell) || scene.targets?.includes(cell);
  const box = { x: x - CELL / 2, y: y - CELL / 2, width: CELL, height: CELL };
  const label = `${squareName(cell, size)} ${stone ? stoneName(stone) : ""}`;
  const shape = svg("rect", { class: "square", ...box, ...control(cell, label), tabindex: isActive && 0 });
  if (scene.heat?.[cell]) {
    const values = scene.heat.filter(Boolean).map((answer) => answer.value);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    shape.style.fill = `hsl(150 40% ${96 - (42 * (scene.heat[cell].value - least)) / (most - least || 1)}%)`;
  }
  const goal = cell === 0 ? 7 : cell === size * size - 1 && 1;
  const outline = { class: `goal ${isRed(goal) ? "red" : "blue"}`, rx: isRed(goal) ? 43 : 12 };
  return [shape, goal && svg("rect", { ...outline, x: x - 43, y: y - 43, width: 86, height: 86 })];
}

function slot(stone, { x, y }, width) {
  const box = { x: x - width / 12, y: y - 30, width: width / 6, height: 60 };
  return svg("rect", { class: "slot", ...box, ...control(-stone, stoneName(stone)), tabindex: 0 });
}

const heatLabel = (answer, { x, y }, isCovered) =>
  svg("text", { class: "heat", x, y: y + (isCovered ? 36 : 0) }, percent(answer.value, Boolean(answer.bounds)));

export function dieFace(die) {
  const pairs = [[-1, 1, 2], [-1, -1, 4], [-1, 0, 6]].filter(([, , least]) => die >= least);
  const pips = [...(die % 2 ? [[0, 0]] : []), ...pairs.flatMap(([x, y]) => [[x, y], [-x, -y]])];
  return svg(
    "svg",
    { class: "die", viewBox: "-20 -20 40 40", role: "img", "aria-label": `${t("die")} ${die}` },
    svg("rect", { x: -19, y: -19, width: 38, height: 38, rx: 8 }),
    pips.map(([x, y]) => svg("circle", { cx: 10 * x, cy: 10 * y, r: 3.6 })),
  );
}
