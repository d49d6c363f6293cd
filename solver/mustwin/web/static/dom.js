// Views describe the whole page with `h` and `svg`, and `redraw` changes only what differs. So an
// element that stays keeps its focus, its caret and a click that has begun on it.
// Text only ever becomes text nodes, never markup.

const present = (children) =>
  children
    .flat(Number.POSITIVE_INFINITY)
    .filter((child) => child || child === 0)
    .map((child) => (typeof child === "object" ? child : `${child}`));

const describer =
  (namespace) =>
  (tag, attributes = {}, ...children) => ({
    namespace,
    tag,
    attributes,
    children: present(children),
  });

export const h = describer("http://www.w3.org/1999/xhtml");
export const svg = describer("http://www.w3.org/2000/svg");

const descriptions = new WeakMap();
let describePage = () => [];
let isDue = false;
let afterwards = [];

export function mount(describe) {
  describePage = describe;
  redraw();
}

// Every handler of an element, and every `Task`, calls this by itself.
export function redraw() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    patchChildren(document.body, present(describePage()));
    const actions = afterwards;
    afterwards = [];
    for (const action of actions) action();
  });
}

// Acts on an element as soon as it has been drawn, if it is there.
export function onceDrawn(selector, action) {
  afterwards.push(() => {
    const element = document.querySelector(selector);
    if (element) action(element);
  });
  redraw();
}

// An element is used again for a description with the same identity.
function identity(description) {
  if (typeof description === "string") return "";
  const { key, id, class: kind } = description.attributes;
  return `${description.tag} ${key ?? id ?? kind}`;
}

function create(description) {
  return typeof description === "string"
    ? document.createTextNode("")
    : document.createElementNS(description.namespace, description.tag);
}

function patchChildren(parent, children) {
  // Others, such as a browser's extensions, may have added elements of their own.
  const own = [...parent.childNodes].filter((node) => descriptions.has(node));
  const spare = new Map(own.map((node) => [identity(descriptions.get(node)), []]));
  for (const node of own) spare.get(identity(descriptions.get(node))).push(node);
  const nodes = children.map((child) => spare.get(identity(child))?.shift() ?? create(child));
  for (const node of [...spare.values()].flat()) node.remove();
  nodes.forEach((node, place) => {
    const next = place ? nodes[place - 1].nextSibling : parent.firstChild;
    if (next !== node) parent.insertBefore(node, next);
    patch(node, children[place]);
  });
}

function patch(node, description) {
  const old = descriptions.get(node);
  descriptions.set(node, description);
  if (typeof description === "string") {
    if (old !== description) node.data = description;
    return;
  }
  const { attributes, children } = description;
  for (const name of Object.keys({ ...old?.attributes, ...attributes })) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), handle);
    else if (attributes[name] !== old?.attributes[name]) setAttribute(node, name, attributes[name]);
  }
  patchChildren(node, children);
  if ("value" in attributes && node.value !== `${attributes.value}`) node.value = attributes.value;
}

function setAttribute(element, name, value) {
  if (name === "style")
    element.style.cssText = value || ""; // The security policy allows only this.
  else if (value === false || value === null || value === undefined) element.removeAttribute(name);
  else if (name !== "key") element.setAttribute(name, value === true ? "" : value);
}

function handle(event) {
  const handler = descriptions.get(event.currentTarget).attributes[`on${event.type}`];
  if (handler && handler(event) !== UNCHANGED) redraw();
}

// A handler of a frequent event returns this to save the redrawing.
export const UNCHANGED = Symbol("unchanged");
