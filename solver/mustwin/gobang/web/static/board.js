// The board. A cell has a name like "h8", and row 1 is at the bottom.

import { form, input, row, submit } from "./controls.js";
import { svg } from "./dom.js";
import { t } from "./language.js";

const CELL = 40;
const MARGIN = 26;
const DIRECTIONS = [
  [1, 0],
  [0, 1],
  [1, 1],
  [1, -1],
];

const cellName = (x, y) => `${String.fromCharCode(97 + x)}${y + 1}`;
const placeOf = (cell) => [cell.charCodeAt(0) - 97, cell.slice(1) - 1];

export const otherColour = (colour) => (colour === "black" ? "white" : "black");

// Stones for moves that take turns, numbered from `from`.
export const numbered = (moves, first = "black", from = 1) =>
  moves.map((cell, n) => ({ cell, colour: n % 2 ? otherColour(first) : first, number: from + n }));

// The cells of the five or more in a row that the last stone has made, if any.
export function winningRow(stones) {
  const last = stones.at(-1);
  if (!last) return [];
  const own = new Set(
    stones.filter(({ colour }) => colour === last.colour).map(({ cell }) => cell),
  );
  const run = ([x, y], dx, dy) =>
    own.has(cellName(x + dx, y + dy))
      ? [cellName(x + dx, y + dy), ...run([x + dx, y + dy], dx, dy)]
      : [];
  const from = placeOf(last.cell);
  const rows = DIRECTIONS.map(([dx, dy]) => [
    ...run(from, -dx, -dy).reverse(),
    last.cell,
    ...run(from, dx, dy),
  ]);
  return rows.find((cells) => cells.length >= 5) ?? [];
}

// A scene has `stones`, each with a cell, a colour, and perhaps a number and a kind. It may have
// `size` as "15x15", `marks` by cell, the cells of a `row`, and `onPick`, which gets a cell and its click.
export function board({
  size = "15x15",
  stones,
  marks = {},
  row: won = [],
  onPick,
  ...attributes
}) {
  const [columns, rows] = size.split("x").map(Number);
  const centre = (cell) => {
    const [x, y] = placeOf(cell);
    return [(x + 0.5) * CELL, (rows - y - 0.5) * CELL];
  };
  const at = (cell, kind, ...parts) =>
    svg(
      "g",
      {
        class: kind,
        transform: `translate(${centre(cell).join(" ")})`,
        "data-cell": cell,
        key: cell,
      },
      parts,
    );
  const [xs, ys] = [columns, rows].map((length) => Array.from({ length }, (_, n) => n));
  const [width, height] = [columns * CELL, rows * CELL];
  const lines = [
    ...xs.map((x) => `M${(x + 0.5) * CELL} ${CELL / 2}V${height - CELL / 2}`),
    ...ys.map((y) => `M${CELL / 2} ${(y + 0.5) * CELL}H${width - CELL / 2}`),
  ];
  const coordinate = (x, y, text) => svg("text", { class: "coordinate", x, y }, text);
  const point = (x, y) =>
    svg("rect", {
      id: cellName(x, y),
      "data-place": true,
      x: x * CELL,
      y: (rows - y - 1) * CELL,
      width: CELL,
      height: CELL,
    });
  const stone = ({ cell, colour, number, kind = "" }) =>
    at(
      cell,
      `stone ${colour} ${kind} ${won.includes(cell) ? "won" : ""}`,
      svg("circle", { r: 18 }),
      number && svg("text", {}, number),
    );
  const mark = ([cell, kind]) =>
    at(
      cell,
      `mark ${kind}`,
      kind === "open"
        ? svg("path", { d: "M0-12L12 0L0 12L-12 0z" })
        : svg("circle", { r: kind === "proved" ? 6 : 15 }),
    );
  return svg(
    "svg",
    {
      class: onPick ? "board active" : "board",
      role: "img",
      "aria-label": t("board"),
      viewBox: `${-MARGIN} 0 ${width + MARGIN} ${height + MARGIN}`,
      key: "board",
      onclick: (event) => event.target.id && onPick?.(event.target.id, event),
      ...attributes,
    },
    svg("rect", { class: "wood", width, height, rx: 6 }),
    svg("path", { class: "lines", d: lines.join("") }),
    xs.map((x) => coordinate((x + 0.5) * CELL, height + MARGIN / 2, cellName(x, 0)[0])),
    ys.map((y) => coordinate(-MARGIN / 2, (rows - y - 0.5) * CELL, y + 1)),
    svg(
      "g",
      { class: "points" },
      xs.map((x) => ys.map((y) => point(x, y))),
    ),
    svg("g", { class: "marks" }, Object.entries(marks).map(mark)),
    svg("g", { class: "stones" }, stones.map(stone)),
  );
}

const typed = { cell: "" };

// The keyboard's way to the board.
export function cellForm(onCell, isEnabled = true) {
  const send = () => {
    const cell = typed.cell.normalize("NFKC").trim().toLowerCase();
    typed.cell = "";
    if (cell) onCell(cell);
  };
  const text = input("cell", typed, "cell", {
    size: 4,
    placeholder: "h8",
    "aria-label": t("cell"),
  });
  return form("cell-form", send, row(text, submit("place", t("place"), { disabled: !isEnabled })));
}
