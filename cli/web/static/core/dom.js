// Making elements, and updating them in place. Text only ever becomes a text node, so it cannot be markup.

export const byId = (id) => document.getElementById(id);

export const hasTouchScreen = () => matchMedia("(pointer: coarse)").matches;

// Leaves out what a failed condition gave, as in `entry.note && html(...)`.
const toNodes = (children) =>
  children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));

function fill(element, { onclick, ...attributes }, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.onclick = onclick;
  element.append(...toNodes(children));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// `spoken` tells a button from its twins on other cards, for those who cannot see which card it is on.
export const button = (label, onclick, spoken) =>
  html("button", { type: "button", "data-key": label, "aria-label": spoken, onclick }, label);

export const primaryButton = (label) => html("button", { class: "primary" }, label);

export const row = (...children) => html("div", { class: "row" }, children);

export const paragraph = (text, kind) => text && html("p", { class: kind }, text);

export const loading = () => paragraph("Reading the chronicle…", "empty");

export const badge = (text) => html("span", { class: `badge ${text.toLowerCase()}` }, text);

export const labelled = (label, control) => html("label", { class: "field" }, label, control);

export const option = (value, label = value) => html("option", { value, "data-key": value }, label);

const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

// Makes `parent` hold these children, keeping each node that it already has (by tag and data-key),
// so that focus, selection and scrolling survive a refresh.
export function render(parent, ...children) {
  const spare = new Map();
  for (const node of parent.childNodes) {
    if (!spare.has(identity(node))) spare.set(identity(node), []);
    spare.get(identity(node)).push(node);
  }
  const wanted = toNodes(children).map((fresh) => patch(spare.get(identity(fresh))?.shift(), fresh));
  for (const node of [...spare.values()].flat()) node.remove();
  wanted.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

function patch(old, fresh) {
  if (!old) return fresh;
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  old.onclick = fresh.onclick;
  render(old, [...fresh.childNodes]);
  return old;
}
