// Builds elements. Text only ever becomes text nodes, never markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export const h = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Keeps the keyboard's focus on an element with the same id.
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.id;
  parent.replaceChildren(...present(children));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

export const button = (id, label, onclick, attributes = {}) =>
  h("button", { id, type: "button", onclick, ...attributes }, label);

export const primary = (id, label, onclick) => button(id, label, onclick, { class: "primary" });

export const row = (...children) => h("div", { class: "row" }, children);

export const field = (label, control) => h("label", {}, h("span", {}, label), control);

export const note = (...children) => h("p", { class: "note" }, children);

export const select = (id, options, chosen, onchange = () => {}) =>
  h(
    "select",
    { id, onchange: (event) => onchange(event.target.value) },
    options.map(([value, label]) => h("option", { value: `${value}`, selected: `${value}` === `${chosen}` }, label)),
  );

export const form = (onsubmit, ...children) =>
  h("form", { onsubmit: (event) => (event.preventDefault(), onsubmit()) }, children);

export const table = (id, headings, rows) =>
  h(
    "div",
    { class: "scrolls" },
    h(
      "table",
      { id },
      h("thead", {}, h("tr", {}, headings.map((text) => h("th", {}, text)))),
      h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))))),
    ),
  );

export const sideBySide = (board, panel) =>
  h("div", { class: "view" }, h("div", { class: "stage" }, board), panel);

export const isTyping = (event) =>
  event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select, textarea");
